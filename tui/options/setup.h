/* From a command line to a job: its rules, time bounds and inputs. */
#pragma once

#include "tui/options/options.h"

struct setup {
    struct job job; /* the setup owns its rules and inputs */
    struct progress progress;
    GString *rules_text; /* all that the rules were compiled from */
};

/* The command line's rules with those of each -r. Adds their text to text, which may be NULL. Only
 * for a mode of MODE_QUESTIONS may there be none. */
const struct ruleset *setup_load_rules(const struct options *options, GString *text,
                                       GError **error);

/* Everything but the inputs. Whatever it returns, setup_clear must follow. */
bool setup_init(struct setup *setup, const struct options *options, GError **error);
/* Refuses to wait at a terminal that nobody asked for with `-`, and, if the command prints, to
 * print into an input. */
bool setup_list_inputs(struct setup *setup, const struct options *options, bool prints,
                       GError **error);
/* Fails if standard error leads to an input. setup_list_inputs includes this. */
bool setup_check_stderr(const struct job *job, GError **error);
void setup_clear(struct setup *setup);
