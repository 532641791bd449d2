/* Where rule sets are kept: in files, under $XDG_CONFIG_HOME/logsplit/, and as presets. */
#pragma once

#include "rules/file/compile.h"

enum rule_origin { ORIGIN_FILE, ORIGIN_SAVED, ORIGIN_PRESET, ORIGIN_NEW };

/* Where a document came from, and where saving puts it. */
struct rule_source {
    char *name; /* as -r takes it */
    char *path; /* for a preset, that of the saved set which would hide it */
    enum rule_origin origin;
    GBytes *on_disk; /* what path held when last read or written; NULL if nothing */
};
void rule_source_free(struct rule_source *source); /* accepts NULL */

/* Resolves the argument of -r: a file; else a saved set; else a preset; else, if may_be_new, an
 * empty document. The caller frees the document and *source; source may be NULL. Fails with
 * ERROR_USAGE. The document may still hold mistakes. */
struct document *rule_store_open(const char *name, bool may_be_new, struct rule_source **source,
                                 GError **error);

/* For "save as". A name with a `/` or the ending .rules, or that of a rule file, is a path; any
 * other names a saved set. */
struct rule_source *rule_source_new(const char *name);
/* Does the file hold other text than when it was last read or written? */
bool rule_source_has_changed(const struct rule_source *source);
/* Replaces the file atomically, and updates source. Unless overwrite is set, fails with
 * ERROR_EXISTS if the file is not as source last saw it: changed on disk, or someone else's. */
bool rule_store_save(struct rule_source *source, const struct document *document, bool overwrite,
                     GError **error);

struct rule_listing {
    char *name, *description;
    enum rule_origin origin;
    bool fits; /* a preset that suits the sample */
};
/* Takes over name and document. The result is for an array that rule_store_list made. */
struct rule_listing *rule_listing_new(char *name, struct document *document,
                                      enum rule_origin origin);
/* Of struct rule_listing *: the saved sets, then the presets that they do not hide, each by name.
 * sample is some lines of a log, or absent. The caller unrefs the array. */
GPtrArray *rule_store_list(struct bytes sample);

/* The names of core's formats and reducers. */
const struct vocabulary *rule_store_vocabulary(void);
/* ruleset_compile with that vocabulary. */
const struct ruleset *rule_store_compile(const struct document *const *documents, size_t count,
                                         struct rule_fault *fault, GError **error);
