/* What @file, @path and @dir say of an input. */
#pragma once

#include "core/job/input.h"

/* The folder of the input last asked about. It starts zeroed. */
struct origin_cache {
    char *name, *dir;
};

/* input may be NULL. The result is valid until a call about another input. */
struct record_origin origin_of_input(struct origin_cache *cache, const struct input *input);
void origin_cache_destroy(struct origin_cache *cache);
