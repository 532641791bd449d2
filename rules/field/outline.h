/* A record without its values. Records with the same outline list the same names, apart from those
 * that fields_list() gives first and those that may be null. An outline costs far less than a list.
 */
#pragma once

#include "rules/field/field.h"

/* Replaces the contents of out. False for JSON of no known shape, and for a record so long that a
 * list's limits could bear on it. */
bool fields_outline(struct fields *fields, GString *out);
