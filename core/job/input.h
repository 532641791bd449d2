/* One input of a run: a file, a member of an archive or a pipe, as it was listed. */
#pragma once

#include "core/job/snapshot.h"
#include "rules/template/template.h"

#include <sys/types.h>

/* A file that holds members of archives: a plain tar itself, or a temporary file. It is closed with
 * its last reference. Any thread. */
struct member_file {
    int fd;
};
struct member_file *member_file_new(int fd);      /* takes fd */
void member_file_unref(struct member_file *file); /* accepts NULL */

struct input {
    char *name; /* the path to open and to show; "standard input" for `-` */
    /* If not -1, read this instead of opening name: standard input, or a spooled copy. */
    int fd;
    struct input_names names;
    char *log_name;  /* for a generation of a followed log, the name of the log itself; else NULL */
    bool is_regular; /* false for a pipe or a device, which can be read only once */
    uint64_t size;   /* when listed; 0 unless regular */
    int64_t changed; /* mtime in seconds; for a pipe, the time it was listed */
    int32_t changed_nanoseconds;
    unsigned argument; /* which INPUT it comes from, counted from 0 */
    dev_t device;      /* with inode, what an output must never be */
    ino_t inode;
    /* Who may read it. For a pipe or a device they say nothing about the text that comes through:
     * test S_ISREG(mode), which also holds for a file on standard input that is partly read. */
    mode_t mode; /* st_mode, with the type */
    uid_t owner;
    gid_t group;
    bool is_link;          /* a symbolic link in a folder */
    bool continues_family; /* a newer member of the rotation family of the input before it */
    char *unreadable;      /* why an entry of a directory could not be listed, or NULL */

    /* A member of an archive is the `size` bytes from member_start of member_file, which is NULL
     * for other inputs. It is regular, its fd is -1, and its device to group are the archive's. */
    struct member_file *member_file;
    uint64_t member_start;
    char *damage; /* why a member's bytes are short or wrong, or NULL; told after the last one */
    GBytes *head; /* what has been taken from a pipe already, or NULL */

    size_t decoder_memory; /* what unpacking it takes; 0 if it is plain, or was not looked into */
    char *encoding_path;   /* if not NULL, what the globs of `encoding` see in place of name */

    struct snapshot snapshot; /* if taken, a read fails once the file has done more than grow */
    bool ends_at_size;        /* plain text ends with the line in which size falls */
    bool is_utf8;             /* it has passed stream_check_text, so no stream judges it again */
};

/* Takes input->snapshot of the first input->size bytes of fd. False if they cannot be read. */
bool input_take_snapshot(struct input *input, int fd);
struct input *input_copy(const struct input *input);
void input_free(struct input *input); /* accepts NULL; leaves fd open */

/* A descriptor for the caller to close; -1 with ERROR_DAMAGED on failure. Opening a FIFO does not
 * wait for its writer. Descriptors made from input->fd share its position, so a regular file is
 * read with input_pread. */
int input_open(const struct input *input, GError **error);
/* As os_pread, on a descriptor from input_open. It keeps within a member. */
ssize_t input_pread(const struct input *input, int fd, void *buffer, size_t size, uint64_t offset);
/* Makes input stand for a copy of its text in fd. The descriptor that it had stays open. */
void input_use_copy(struct input *input, int fd);
