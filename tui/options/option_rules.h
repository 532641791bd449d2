/* The rules and settings that a command line spells out, as a rule file's document. */
#pragma once

#include "tui/options/options.h"

/* One option as it was given. */
struct given_option {
    enum option_id id;
    const char *argument; /* "" for a switch */
};

/* Fills options->rules from sequence, an array of struct given_option in the order typed. Fails
 * with ERROR_USAGE. */
bool option_rules_build(struct options *options, const GArray *sequence, GError **error);
/* Adds a rule that prints every record to a document that has no rule. */
void option_rules_print_all(struct document *rules);
