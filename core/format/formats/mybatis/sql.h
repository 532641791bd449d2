/* Writing SQL in which text from the log stays text. A flaw is a clause that says why something
 * cannot be written; NULL means that it can. */
#pragma once

#include "core/format/formats/mybatis/parameters.h"
#include "rules/route/ruleset.h"

#define SQL_COMMENT_FLAW "MyBatis joined the lines of the SQL, so the end of its comment is unknown"
#define SQL_MASK_FLAW "a mask hides a part of the SQL"

struct sql_shape {
    size_t placeholders;      /* the `?` outside literals, quoted names and comments */
    bool has_mark_in_comment; /* a `?` that is a placeholder if the comment ended before it */
    const char *flaw;
};

/* Of SQL as it was logged. */
struct sql_shape sql_inspect(struct bytes sql, enum sql_dialect dialect);
/* Does *** stand where code should? */
bool sql_is_masked(struct bytes sql, enum sql_dialect dialect);
/* Of a finished statement: whether every server that it may be meant for reads it alike. */
const char *sql_statement_flaw(struct bytes sql, enum sql_dialect dialect);
const char *sql_value_flaw(struct sql_value value, enum sql_dialect dialect);

/* Appends the statement with a value for each placeholder, a `;` and an LF. None has a flaw. */
void sql_append_statement(GString *out, struct bytes sql, enum sql_dialect dialect,
                          const struct sql_value *values);
/* Appends any text as whole lines of `--` comment. */
void sql_append_comment(GString *out, struct bytes text);
