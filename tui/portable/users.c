/* GLib looks the user up when HOME is not set. Without NSS's modules, /etc/passwd is all there is.
 */
#include "tui/portable/wrap.h"

#include <errno.h>
#include <pwd.h>
#include <stdio.h>

int find_user(uid_t uid, struct passwd *user, char *buffer, size_t size, struct passwd **found)
    WRAPS(getpwuid_r);
int find_named_user(const char *name, struct passwd *user, char *buffer, size_t size,
                    struct passwd **found) WRAPS(getpwnam_r);
struct passwd *find_user_again(uid_t uid) WRAPS(getpwuid);

int find_user(uid_t uid, struct passwd *user, char *buffer, size_t size, struct passwd **found)
{
    *found = NULL;
    FILE *users = fopen("/etc/passwd", "re");
    if (!users && errno != ENOENT)
        return errno;
    if (!users) { /* a root without users has no homes to miss, so GLib need not warn */
        *user = (struct passwd){ .pw_name = "nobody", .pw_uid = uid, .pw_dir = "/" };
        *found = user;
        return 0;
    }
    int failure;
    while ((failure = fgetpwent_r(users, user, buffer, size, found)) == 0 && user->pw_uid != uid)
        continue;
    fclose(users);
    return failure;
}

/* GLib goes on to ask by number. */
int find_named_user(const char *name, struct passwd *user, char *buffer, size_t size,
                    struct passwd **found)
{
    (void)name, (void)user, (void)buffer, (void)size;
    *found = NULL;
    return 0;
}

/* GLib asks this only when find_user has found none. */
struct passwd *find_user_again(uid_t uid)
{
    (void)uid;
    return NULL;
}
