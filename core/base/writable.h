/* How Hadoop serializes numbers and Text, for reading and writing SequenceFiles. */
#pragma once

#include "rules/base/bytes.h"

#define SEQUENCEFILE_MAGIC "SEQ\6"
#define HADOOP_IO "org.apache.hadoop.io."

enum {
    SYNC_ESCAPE = -1, /* stands where a record's length would, before the sync marker */
    SYNC_MARKER_SIZE = 16,
    VINT_MAX_BYTES = 9,
};

/* The parts of a compressed block, in the order in which they are stored. */
enum block_section { KEY_LENGTHS, KEYS, VALUE_LENGTHS, VALUES, SECTION_COUNT };

void writable_put_int(GString *out, int32_t value);
void writable_put_vint(GString *out, uint64_t value);
void writable_put_text(GString *out, struct bytes text);

/* These take from the front of *in. They return false if it ends too soon, and may then have taken
 * a part. */
bool writable_take_bytes(struct bytes *in, uint64_t len, struct bytes *taken);
/* A signed big-endian number of size bytes. */
bool writable_take_number(struct bytes *in, size_t size, int64_t *value);
bool writable_take_vint(struct bytes *in, int64_t *value);
/* A vint and that many bytes. */
bool writable_take_text(struct bytes *in, struct bytes *text);
