/* Writing SQL in which text from the log stays text. A flaw is a clause that says why something
 * cannot be written; NULL means that it can. */
#pragma once

#include "core/output/formats/mybatis/parameters.h"
#include "rules/ruleset.h"

/* The assumed dialect, unless the quotes close only as MySQL reads them. */
enum sql_dialect sql_dialect_of(struct bytes sql, enum sql_dialect assumed);
/* Counts the `?` outside literals, quoted names and comments, and returns the statement's flaw. */
const char *sql_inspect(struct bytes sql, enum sql_dialect dialect, size_t *placeholders);
const char *sql_value_flaw(struct sql_value value, enum sql_dialect dialect);

/* Appends the statement with a value for each placeholder, a `;` and an LF. None has a flaw. */
void sql_append_statement(GString *out, struct bytes sql, enum sql_dialect dialect,
                          const struct sql_value *values);
/* Appends any text as whole lines of `--` comment. */
void sql_append_comment(GString *out, struct bytes text);
