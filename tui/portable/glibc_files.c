/* The two data files of glibc that the program cannot do without: the names of the encodings, and
 * the characters of the locale C.UTF-8. glibc maps them from a descriptor, so it is given one. */
#include "core/base/os.h"
#include "tui/portable/wrap.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* From embedded.s. */
extern const char encoding_names[], encoding_names_end[], utf8_characters[], utf8_characters_end[];

int open_for_glibc(const char *path, int flags, mode_t mode) WRAPS(__open_nocancel);
int open_on_host(const char *path, int flags, ...) WRAPPED(__open_nocancel);

static const struct {
    const char *path_ending, *start, *end;
} files[] = {
    { "/gconv/gconv-modules.cache", encoding_names, encoding_names_end },
    { "/usr/lib/locale/C.UTF-8/LC_CTYPE", utf8_characters, utf8_characters_end },
    { "/usr/lib/locale/C.utf8/LC_CTYPE", utf8_characters, utf8_characters_end },
};

static int descriptor_holding(struct bytes content)
{
    int fd = memfd_create("logsplit", MFD_CLOEXEC);
    if (fd >= 0 && !os_write(fd, content)) {
        close(fd);
        return -1;
    }
    return fd;
}

int open_for_glibc(const char *path, int flags, mode_t mode)
{
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        if (g_str_has_suffix(path, files[i].path_ending))
            return descriptor_holding(
                (struct bytes){ files[i].start, files[i].end - files[i].start });
    }
    return open_on_host(path, flags, mode);
}
