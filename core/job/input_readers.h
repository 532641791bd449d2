/* Who may read the inputs, and so what is made from them. */
#pragma once

#include "core/base/readers.h"
#include "core/job/input.h"

/* Takes out those who cannot read the input: as it is now if fd has it open, and as it was listed
 * if fd is -1. A pipe without a name, a socket or a terminal takes out nobody. */
void readers_limit(struct readers *readers, const struct input *input, int fd);
/* inputs is an array of struct input *, or NULL. */
struct readers readers_of_inputs(const GPtrArray *inputs);
