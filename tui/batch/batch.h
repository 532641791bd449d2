/* The runs that write without the workbench. They share all but the work in the middle. */
#pragma once

#include "tui/base/message.h"
#include "tui/batch/watcher.h"
#include "tui/options/setup.h"

struct batch {
    const struct options *options;
    struct setup setup;
    struct watcher_options watching;           /* what suits a run that a signal cancels */
    struct report *report;                     /* the work's result, if it has one to show */
    bool has_tried_report, has_written_report; /* --report */
};

typedef bool batch_work(struct batch *batch, GError **error);
batch_work batch_split;  /* --batch */
batch_work batch_follow; /* with --follow or --state */
batch_work batch_step;   /* --step */

/* Any failure has been explained when it returns. It does not return after a signal that cancels.
 */
enum exit_status batch_run(const struct options *options, batch_work *work);
