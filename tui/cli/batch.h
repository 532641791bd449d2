/* The runs that write without the workbench. */
#pragma once

#include "tui/cli/options.h"
#include "tui/message.h"

/* Any failure has been explained when it returns. It does not return after a signal that cancels.
 */
enum exit_status batch_run(const struct options *options);
