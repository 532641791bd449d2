/* A rule file as text. Any bytes make a document, and come out again unchanged;
 * rules/file/compile.h finds the mistakes. An edit touches only its own lines, so comments, order,
 * spacing, a BOM and line ends are kept. Nothing here can fail. One thread at a time, unless all
 * only read.
 *
 * Rules are numbered from 0 in the file's order, as in the rule set compiled from it alone. A value
 * is addressed by rule, key and, for a key that repeats, its number among that key's values. For a
 * key of [input] or [output] the rule is ignored: pass NO_RULE. */
#pragma once

#include "rules/file/keys.h"

#define NO_RULE SIZE_MAX

struct document;

/* name is the FILE of messages. text may be empty or absent. */
struct document *document_new(const char *name, struct bytes text);
/* An empty document for the rules and settings of the command line. Its rules come first, its
 * settings win, and its mistakes are reported by option. */
struct document *document_for_options(void);
/* For a run that lists fields: its rule set is as if it named them all, so traces stay whole and
 * records are dated. */
void document_read_all_fields(struct document *document);
/* A preset's `multiline = no` only keeps its own fields from grouping lines, and does not undo
 * another set's setting. */
void document_mark_preset(struct document *document);
struct document *document_copy(const struct document *document);
void document_free(struct document *document); /* accepts NULL */

/* The caller frees these. The description is the comment in the first line, or "". */
GString *document_text(const struct document *document);
char *document_description(const struct document *document);
bool document_same_text(const struct document *a, const struct document *b);
/* Is there an [input], [output], [rule] or [layout] in it? */
bool document_has_sections(const struct document *document);

/* Strings that the document returns are valid until its next edit. */
size_t document_rule_count(const struct document *document);
const char *document_rule_name(const struct document *document, size_t rule);
/* NO_RULE if there is none. */
size_t document_find_rule(const struct document *document, const char *name);
/* A short name that no rule has, from the destination or else the pattern; either may be NULL. The
 * caller frees it. */
char *document_propose_name(const struct document *document, const char *pattern,
                            const char *destination);

/* The new rule gets the number `rule`, at most the count. It has no keys yet. In a name, what a
 * header cannot hold is replaced. */
void document_insert_rule(struct document *document, size_t rule, const char *name);
void document_rename_rule(struct document *document, size_t rule, const char *name);
/* A rule goes and moves with the comments inside it and right above it. */
void document_delete_rule(struct document *document, size_t rule);
void document_move_rule(struct document *document, size_t rule, size_t new_number);

size_t document_value_count(const struct document *document, size_t rule, enum rule_key key);
/* Without quotes or comment. NULL if there are not that many. */
const char *document_value(const struct document *document, size_t rule, enum rule_key key,
                           size_t nth);

/* Replaces the nth value or, if there are not that many, adds one. The value is written in a form
 * that means the same when read back, which may be under another key: `contains` with an edge
 * space becomes `match`, and such an `example` becomes `escaped-example`. Returns the key used. */
enum rule_key document_set(struct document *document, size_t rule, enum rule_key key, size_t nth,
                           const char *value);
/* Adds a value after the key's others. Only here may it hold NUL, as a line of a log may. */
enum rule_key document_add(struct document *document, size_t rule, enum rule_key key,
                           struct bytes value);
/* Sets a key of [input] or [output] as a later set would: the values of a key that repeats add up,
 * but an `encoding` replaces that for the same files. */
void document_override(struct document *document, enum rule_key key, const char *value);
/* Does nothing if there are not that many. */
void document_remove(struct document *document, size_t rule, enum rule_key key, size_t nth);

/* Makes document alone mean what compiling it with other would: the rules of other are added, in
 * front if it holds options and else behind, its layouts behind, and its settings win. */
void document_merge(struct document *document, const struct document *other);
