/* `unwrap`: forms records from a container's log. Partial lines, and the lines of a record, are
 * joined within their stream. Records come out in the order in which their first lines ended. */
#pragma once

#include "core/input/handover.h"
#include "core/input/unwrap/unwrapped_lines.h"

#define UNWRAPPER_SAVED "(a(aybt" SAVED_TIME ")a(yaybt" SAVED_TIME "))"

struct unwrapper;
/* Borrows all its arguments; report may be NULL. */
struct unwrapper *unwrapper_new(const struct job *job, const struct input *input,
                                struct clock *clock, struct report *report);
void unwrapper_free(struct unwrapper *unwrapper); /* accepts NULL */
void unwrapper_change_job(struct unwrapper *unwrapper, const struct job *job);

/* Takes the next lines, which were loaded under the same job, and adds the records that are
 * finished to out. Fails past
 * --max-record. */
bool unwrapper_add(struct unwrapper *unwrapper, const struct unwrapped_lines *lines,
                   struct block *out, GError **error);
/* Adds the records that it holds to out and, at the end of the input, the partial lines too. */
bool unwrapper_release(struct unwrapper *unwrapper, bool at_end, struct block *out, GError **error);
bool unwrapper_holds_record(const struct unwrapper *unwrapper);

/* Before the first block: takes up what the generation before left unfinished. A restored
 * unwrapper takes only the beginnings of lines that it lacks. */
void unwrapper_inherit(struct unwrapper *unwrapper, const struct handover *handover);
/* Copies what is unfinished into handover. */
void unwrapper_hand_over(const struct unwrapper *unwrapper, struct handover *handover);

/* A floating reference of type UNWRAPPER_SAVED, and taking that back into a new unwrapper. What
 * 1.0 did not save goes in extras. Given a masker, it saves records masked, and of a partial line,
 * in which no mask can yet know a secret, only the place. */
GVariant *unwrapper_save(const struct unwrapper *unwrapper, struct masker *masker,
                         GVariantDict *extras);
void unwrapper_restore(struct unwrapper *unwrapper, GVariant *saved, GVariantDict *extras);
/* Did a partial line that was saved by its place begin in the generation before? */
bool unwrapper_needs_handover(GVariantDict *extras);
/* After restoring and inheriting, and before the first block: reads such lines again from fd, as
 * far as the offset `until`. With an fd of -1 they are lost, and the rest of each is withheld.
 * Fails as a cutter does; the unwrapper is then fit only to be saved or freed. */
bool unwrapper_reread(struct unwrapper *unwrapper, int fd, uint64_t until, GError **error);
