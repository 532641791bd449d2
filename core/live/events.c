#include "core/live/events.h"

#include <dirent.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

struct events {
    int fd;
};

struct events *events_new(void)
{
    struct events *events = g_new(struct events, 1);
    events->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    return events;
}

void events_free(struct events *events)
{
    if (events && events->fd >= 0)
        close(events->fd);
    g_free(events);
}

int events_fd(const struct events *events)
{
    return events->fd;
}

void events_add_folder(struct events *events, const char *path)
{
    if (events)
        inotify_add_watch(events->fd, path, IN_ONLYDIR | IN_CREATE | IN_DELETE | IN_MOVE);
}

static void add_below(struct events *events, const char *path, const struct stat *output)
{
    struct stat status;
    if (stat(path, &status) != 0 ||
        (status.st_dev == output->st_dev && status.st_ino == output->st_ino))
        return;
    events_add_folder(events, path);
    g_autoptr(GPtrArray) below = g_ptr_array_new_with_free_func(g_free);
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (entry->d_type == DT_DIR && !strchr("._", entry->d_name[0]))
            g_ptr_array_add(below, g_build_filename(path, entry->d_name, NULL));
    }
    if (folder)
        closedir(folder);
    for (size_t i = 0; i < below->len; i++)
        add_below(events, below->pdata[i], output);
}

void events_add_tree(struct events *events, const char *path, const char *output_folder)
{
    if (!events)
        return;
    struct stat output;
    if (stat(output_folder, &output) != 0)
        output = (struct stat){ 0 };
    add_below(events, path, &output);
}

int events_add_file(struct events *events, int fd)
{
    if (!events)
        return -1;
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    return inotify_add_watch(events->fd, path, IN_MODIFY | IN_ATTRIB | IN_MOVE_SELF);
}

void events_remove(struct events *events, int watch)
{
    if (events && watch >= 0)
        inotify_rm_watch(events->fd, watch);
}

bool events_collect(struct events *events, GHashTable *written)
{
    _Alignas(struct inotify_event) char buffer[16 << 10];
    bool names_changed = false;
    ssize_t length = read(events->fd, buffer, sizeof buffer);
    for (ssize_t at = 0; at < length;) {
        const struct inotify_event *event = (const void *)(buffer + at);
        at += (ssize_t)(sizeof *event + event->len);
        if (event->mask & IN_MODIFY)
            g_hash_table_add(written, GINT_TO_POINTER(event->wd));
        else if (!(event->mask & IN_IGNORED) && !(event->len && event->name[0] == '.'))
            names_changed = true;
    }
    return names_changed;
}
