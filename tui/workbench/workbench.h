/* The workbench: explore a log on the terminal, write rules for it, run them and save them. */
#pragma once

#include "core/job/job.h"
#include "rules/file/document.h"

/* All of it is borrowed for the call. The lists end with NULL. */
struct workbench_options {
    /* The settings. `rules`, `since`, `until` and `progress` are not read. */
    struct job *job;
    /* Fills job->inputs once the rules are known, since they choose among a folder's files. */
    bool (*list_inputs)(const struct workbench_options *options, const struct ruleset *rules,
                        GError **error);
    const char *since, *until;           /* as typed, because the rules name the zone; or NULL */
    const char *const *input_arguments;  /* as typed */
    const char *const *rule_arguments;   /* of each -r, in order */
    const struct document *option_rules; /* from document_for_options, or NULL */
    bool follow;                         /* start at the end, following */
};

/* Takes over the terminal, its signals included, until the user quits. Returns the exit status,
 * having explained any failure on standard error; without a terminal that is 2. */
int workbench_run(const struct workbench_options *options);
