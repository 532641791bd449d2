#include "core/base/turnstile.h"

#include <sched.h>

/* A turn usually comes sooner than a sleeping thread could be woken. */
enum { YIELDS_BEFORE_SLEEP = 400 };

void turnstile_enter(struct turnstile *turnstile, uint64_t ticket)
{
    for (int i = 0; i < YIELDS_BEFORE_SLEEP; i++) {
        if (turnstile->serving == ticket)
            return;
        sched_yield();
    }
    pthread_mutex_lock(&turnstile->lock);
    turnstile->sleepers++;
    while (turnstile->serving != ticket)
        pthread_cond_wait(&turnstile->moved, &turnstile->lock);
    turnstile->sleepers--;
    pthread_mutex_unlock(&turnstile->lock);
}

void turnstile_leave(struct turnstile *turnstile)
{
    turnstile->serving++;
    if (turnstile->sleepers) {
        pthread_mutex_lock(&turnstile->lock);
        pthread_cond_broadcast(&turnstile->moved);
        pthread_mutex_unlock(&turnstile->lock);
    }
}
