/* Applying masks to SQL. A value stands apart from its column's name, in an INSERT or behind a
 * placeholder, so each is also shown to the masks as `column = value`. */
#pragma once

#include "core/format/formats/mybatis/parameters.h"
#include "rules/route/ruleset.h"

struct sql_masker;
/* Borrows rules. NULL if they are, or have no masks. */
struct sql_masker *sql_masker_new(const struct ruleset *rules, enum sql_dialect dialect);
void sql_masker_free(struct sql_masker *masker); /* accepts NULL */

/* The SQL with '***' for each secret literal, and *** for other secret text. Only *** if a mask
 * gave up. Valid until the next call. */
struct bytes sql_masker_apply(struct sql_masker *masker, struct bytes sql);
/* The same for SQL with placeholders, which is likely to come again. */
struct bytes sql_masker_apply_to_prepared(struct sql_masker *masker, struct bytes sql);
/* The values for the placeholders of such SQL. A mask named `parameters` hides the strings whose
 * column is unknown, as it hides them in the log. Valid until the next call. */
const struct sql_value *sql_masker_apply_to_values(struct sql_masker *masker, struct bytes sql,
                                                   const struct sql_value *values, size_t count);
/* Could a value for one of the placeholders be a secret, going by its column? */
bool sql_masker_expects_secret(struct sql_masker *masker, struct bytes sql);
/* Any text as other files get it; *** if a mask gave up. Valid until the next call. */
struct bytes sql_masker_apply_to_text(struct sql_masker *masker, struct bytes text);
