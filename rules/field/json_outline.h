/* JSON's part of a record's outline. */
#pragma once

#include "rules/field/json_fields.h"

/* Appends the object's keys, brackets and commas, and which values are null. It must be one. */
void json_fields_append_outline(struct json_fields *fields, GString *out);
