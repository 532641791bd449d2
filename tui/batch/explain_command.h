/* --explain: prints what sets the selected records apart from the rest. */
#pragma once

#include "tui/base/message.h"
#include "tui/options/options.h"

/* A top of 0 asks for as many findings as there may be. Any failure has been reported when it
 * returns. It does not return after a signal that cancels. */
enum exit_status explain_command(const struct options *options, size_t top, bool as_jsonl);
