/* Lets threads through one at a time, in the order of their tickets, which count from 0. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

struct turnstile {
    _Atomic uint64_t serving;
    atomic_uint sleepers;
    pthread_mutex_t lock;
    pthread_cond_t moved;
};

#define TURNSTILE_INIT                                                                             \
    ((struct turnstile){ .lock = PTHREAD_MUTEX_INITIALIZER, .moved = PTHREAD_COND_INITIALIZER })

/* Every ticket must enter and leave, or the later ones wait for ever. */
void turnstile_enter(struct turnstile *turnstile, uint64_t ticket);
void turnstile_leave(struct turnstile *turnstile);
