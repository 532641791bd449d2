/* `unwrap`: forms records from a container's log. Partial lines, and the lines of a record, are
 * joined within their stream. Records come out in the order in which their first lines ended. */
#pragma once

#include "core/input/block.h"
#include "core/input/saved.h"
#include "core/job.h"

#define UNWRAPPER_SAVED "(a(aybt" SAVED_TIME ")a(yaybt" SAVED_TIME "))"

struct unwrapper;
/* Borrows all its arguments; report may be NULL. */
struct unwrapper *unwrapper_new(const struct job *job, const struct input *input,
                                struct clock *clock, struct report *report);
void unwrapper_free(struct unwrapper *unwrapper); /* accepts NULL */
void unwrapper_change_job(struct unwrapper *unwrapper, const struct job *job);

/* Takes a block of wrapped lines, and adds the records that are finished to out. Fails past
 * --max-record. */
bool unwrapper_add(struct unwrapper *unwrapper, const struct block *lines, struct block *out,
                   GError **error);
/* Adds the records that it holds to out and, at the end of the input, the partial lines too. */
bool unwrapper_release(struct unwrapper *unwrapper, bool at_end, struct block *out, GError **error);
bool unwrapper_holds_record(const struct unwrapper *unwrapper);

/* A floating reference of type UNWRAPPER_SAVED, and taking that back into a new unwrapper. */
GVariant *unwrapper_save(const struct unwrapper *unwrapper);
void unwrapper_restore(struct unwrapper *unwrapper, GVariant *saved);
