#include "core/store/user_folders.h"

#include <glib.h>
#include <pthread.h>

/* GLib caches these names under a lock that the thread sanitizer cannot see. */
static char *folder_in(const char *(*directory)(void))
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    char *folder = g_build_filename(directory(), "logsplit", NULL);
    pthread_mutex_unlock(&lock);
    return folder;
}

char *user_config_folder(void)
{
    return folder_in(g_get_user_config_dir);
}

char *user_state_folder(void)
{
    return folder_in(g_get_user_state_dir);
}
