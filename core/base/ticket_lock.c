#include "core/base/ticket_lock.h"

#include <sched.h>

/* A turn usually comes sooner than a sleeping thread could be woken. */
enum { YIELDS_BEFORE_SLEEP = 400 };

void ticket_lock_enter(struct ticket_lock *ticket_lock, uint64_t ticket)
{
    for (int i = 0; i < YIELDS_BEFORE_SLEEP; i++) {
        if (ticket_lock->serving == ticket)
            return;
        sched_yield();
    }
    pthread_mutex_lock(&ticket_lock->lock);
    ticket_lock->sleepers++;
    while (ticket_lock->serving != ticket)
        pthread_cond_wait(&ticket_lock->moved, &ticket_lock->lock);
    ticket_lock->sleepers--;
    pthread_mutex_unlock(&ticket_lock->lock);
}

void ticket_lock_leave(struct ticket_lock *ticket_lock)
{
    ticket_lock->serving++;
    if (ticket_lock->sleepers) {
        pthread_mutex_lock(&ticket_lock->lock);
        pthread_cond_broadcast(&ticket_lock->moved);
        pthread_mutex_unlock(&ticket_lock->lock);
    }
}
