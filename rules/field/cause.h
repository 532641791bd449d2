/* The root cause of a stack trace. */
#pragma once

#include "rules/base/bytes.h"

/* The type of the exception that started it all: in Java the last `Caused by`, in Python the first
 * of a chain. Absent if the text holds no trace. The result points into text. If a log put its own
 * header before each line, margin is how that ends; else it is absent. */
struct bytes root_cause(struct bytes text, struct bytes margin);
