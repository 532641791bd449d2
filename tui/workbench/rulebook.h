/* The rule set being worked on: its text, which always compiles, its history and its file. */
#pragma once

#include "core/store/rule_store.h"

struct rulebook {
    struct document *document;
    const struct ruleset *rules;
    struct rule_source *source; /* NULL until the set has a name */
    struct document *stored;    /* what `-r` with that name gives; NULL if nothing */
    struct document *clean;     /* the text as opened or last saved; any other is unsaved */
    GPtrArray *undo, *redo;
    GPtrArray *used; /* char *: the absolute paths of the files opened or saved, latest last */
};

/* From the -r arguments, a NULL-terminated list, and the rules of the command line, which may be
 * NULL. Several sets together make one without a name. On failure book is left empty. */
bool rulebook_open(struct rulebook *book, const char *const *arguments,
                   const struct document *option_rules, GError **error);
void rulebook_clear(struct rulebook *book);
/* Lets a later start offer these sets first. */
void rulebook_record_use(const struct rulebook *book);

/* NULL, with *fault (which may be NULL), if the document holds a mistake. */
const struct ruleset *rulebook_compile(const struct document *document, struct rule_fault *fault);
/* Takes over document. False, with *fault and nothing changed, if it holds a mistake. what names
 * the change for undo, and selected is the rule to select then. */
bool rulebook_change(struct rulebook *book, struct document *document, const char *what,
                     size_t selected, struct rule_fault *fault);
/* Opens the set of other, which it clears, as a change that can be undone. */
void rulebook_replace(struct rulebook *book, struct rulebook *other, const char *what,
                      size_t selected);
/* Both return the name of the change, valid until the next one, or NULL if there is none. They set
 * *selected to the rule that it concerns. */
const char *rulebook_undo(struct rulebook *book, size_t *selected);
const char *rulebook_redo(struct rulebook *book, size_t *selected);
/* Applies a setting to the document and its whole history, so that it is neither a step to undo nor
 * an unsaved change. */
void rulebook_assume(struct rulebook *book, enum rule_key key, const char *value);

/* Would a run write anything: is there a rule, or a file for the unmatched? */
bool rulebook_has_rules(const struct rulebook *book);
bool rulebook_is_unsaved(const struct rulebook *book);
/* Would `-r` with the set's name give these very rules? */
bool rulebook_is_stored(const struct rulebook *book);
/* Saves under name, or under the set's own if that is NULL. Fails as rule_store_save does. */
bool rulebook_save(struct rulebook *book, const char *name, bool overwrite, GError **error);
