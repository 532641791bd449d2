/* Which statement a Parameters line belongs to. Most follow their Preparing. But a batch has many,
 * and ReuseExecutor goes back to any statement of the session without preparing it again. */
#pragma once

#include "core/format/formats/mybatis/statements.h"

/* Fills candidates with the struct statement * that the line, whose values parameters has read, may
 * belong to. If they differ in their SQL, the log does not tell. */
void pairing_find(const struct statements *statements, const struct event *event,
                  struct parameters *parameters, GPtrArray *candidates);
/* Notes the classes of a statement's values, by which it is told from others later. */
void pairing_learn(struct statement *statement, const struct sql_value *values);
