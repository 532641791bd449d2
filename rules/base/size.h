/* Sizes as people write them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* 10, 64K, 1.5g, 256 MB, 2GiB. As in coreutils, KB, MB, GB and TB are powers of 1000, and the
 * other units of 1024. False if text is no size, is less
 * than one byte, or is past 2^62. */
bool size_parse(const char *text, uint64_t *size);
