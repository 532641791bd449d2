/* Waking when files change, through inotify. It is only a hint: where a watch cannot be had, or
 * the file system sends no events, the run's timer finds the change. */
#pragma once

#include "rules/base/bytes.h"

struct events;
struct events *events_new(void);
/* This and the calls that add or remove a watch accept NULL, for a run that does not follow. */
void events_free(struct events *events);
int events_fd(const struct events *events); /* to poll; may be -1 */

/* Watches for names that come and go. */
void events_add_folder(struct events *events, const char *path);
/* The same for the folders below it that inputs_list would enter. */
void events_add_tree(struct events *events, const char *path, const char *output_folder);
/* Watches an open file wherever it goes. Returns the watch, or -1. */
int events_add_file(struct events *events, int fd);
void events_remove(struct events *events, int watch);

/* Reads the events that are waiting. Adds the watches of files that were written to the set
 * `written`, and returns true if any name came or went. */
bool events_collect(struct events *events, GHashTable *written);
