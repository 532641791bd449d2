/* Making files and folders that only the readers of the inputs can read. */
#include "core/output/folder/internal.h"

#include "core/base/os.h"
#include "core/base/output_mark.h"
#include "rules/base/error.h"

#include <unistd.h>

int modes_create_file(const struct folder *folder, int at, const char *path, int flags,
                      bool replaces)
{
    int fd = readers_create(replaces ? OWNER_ONLY : *folder->readers, at, path, flags);
    if (fd >= 0)
        set_output_mark(fd);
    return fd;
}

bool modes_make_folder(const struct folder *folder, int at, const char *path)
{
    if (!readers_make_folder(*folder->readers, at, path))
        return false;
    int fd = os_open(at, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW, 0);
    if (fd >= 0) {
        set_output_mark(fd);
        os_close(fd);
    }
    return true;
}

void modes_take_over(const struct folder *folder, const struct folder_file *file, int fd)
{
    struct readers readers = *folder->readers;
    gid_t group = readers.kind == READERS_GROUP ? readers.group : file->found_group;
    if (fchown(fd, (uid_t)-1, group) != 0)
        group = (gid_t)-1;
    mode_t mode = readers_allow(readers, file->found_mode, group);
    if (group != file->found_group && !(file->found_mode & S_IROTH))
        mode &= ~S_IRWXG; /* the old file was not for this group */
    fchmod(fd, mode);
}

bool modes_narrow(const struct folder *folder, const char *path, int fd, const struct stat *status,
                  struct report *report, GError **error)
{
    mode_t allowed = readers_allow(*folder->readers, status->st_mode, status->st_gid);
    if (!((status->st_mode ^ allowed) & (S_IRGRP | S_IROTH)))
        return true;
    if (fchmod(fd, allowed) == 0) {
        report_note(report, NOTE_WARNING,
                    "files in %s were open to people who cannot read an input; those that this run "
                    "adds to are now closed to them",
                    folder->job->output.folder);
        return true;
    }
    /* Where the owner cannot change a mode, as on FAT, there are none. */
    return status->st_uid == geteuid() ||
           fail(error, ERROR_FAILED,
                "%s/%s is open to people who cannot read an input, and belongs to another user; "
                "have its mode set to %o, or choose another -o",
                folder->job->output.folder, path, allowed);
}
