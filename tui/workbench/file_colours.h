/* A colour belongs to an output file. It keeps it for as long as a rule writes to it, wherever that
 * rule is moved. */
#pragma once

#include "rules/route/ruleset.h"
#include "tui/terminal/style.h"

struct workbench;

/* Takes the colours back from files that are gone, and gives each new file the least used one. */
void file_colours_update(struct workbench *workbench);

/* path is as in struct destination. */
enum colour file_colour(const struct workbench *workbench, const char *path);
/* That of the rule's file, or of the first of its files. A rule that drops is faint. */
enum colour colour_of_rule(const struct workbench *workbench, const struct rule *rule);
