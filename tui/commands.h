/* Does what a command line asks. */
#pragma once

#include "tui/base/message.h"
#include "tui/options/options.h"

/* Any failure has been explained when it returns. */
enum exit_status commands_run(const struct options *options);
