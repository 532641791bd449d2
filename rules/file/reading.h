/* The state of compiling one document, and the keys of the sections being read. */
#pragma once

#include "rules/file/compile.h"
#include "rules/file/sections.h"

struct entry {
    const struct file_line *line;
    unsigned line_number;
    size_t nth;
    uint64_t number; /* the meaning of a switch, choice, number or size */
};

struct reading {
    const struct document *document;
    size_t document_index;
    const char *file; /* the document's name, owned by the rule set */
    const struct vocabulary *vocabulary;
    struct rule_fault *fault;
    GError **error;
    bool sets_multiline;   /* any of the documents so far */
    size_t rules_compiled; /* of all documents */

    size_t rule;                   /* within the document; NO_RULE for the settings */
    struct entry header;           /* of the section last read */
    GArray *entries[RULEKEY_NONE]; /* of struct entry; NULL until needed */
};

/* Checks each line of a section by itself, and adds its keys to the entries. The section begins
 * after line *line_number, which is moved to its end. */
bool read_section(struct reading *reading, const struct section *section, unsigned *line_number);
void forget_entries(struct reading *reading, enum section_kind kind);
void reading_clear(struct reading *reading);

/* NULL if there are not that many. */
const struct entry *nth_entry(const struct reading *reading, enum rule_key key, size_t nth);
static inline const struct entry *entry_of(const struct reading *reading, enum rule_key key)
{
    return nth_entry(reading, key, 0);
}
uint64_t number_of(const struct reading *reading, enum rule_key key, uint64_t otherwise);
struct place place_of(const struct reading *reading, const struct entry *entry);
/* "a, b or c": all of a key's choices, or those with a trait. The caller frees it. */
char *list_choices(const struct reading *reading, enum rule_key key, unsigned trait);

/* Report a mistake and return false: at a byte of the value, or at the key. */
bool refuse_value(struct reading *reading, const struct entry *entry, size_t offset,
                  const char *format, ...) G_GNUC_PRINTF(4, 5);
bool refuse_key(struct reading *reading, const struct entry *entry, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* At a byte of the pattern that begins at byte `start` of the value. */
bool refuse_pattern(struct reading *reading, const struct entry *entry, size_t start, size_t offset,
                    const GError *cause);

/* These report the mistake and return NULL. The pattern begins at a byte of the value. */
struct pattern *read_pattern(struct reading *reading, const struct entry *entry, size_t start,
                             unsigned flags);
struct template *read_template(struct reading *reading, const struct entry *entry,
                               const struct template_scope *scope);
/* scope may be NULL. */
bool read_condition(struct reading *reading, const struct entry *entry,
                    const struct field_scope *scope, unsigned flags, struct pattern_test *test);
/* Adds the entries of a key of examples to an array of struct example. */
void read_examples(const struct reading *reading, enum rule_key key, bool taken, GArray *examples);

/* From the entries. On failure, what was built is left for ruleset_unref to free. */
bool build_settings(struct reading *reading, struct ruleset *rules);
bool build_layout(struct reading *reading, struct ruleset *rules);
bool build_rule(struct reading *reading, struct rule *rule);
/* The part of that for `columns`, once the rule has its groups, format and `to`. */
bool build_table(struct reading *reading, struct rule *rule);
/* Do the keys of a built rule go together? */
bool check_combinations(struct reading *reading, const struct rule *rule);
