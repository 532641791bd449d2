/* The inside of layouts, which layout_table.c compiles and layout_matcher.c runs.
 *
 * No pattern spells out a timestamp. The time reader finds it, and a pattern sees one byte in its
 * place, which (?&TIME), (?&SYSLOG_TIME) and (?&ANY_TIME) match. */
#pragma once

#include "rules/field/layout.h"

enum time_mark {
    MARK_NONE,
    MARK_OPENING_TIME, /* one that begins the line, as `multiline` means it */
    MARK_LATER_TIME,
    MARK_SYSLOG_TIME, /* an opening one, as syslog writes them */
    MARK_COUNT,
};

enum group_role {
    ROLE_NONE,
    ROLE_PART,
    ROLE_TIME,
    ROLE_MESSAGE,
    ROLE_NO_MESSAGE,
    ROLE_INNER_HEADER, /* the message may be another program's line, with a header of its own */
    ROLE_LEVEL,
    ROLE_FIXED_LEVEL,  /* level_warning: whatever it matches, the level is the rest of its name */
    ROLE_PRIORITY,     /* syslog's: a facility times 8, plus the level */
    ROLE_MAY_CONTINUE, /* if it takes part, the line starts no record after one with a time */
    ROLE_CONTINUES,    /* if it takes part, the line starts no record */
};

struct layout_group {
    enum group_role role;
    const char *name;  /* interned; may be NULL */
    bool repeats_name; /* of an earlier group */
};

struct layout {
    char *name, *time_format;
    struct layout_group *groups; /* from group 1 */
    unsigned group_count;
    bool lacks_message, has_inner_header;

    bool is_built_in;
    bool tells_digits_apart; /* of a built-in one: its pattern spells some digit */
    bool sees_marks;
    struct pattern *match;
    struct pattern *first_line; /* match up to its \n, if it cannot do without a second line */
};

/* The built-in layouts, by their position. Each is compiled when it is first asked for, by
 * whichever thread comes first, and never freed. */
size_t built_in_layout_count(void);
bool built_in_layout_has_format(size_t position);
/* False if it cannot match without some other mark than this. */
bool built_in_layout_accepts(size_t position, enum time_mark mark);
const struct layout *built_in_layout(size_t position);
/* Its pattern without machine code, which takes most of the time to compile. */
const struct pattern *built_in_layout_outline(size_t position);
