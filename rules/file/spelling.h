/* Writing a value so that it means the same when its line is read back. */
#pragma once

#include "rules/file/keys.h"

/* Appends what follows the `=`, and returns the key to write it under. */
enum rule_key spell_value(enum rule_key key, struct bytes value, GString *out);
/* Appends a rule's name as its header can hold it. */
void spell_rule_name(const char *name, GString *out);
