/* Telling the lines of a stack trace. All text is visible text. */
#pragma once

#include "rules/base/bytes.h"

/* Is this line a frame or a heading of a Java, .NET, Node, Python or Go trace? */
bool is_stack_trace_line(struct bytes line);

/* For syslog, which gives each line of a trace a header: does this message go on with a trace,
 * after the earlier one of the same process? The first is a quick test of the message alone. */
bool may_continue_trace(struct bytes message);
bool continues_trace(struct bytes message, struct bytes earlier);
/* Does the line open a Java or .NET exception, whose message may go on in the next line? */
bool opens_exception(struct bytes line);
