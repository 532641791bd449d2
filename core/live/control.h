/* The inside of a follow_control. */
#pragma once

#include "core/live/follow.h"

struct follow_control {
    atomic_bool stop, reload;
    atomic_bool has_request; /* either of them, not yet acted on */
    int wake_fd;             /* readable after a request */
};

/* Call before looking at the requests. */
void control_acknowledge(struct follow_control *control);
