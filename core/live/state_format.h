/* The text of a state file, which docs/live-logs.md describes: a version, the entries of one
 * checkpoint, and then the journal, the entries that were added since. */
#pragma once

#include "rules/base/bytes.h"

enum entry_kind {
    ENTRY_READING, /* the `encoding` and `unwrap` under which offsets were counted */
    ENTRY_ROOT,    /* a file INPUT that has been seen before */
    ENTRY_INPUT,   /* a tracked log */
    ENTRY_WRITERS, /* from sink_save */
    ENTRY_OUTPUT,  /* path, inode, length, and the checksum of the last bytes */
    ENTRY_END,     /* ends the checkpoint: is the run still going? */
    ENTRY_CREATE,  /* an output is about to be made or, in a checkpoint, to be removed again */
    ENTRY_WRITE,   /* bytes are about to be added: path, length, checksum, and the first few */
    ENTRY_FILES,   /* an output folder, as given and resolved, and the files written there; the last
                      one is the folder that the journal is about */
    ENTRY_UPGRADED, /* when a file of version 1, which has no ENTRY_FILES, was taken up */
    ENTRY_ENCODING, /* for the next ENTRY_INPUT: the path that globs saw, and the encoding it got */
};

struct state_entry {
    enum entry_kind kind;
    GVariant *value; /* of the type that goes with the kind */
};

/* Each line's checksum takes in that of the line before, which *chain carries. */
void state_format_begin(GString *text, uint64_t *chain);
/* Consumes value if it is floating. */
void state_format_add(GString *text, uint64_t *chain, enum entry_kind kind, GVariant *value);

/* Returns an array of struct state_entry that owns the values, or NULL with the bare reason. A last
 * journal entry that a crash cut short is left out: what it announced had not begun. */
GArray *state_format_parse(struct bytes text, GError **error);
