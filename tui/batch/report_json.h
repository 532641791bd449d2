/* The text of --report. */
#pragma once

#include "core/job/job.h"

/* Bytes of a name that are not UTF-8 become U+FFFD. The caller frees the text. */
GString *report_json(const struct report *report, const struct job *job);
