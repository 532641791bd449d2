/* Telling the lines of a stack trace, so that `multiline` can be recommended. */
#pragma once

#include "rules/base/bytes.h"

/* Is this line of visible text a frame or a heading of a Java, .NET, Node, Python or Go trace? */
bool is_stack_trace_line(struct bytes line);
