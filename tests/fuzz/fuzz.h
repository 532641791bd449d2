/* What the libFuzzer targets share. Each tests/fuzz/NAME_fuzz.c defines fuzz, and aborts when a
 * property fails. */
#pragma once

#include "core/job/job.h"

void fuzz(struct bytes data);

/* Aborts if the text has a mistake. */
const struct ruleset *fuzz_rules(const char *text);
/* A file that holds data, as an input. The caller closes its fd and frees it. */
struct input *fuzz_input(struct bytes data);
/* A dry run with small limits and blocks. */
struct job fuzz_job(const struct ruleset *rules);
/* Splits data in tiny blocks and in one, and demands the same outcome and bytes of both. */
void fuzz_split(const struct ruleset *rules, struct bytes data);
