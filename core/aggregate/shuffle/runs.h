/* Sorted runs of partials on disk. They share one temporary file, so any number of them takes one
 * descriptor. One thread at a time. */
#pragma once

#include "core/aggregate/shuffle/partial.h"

struct runs;
/* Borrows job. The file is made with the first run. */
struct runs *runs_new(const struct job *job);
void runs_free(struct runs *runs);

/* Merges the cursors into one more run, and frees them. */
bool runs_add(struct runs *runs, struct cursor **cursors, size_t count, GError **error);
size_t runs_count(const struct runs *runs);
/* The most that one cursor needs. */
size_t runs_cursor_memory(const struct runs *runs);
/* Reads a run; runs count from 0 in the order of adding. */
struct cursor *runs_cursor(const struct runs *runs, size_t index);
