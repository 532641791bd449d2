/* From rule files to a rule set. Time is linear in their size. */
#pragma once

#include "rules/file/document.h"
#include "rules/route/ruleset.h"

/* A mistake, taken apart for an editor. */
struct rule_fault {
    size_t document;   /* index into the documents */
    size_t rule;       /* within that document, or NO_RULE */
    enum rule_key key; /* RULEKEY_NONE if no one key is at fault */
    size_t nth;
    size_t offset;         /* the byte of the value, as document_value gives it */
    unsigned line, column; /* from 1; columns count characters */
    char reason[512];      /* cause and remedy, without the place */
};

/* Rules keep their order, those of the command line first; equal names from different documents
 * get a number. Masks, filters and layouts add up. For other settings the command line wins, and
 * then the later document; `multiline` and `record-start` count as one setting.
 *
 * The result does not refer to the documents. At the first mistake returns NULL, with
 * "FILE:LINE:COLUMN: reason" or "--option 'value': reason" in error (ERROR_USAGE) and the same in
 * *fault, which may be NULL. */
const struct ruleset *ruleset_compile(const struct document *const *documents, size_t count,
                                      const struct vocabulary *vocabulary, struct rule_fault *fault,
                                      GError **error);
