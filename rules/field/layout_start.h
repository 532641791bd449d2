/* The test of `multiline`: does a line start a record? One finder per thread. */
#pragma once

#include "rules/field/layout.h"

struct start_finder;
/* Borrows time and the members of own. With fields_start, any JSON object or line that begins with
 * key=value starts a record, and not only one that has a time. */
struct start_finder *start_finder_new(const struct layout_list *own,
                                      const struct time_settings *time, bool fields_start);
void start_finder_free(struct start_finder *finder); /* accepts NULL */

/* Both are lines of visible text. previous is absent at the input's start. An empty line may stand
 * in for one that is not at hand: that changes the answer only after some record has started, or
 * after a lone `}`. */
enum match_result start_finder_test(struct start_finder *finder, struct bytes line,
                                    struct bytes previous);

/* The length of the `api-1  | ` that docker compose puts first, or 0; *name is the container. */
size_t compose_prefix_length(struct bytes line, struct bytes *name);
/* Does the name end as compose numbers its containers, which tells it from a cell of a table? */
bool compose_name_is_numbered(struct bytes name);
