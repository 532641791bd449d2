/* Keeps the bytes of a pipe in a temporary file, so that they can be read again and again. Shared
 * (shared.h). */
#pragma once

#include "core/job/input.h"
#include "core/preview/task/task.h"

struct pipe_copy {
    struct input *pipe;
    int fd;
    atomic_bool is_open;     /* more may come; once false, the file is final */
    _Atomic(char *) failure; /* why the copy lacks the rest of the pipe, or NULL; set only once */
};

struct pipe_copy *pipe_copy_new(const struct input *pipe, GError **error);
/* The task that fills the copy, which is its request. It runs until the pipe ends. */
task_work pipe_copy_work;
/* The copy as a regular file under the pipe's name. Its descriptor stays the copy's. */
struct input *pipe_copy_as_input(const struct pipe_copy *copy);
