/* Lets threads through one at a time, in the order of their tickets, which count from 0. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

struct ticket_lock {
    _Atomic uint64_t serving;
    atomic_uint sleepers;
    pthread_mutex_t lock;
    pthread_cond_t moved;
};

#define TICKET_LOCK_INIT                                                                           \
    ((struct ticket_lock){ .lock = PTHREAD_MUTEX_INITIALIZER, .moved = PTHREAD_COND_INITIALIZER })

/* Every ticket must enter and leave, or the later ones wait for ever. */
void ticket_lock_enter(struct ticket_lock *ticket_lock, uint64_t ticket);
void ticket_lock_leave(struct ticket_lock *ticket_lock);
