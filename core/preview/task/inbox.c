#include "core/preview/task/inbox.h"

#include "core/base/shared.h"
#include "rules/base/error.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { MAX_MESSAGES = 64 };

struct inbox {
    int wake_fd;
    pthread_mutex_t lock;
    GPtrArray *messages; /* the last few, oldest first */
    size_t unread;       /* how many of the newest have not been taken */
};

static void inbox_clear(void *object)
{
    struct inbox *inbox = object;
    close(inbox->wake_fd);
    pthread_mutex_destroy(&inbox->lock);
    g_ptr_array_unref(inbox->messages);
}

struct inbox *inbox_new(GError **error)
{
    int wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (wake_fd < 0) {
        fail_errno(error, ERROR_FAILED, "cannot start the preview");
        return NULL;
    }
    struct inbox *inbox = shared_new(sizeof *inbox, inbox_clear);
    inbox->wake_fd = wake_fd;
    pthread_mutex_init(&inbox->lock, NULL);
    inbox->messages = g_ptr_array_new_with_free_func(g_free);
    return inbox;
}

int inbox_descriptor(const struct inbox *inbox)
{
    return inbox->wake_fd;
}

void inbox_wake(struct inbox *inbox)
{
    eventfd_write(inbox->wake_fd, 1);
}

void inbox_clear_wake(struct inbox *inbox)
{
    eventfd_t rings;
    eventfd_read(inbox->wake_fd, &rings);
}

void inbox_post(struct inbox *inbox, const char *message)
{
    pthread_mutex_lock(&inbox->lock);
    bool is_new = !g_ptr_array_find_with_equal_func(inbox->messages, message, g_str_equal, NULL);
    if (is_new) {
        if (inbox->messages->len == MAX_MESSAGES)
            g_ptr_array_remove_index(inbox->messages, 0);
        g_ptr_array_add(inbox->messages, g_strdup(message));
        inbox->unread = MIN(inbox->unread + 1, inbox->messages->len);
    }
    pthread_mutex_unlock(&inbox->lock);
    if (is_new)
        inbox_wake(inbox);
}

bool inbox_has_message(struct inbox *inbox)
{
    pthread_mutex_lock(&inbox->lock);
    bool has_message = inbox->unread > 0;
    pthread_mutex_unlock(&inbox->lock);
    return has_message;
}

char *inbox_take_message(struct inbox *inbox)
{
    char *message = NULL;
    pthread_mutex_lock(&inbox->lock);
    if (inbox->unread > 0)
        message = g_strdup(inbox->messages->pdata[inbox->messages->len - inbox->unread--]);
    pthread_mutex_unlock(&inbox->lock);
    return message;
}
