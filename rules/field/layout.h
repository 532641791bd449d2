/* Layouts name the parts of a record's header. A rule set's own are tried first, then the built-in
 * ones of rules/layouts/. What a record matches depends on nothing but its text and the rule set.
 */
#pragma once

#include "rules/text/log_level.h"
#include "rules/time/timestamp.h"

/* A [layout NAME] section. Immutable, and shared between threads. */
struct layout;
/* time_format, for the group `time`, may be NULL. Fails as pattern_compile does. */
struct layout *layout_new(const char *name, const char *match, const char *time_format,
                          size_t *error_offset, GError **error);
void layout_free(struct layout *layout); /* accepts NULL */
bool layout_has_time(const struct layout *layout);

/* What a rule set says about layouts. */
struct layout_list {
    struct layout **items;
    size_t count;
    const char *time_format; /* of [input]: layouts know such times beside the built-in ones */
};
/* Equal for lists that read every record alike. The caller frees it. */
char *layout_list_key(const struct layout_list *list);

struct layout_part {
    const char *name; /* interned */
    struct bytes value;
};

/* What a layout found. The bytes point into the record, or are constants. */
struct layout_match {
    const char *layout; /* its name, for @layout; NULL if none matched, and then all is absent */
    bool gave_up;       /* the pattern of a rule set's own layout gave up */
    size_t header_len;  /* where the message, and so any JSON or key=value, begins; else 0 */
    /* From there to the end of that line, unless the layout has a group `message`. Absent for an
     * access log. */
    struct bytes message;
    struct bytes level_text; /* as the log spells it; a number or a sign gives its name */
    enum log_level level;
    const struct layout_part *parts; /* the other named groups that took part, except `time` */
    size_t part_count;
};

/* One per thread. Making one costs an allocation: layouts are compiled when first needed. */
struct layout_matcher;
/* Borrows the members of own, which may be NULL. */
struct layout_matcher *layout_matcher_new(const struct layout_list *own);
void layout_matcher_free(struct layout_matcher *matcher); /* accepts NULL */

/* record is visible text. The result is valid until the matcher's next call. A JSON object and a
 * line that begins with key=value have no built-in layout. */
const struct layout_match *layout_find(struct layout_matcher *matcher, struct bytes record);

/* The stamp that dates a record of visible text: as the reader's time-match or time-format says,
 * else as the record's layout does, else the first in a built-in shape. */
bool layout_find_stamp(struct layout_matcher *matcher, struct time_reader *reader,
                       struct bytes record, struct stamp *stamp);

/* Absent if the layout has no such part. */
static inline struct bytes layout_part(const struct layout_match *match, const char *name)
{
    for (size_t i = 0; i < match->part_count; i++)
        if (match->parts[i].name[0] == name[0] && strcmp(match->parts[i].name, name) == 0)
            return match->parts[i].value;
    return (struct bytes){ 0 };
}

/* The same, faster, for a name from intern(). */
static inline struct bytes layout_part_interned(const struct layout_match *match, const char *name)
{
    for (size_t i = match->part_count; i--;)
        if (match->parts[i].name == name)
            return match->parts[i].value;
    return (struct bytes){ 0 };
}
