/* Replaces core/input/archive/libarchive.c, which loads the shared library. */
#include "core/input/archive/libarchive.h"

#include "tui/portable/wrap.h"

#define LINKED(name) .name = archive_##name,
struct libarchive libarchive = { LIBARCHIVE_FUNCTIONS(LINKED) };

bool libarchive_load(const char *archive_name G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return true;
}

/* archive_read_set_format calls this, which would link every format, and with them libxml2 and ICU.
 */
int support_format(struct archive *archive, int code) WRAPS(archive_read_support_format_by_code);

int support_format(struct archive *archive, int code)
{
    return code == ARCHIVE_FORMAT_TAR ? archive_read_support_format_tar(archive) : ARCHIVE_FATAL;
}
