/* A family is the generations of one rotated log. Names say which files may be one, and the times
 * of their records and of the files decide whether they are, and in what order. */
#pragma once

#include "core/job/input.h"

/* Puts each family among inputs together and oldest first, gives it one stem, and sets
 * continues_family. Files from several arguments are moved only if times prove their order wrong.
 * With left_out, a file whose text is all in another of its family moves there from inputs. */
void families_arrange(GPtrArray *inputs, GPtrArray *left_out);
