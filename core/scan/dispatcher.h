/* Turns the verdict on one record into its deliveries, by rendering the rules' templates. One per
 * thread. */
#pragma once

#include "core/scan/block_times.h"
#include "core/scan/scanner.h"

struct dispatcher;
/* Borrows all its arguments. The caller loads each record into fields. */
struct dispatcher *dispatcher_new(const struct job *job, struct block_times *times,
                                  struct fields *fields);
void dispatcher_free(struct dispatcher *dispatcher);

/* Replaces the record's deliveries with those that its verdict calls for. */
void dispatcher_deliver(struct dispatcher *dispatcher, struct routed *routed);
/* Adds a copy, unless the record already goes to that path. */
void dispatcher_add_copy(struct dispatcher *dispatcher, struct routed *routed,
                         struct destination *destination, enum delivery_cause cause);

/* Where a hit of the record goes. Leaves the deliveries as they are. */
struct destination *dispatcher_destination(struct dispatcher *dispatcher,
                                           const struct routed *routed, const struct hit *hit);
struct destination *dispatcher_destination_at(struct dispatcher *dispatcher,
                                              const struct rule *rule, const char *path);
size_t dispatcher_path_count(const struct dispatcher *dispatcher);
/* How many {time} fields have had no time since the last call. */
uint64_t dispatcher_take_undated(struct dispatcher *dispatcher);
