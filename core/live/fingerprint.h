/* Knowing a log by its content, whatever it is called and however it is compressed. */
#pragma once

#include "core/job/input.h"

/* CRC-64/XZ. Start with 0. */
uint64_t checksum_add(uint64_t checksum, struct bytes data);

/* A failed read must never pass for a difference, or a log would be read twice. */
enum finding { FINDING_SAME, FINDING_DIFFERENT, FINDING_FAILED /* with errno */ };

/* Has this part of the file this checksum? It differs if the file is too short. */
enum finding checksum_matches(int fd, uint64_t offset, uint64_t length, uint64_t checksum);

/* Stands for the first `length` bytes of some content, through checksums of its two ends. */
struct fingerprint {
    uint64_t length;
    uint64_t first_line; /* still tells something of a shorter copy; 0 if it has no end yet */
    uint64_t head, tail;
};

/* Of the file's own bytes. It differs if the file is shorter than length. */
enum finding fingerprint_take(int fd, uint64_t length, struct fingerprint *out);
/* Does the file begin with that content? */
enum finding fingerprint_holds(int fd, const struct fingerprint *print);

/* In a shorter file, is_noise is only a suspicion. */
enum { MIN_NOISE_SAMPLE = 1024 };

/* What a file holds once it is decompressed. */
struct contents {
    bool is_packed;
    bool is_damaged;          /* a packed file ends early, or fails its own checks */
    bool is_noise;            /* not packed, and more like random bytes than text */
    struct fingerprint whole; /* of all that can be read */
    struct fingerprint raw;   /* of the file's own bytes */
};

/* Examines a file of the given size, and decompresses a packed one to its end. wanted is an array
 * of struct fingerprint; the positions of those that the contents begin with are added to found, as
 * guint. Without wanted, a packed file's own bytes stand for its contents, which spares unpacking
 * it. It differs if the file has shrunk. */
enum finding contents_examine(const struct input *input, int fd, uint64_t size, size_t max_record,
                              const GArray *wanted, GArray *found, struct contents *out);
