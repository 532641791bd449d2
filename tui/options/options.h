/* A command line, parsed and found consistent. Nothing here looks at a file. */
#pragma once

#include "core/job/job.h"
#include "rules/file/document.h"
#include "tui/options/option_table.h"

/* Its strings point into argv. */
struct options {
    enum mode mode;
    const char *given[OPTION_COUNT]; /* the last argument; "" for a switch; NULL if not given */
    uint64_t numbers[OPTION_COUNT];
    GPtrArray *rule_arguments; /* of each -r; ends with NULL */
    struct document *rules;    /* what -e, -t and the settings say */
    const char *const *inputs; /* ends with NULL */
};

/* Fails with ERROR_USAGE. Either way, options_clear must follow. Once it meets --help or --version
 * it looks no further. */
bool options_parse(struct options *options, int argc, char **argv, GError **error);
void options_clear(struct options *options);

static inline uint64_t options_number(const struct options *options, enum option_id id,
                                      uint64_t usual)
{
    return options->given[id] ? options->numbers[id] : usual;
}

/* The job that the options describe, without inputs or time bounds. rules may be NULL. */
struct job options_job(const struct options *options, const struct ruleset *rules);
