/* Finding out whether any record has each of the fields that the rules name, and, until they all
 * have been seen, which names the records have instead. */
#pragma once

#include "rules/field/field.h"

/* Further names are not kept, but the wanted fields are still looked for. */
enum { MAX_WATCHED_NAMES = 20000 };

/* One per thread. */
struct field_watch;
/* wanted holds const struct field *. seen has a flag for each, which the watches of a run share.
 * Both are borrowed. */
struct field_watch *field_watch_new(const GPtrArray *wanted, atomic_bool *seen);
void field_watch_free(struct field_watch *watch); /* accepts NULL */

/* Until this is true, the watch must see every record, whatever a prefilter says of it. */
bool field_watch_is_done(struct field_watch *watch);
void field_watch_look(struct field_watch *watch, struct fields *fields);

/* Maps a name, which it owns, to bits that say what records had or lacked it. What several watches
 * found adds up through seen_names_add. */
GHashTable *seen_names_new(void);
void seen_names_add(GHashTable *names, const char *name, unsigned bits);
/* Adds what the watch has found since the last call. */
void field_watch_take_names(struct field_watch *watch, GHashTable *names);
/* The warning that no record had the field, or NULL if one did or none was looked at. *has_nearest
 * tells whether it proposes another name. The caller frees it. */
char *seen_names_warning(GHashTable *names, const struct field *field, bool *has_nearest);
