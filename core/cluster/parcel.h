/* What a range step hands to the merge steps: encoded records and reducers' states, by destination.
 * They go to one file, in chunks that each belong to one share; a list of the destinations and the
 * chunks goes into the step's summary. */
#pragma once

#include "rules/route/ruleset.h"

/* Destinations (path, rule or -1, compressible, reduces) and chunks (share, offset, size, CRC). */
#define PARCEL_LIST_TYPE "(a(ayxbb)a(uttu))"

struct address {
    const char *path;
    const struct rule *rule; /* may be NULL */
    bool compressible;
    bool reduces; /* its parcels hold a key and a state, and not a lane */
};

struct parcel {
    struct address address;
    struct bytes key, data;
    uint64_t records;
};

/* The share that writes a destination. */
unsigned share_of(const char *path, unsigned shares);

struct parcel_writer;
/* Borrows fd and path, the name of that file. Buffers about `memory` bytes. */
struct parcel_writer *parcel_writer_new(int fd, const char *path, unsigned shares, size_t memory);
void parcel_writer_free(struct parcel_writer *writer);
/* identity is any pointer that stands for parcel->address, and for no other. */
bool parcel_write(struct parcel_writer *writer, const void *identity, const struct parcel *parcel,
                  GError **error);
bool parcel_writer_flush(struct parcel_writer *writer, GError **error);
/* After the flush, and once. A floating reference. */
GVariant *parcel_writer_list(struct parcel_writer *writer);

/* Gives take the parcels of one share in the order of their writing. *cached is for take's use, one
 * for each address and NULL at first. Fails if the file is not as the list says. */
bool parcels_read(const char *path, GVariant *list, const struct ruleset *rules, unsigned share,
                  bool (*take)(void *context, const struct parcel *parcel, void **cached,
                               GError **error),
                  void *context, GError **error);
