/* Runs the `example` and `counter-example` lines of a rule set, through its masks and its rules. */
#pragma once

#include "rules/route/ruleset.h"

struct example_failure {
    const struct rule *rule; /* NULL for the example of a layout */
    const struct example *example;
    char *message; /* "FILE:LINE:COLUMN: ...", with the rule that took the line */
};

struct example_results {
    size_t run; /* the examples of a rule that is switched off are not run */
    struct example_failure *failures;
    size_t failure_count;
};

/* The results borrow from rules. */
struct example_results examples_run(const struct ruleset *rules);
void example_results_clear(struct example_results *results);
/* Tries one example, which need not be among the rule's own. */
bool example_holds(const struct ruleset *rules, const struct rule *rule,
                   const struct example *example);
