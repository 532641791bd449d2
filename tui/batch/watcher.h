/* A thread beside a batch run. It draws the progress bar, and takes SIGINT, SIGTERM and SIGHUP, so
 * that the run can end in order. One at a time, started before any other thread. */
#pragma once

#include "core/job/job.h"

struct watcher_options {
    struct progress *progress;
    bool shows_bar;
    /* Called on the watcher's thread. Without stop, a signal cancels the job. Without reload,
     * SIGHUP counts as the others do. */
    void (*stop)(void *context);
    void (*reload)(void *context);
    void *context;
};

struct watcher;
/* A signal that would cancel stays ignored if it was at the start, as SIGHUP is under nohup. */
struct watcher *watcher_start(struct watcher_options options, GError **error);
/* Call it once the run has cleaned up. If a signal cancelled the job, the program now dies by it.
 */
void watcher_stop(struct watcher *watcher);
