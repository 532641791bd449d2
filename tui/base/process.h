/* The process that the program runs in. */
#pragma once

#include "rules/base/bytes.h"
#include "rules/base/error.h"

/* Before anything is opened. A closed pipe and a file size limit become failed writes, no file can
 * take the place of a closed standard descriptor, and all the descriptors allowed can be used. */
void process_prepare(void);

/* Writes to standard output. Fails with ERROR_CLOSED_PIPE or ERROR_FAILED. */
bool process_print(struct bytes text, GError **error);
