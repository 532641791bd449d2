/* The files that let the workbench go on where it stopped: a live run's state, and the marks. */
#pragma once

#include <stdbool.h>

/* The path, under $XDG_STATE_HOME/logsplit, for these INPUT arguments (ended by NULL) and this
 * output folder. The file need not exist. The caller frees the path. */
char *resume_state_file(const char *const *arguments, const char *output_folder);
/* Likewise for the marks on these inputs. */
char *resume_marks_file(const char *const *arguments);
/* Does the state file describe what the folder holds? Not if the folder has been emptied, or
 * another run has finished there, since resume_note_end. */
bool resume_is_possible(const char *state_file, const char *output_folder);
/* Call it after a live run has ended, so that its own _SUCCESS is not taken for another run's. */
void resume_note_end(const char *state_file);
