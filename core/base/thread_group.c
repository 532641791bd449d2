#include "core/base/thread_group.h"

#include <pthread.h>

struct member {
    pthread_t thread;
    size_t number;
    void (*work)(void *context, size_t member);
    void *context;
};

static void *serve(void *argument)
{
    const struct member *member = argument;
    member->work(member->context, member->number);
    return NULL;
}

void thread_group_run(size_t size, void (*work)(void *context, size_t member), void *context)
{
    struct member members[MAX_THREAD_GROUP_SIZE];
    size_t count = 1;
    for (; count < size && count < MAX_THREAD_GROUP_SIZE; count++) {
        members[count] = (struct member){ .number = count, .work = work, .context = context };
        if (pthread_create(&members[count].thread, NULL, serve, &members[count]) != 0)
            break;
    }
    work(context, 0);
    while (--count)
        pthread_join(members[count].thread, NULL);
}
