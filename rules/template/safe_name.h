/* Building a path so that no text from a log can leave the output folder, hide, pass for an option
 * or take a name that logsplit uses itself. */
#pragma once

#include "rules/base/bytes.h"

enum { MAX_NAME_LENGTH = 255 };

/* A path being appended to out, one name after another. */
struct path_builder {
    GString *out;
    size_t path_start, name_start;
    size_t ending_start; /* where the name's last piece of log text ends */
    GChecksum *hash;     /* SHA-256, borrowed */
};

static inline struct path_builder path_begin(GString *out, GChecksum *hash)
{
    return (struct path_builder){ out, out->len, out->len, out->len, hash };
}

/* Adds text to the current name, percent-encoded where it must be. Empty text gives @empty. */
void path_add_text(struct path_builder *path, struct bytes text);
/* The same, but each `/` ends a name. */
void path_add_folders(struct path_builder *path, struct bytes text);
/* Adds text as it is; each `/` ends a name. */
void path_add_literal(struct path_builder *path, struct bytes text);
/* Ends the current name, and shortens it if it is too long. */
void path_end_name(struct path_builder *path);

/* Is this a name that logsplit keeps for itself at the top of the output folder? */
bool name_is_reserved(struct bytes name);
