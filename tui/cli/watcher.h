/* A thread beside a batch run. It draws the progress bar, and turns SIGINT, SIGTERM and SIGHUP into
 * a cancelled job, so that the run can clean up. One at a time, started before any other thread. */
#pragma once

#include "core/job.h"

struct watcher;

/* Borrows progress. A signal that was ignored at the start, as under nohup, stays ignored. */
struct watcher *watcher_start(struct progress *progress, bool shows_bar, GError **error);
/* Call it once the run has cleaned up. If a signal came, the program now dies by it. */
void watcher_stop(struct watcher *watcher);
