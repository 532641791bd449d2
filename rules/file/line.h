/* One line of a rule file, taken apart. A line never changes, so documents share it. */
#pragma once

#include "rules/base/typing.h"
#include "rules/file/keys.h"

enum file_line_kind { LINE_BLANK, LINE_COMMENT, LINE_HEADER, LINE_ENTRY, LINE_UNREADABLE };

struct file_line {
    struct bytes text; /* without the line end */
    const char *end;   /* "" in a last line that has none */
    enum file_line_kind kind;
    enum section_kind section; /* of a header; SECTION_KIND_COUNT if unknown */
    enum rule_key key;         /* RULEKEY_NONE unless this is an entry with a known key */

    /* Parts of text. */
    struct bytes word;    /* the key, or the kind of section */
    struct bytes spelled; /* the value, or the rule's name, with its quotes */
    size_t value_start;   /* past an opening quote */
    char *value;          /* what spelled means; NULL unless this is an entry or a header */

    const char *problem; /* cause and remedy, if the line cannot be read */
    size_t problem_at;
};

/* Copies text. end must be a constant. section is the one that it stands in, if it has a key. */
struct file_line *file_line_new(struct bytes text, const char *end, enum section_kind section);
struct file_line *file_line_ref(struct file_line *line);
void file_line_unref(void *line);

struct bytes without_edge_blanks(struct bytes text);
/* Resolves \n, \r, \t, \xNN, \" and \\. Any other backslash stays. */
void append_unescaped(GString *out, struct bytes text);
/* Takes the value of `json` apart. The path may be in double quotes, which are left out. */
void split_json_test(struct bytes test, struct bytes *path, struct bytes *pattern);
/* What follows the name in the value of `encoding`; "" if it is for all inputs. */
const char *encoding_glob(const char *value);
