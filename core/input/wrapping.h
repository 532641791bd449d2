/* The lines that container runtimes write around a program's output. */
#pragma once

#include "rules/route/ruleset.h"

enum container_stream { FROM_STDOUT, FROM_STDERR, FROM_NO_CONTAINER, CONTAINER_STREAM_COUNT };

struct wrapped_line {
    enum container_stream stream;
    struct bytes container; /* under compose, whose stream is FROM_STDOUT; else absent */
    struct bytes time;      /* the runtime's; may be absent */
    struct bytes text;      /* with its line end, unless a later line continues it */
};

/* line has its line end. One that is not wrapped that way gives false, and comes back whole,
 * FROM_NO_CONTAINER. The result points into line or json. */
bool wrapping_remove(enum unwrap_kind kind, struct bytes line, struct json_fields *json,
                     struct wrapped_line *out);

/* The kind of wrapping that the first line of text has, if any. */
enum unwrap_kind wrapping_detect(struct bytes text);
/* How many containers have compose's prefix among the first lines of text: 0, 1, or 2 for more. */
int wrapping_count_containers(struct bytes text);
