#include "core/input/archive/container.h"

#include "core/input/archive/libarchive.h"

#include <inttypes.h>
#include <locale.h>

enum { BUFFER_SIZE = 128 << 10, TAR_BLOCK = 512, ZIP_END_SIZE = 22, ZIP_HEADER_SIZE = 30 };

#define ZIP_HEADER "PK\3\4"

struct container {
    struct stream *stream;
    uint64_t size;
    bool is_zip;
    locale_t utf8; /* libarchive converts names to the locale's encoding, or loses them */

    struct archive *archive; /* NULL: to be opened, at `base` */
    uint64_t base;
    bool scans; /* for a zip's headers, instead of trusting its directory */
    bool has_ended;
    struct bytes head; /* for the next read */
    GError *failure;   /* of the stream */
    bool has_entries;
    bool was_damage;      /* the last thing told, so that one fault is told once */
    uint64_t entries_end; /* in a tar: of the last entry's data */
    uint64_t first_data;  /* in a zip: where the data of the first member begins */
    char buffer[BUFFER_SIZE];
};

struct container *container_new(struct stream *stream, struct bytes head, uint64_t size,
                                bool is_zip)
{
    struct container *container = g_new0(struct container, 1);
    container->stream = stream;
    container->head = head;
    container->size = size;
    container->is_zip = is_zip;
    /* libarchive does not know a zip without members, which is its last record alone. */
    container->has_ended = is_zip && size == ZIP_END_SIZE && bytes_start_with(head, "PK\5\6");
    if (is_zip && head.len >= ZIP_HEADER_SIZE) {
        const uint8_t *lengths = (const uint8_t *)head.data + ZIP_HEADER_SIZE - 4; /* name, extra */
        container->first_data =
            ZIP_HEADER_SIZE + lengths[0] + lengths[2] + 256 * (lengths[1] + lengths[3]);
    }
    container->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    return container;
}

void container_free(struct container *container)
{
    libarchive.read_free(container->archive);
    g_clear_error(&container->failure);
    if (container->utf8)
        freelocale(container->utf8);
    g_free(container);
}

/* A failure passes for the end, so that libarchive gives all that came before it. */
static la_ssize_t read_bytes(struct archive *archive G_GNUC_UNUSED, void *data, const void **bytes)
{
    struct container *container = data;
    ssize_t got = (ssize_t)container->head.len;
    *bytes = got ? container->head.data : container->buffer;
    container->head.len = 0;
    if (!got && !container->failure)
        got = stream_read(container->stream, container->buffer, BUFFER_SIZE, true,
                          &container->failure);
    return MAX(got, 0);
}

static uint64_t move_to(struct container *container, uint64_t offset)
{
    container->head.len = 0;
    stream_seek(container->stream, offset = MIN(offset, container->size));
    return offset;
}

static uint64_t read_position(const struct container *container)
{
    return stream_consumed(container->stream) - container->head.len;
}

static la_int64_t skip_bytes(struct archive *archive G_GNUC_UNUSED, void *data, la_int64_t count)
{
    uint64_t from = read_position(data);
    return (la_int64_t)(MAX(move_to(data, from + count), from) - from);
}

static la_int64_t seek_bytes(struct archive *archive G_GNUC_UNUSED, void *data, la_int64_t offset,
                             int whence)
{
    struct container *container = data;
    uint64_t from = whence == SEEK_SET   ? 0
                    : whence == SEEK_END ? container->size
                                         : read_position(container);
    return (la_int64_t)move_to(container, from + offset);
}

static int open_archive(struct container *container)
{
    struct archive *archive = container->archive = libarchive.read_new();
    if (!container->is_zip) {
        libarchive.read_set_format(archive, ARCHIVE_FORMAT_TAR);
        /* Reading on to the very end finds joined archives, and lets the decoder check its sum. */
        libarchive.read_set_format_option(archive, "tar", "read_concatenated_archives", "1");
    } else if (container->scans) {
        libarchive.read_support_format_zip_streamable(archive);
    } else {
        libarchive.read_support_format_zip_seekable(archive);
        libarchive.read_set_seek_callback(archive, seek_bytes);
    }
    if (stream_is_plain(container->stream))
        libarchive.read_set_skip_callback(archive, skip_bytes);
    libarchive.read_set_read_callback(archive, read_bytes);
    libarchive.read_set_callback_data(archive, container);
    return libarchive.read_open1(archive);
}

/* How far libarchive has come. */
static uint64_t position(const struct container *container)
{
    return container->base + MAX(libarchive.filter_bytes(container->archive, 0), 0);
}

/* Prepares to scan the zip from the first member's header at or after `from`, if there is one. */
static void resume_zip(struct container *container, uint64_t from)
{
    g_clear_pointer(&container->archive, libarchive.read_free);
    container->scans = true;
    for (;;) {
        const void *bytes;
        from = move_to(container, from);
        size_t len = read_bytes(NULL, container, &bytes);
        const char *header = memmem(bytes, len, ZIP_HEADER, strlen(ZIP_HEADER));
        container->has_ended = len <= strlen(ZIP_HEADER);
        if (header || container->has_ended) {
            container->base =
                move_to(container, from + (header ? header - (const char *)bytes : 0));
            return;
        }
        from += len - strlen(ZIP_HEADER);
    }
}

static char *library_message(const struct container *container)
{
    const char *message = libarchive.error_string(container->archive);
    return g_strchomp(g_strdup(message && *message ? message : "it ends too soon"));
}

/* Says what a failure at a header has cost, and prepares to go on. */
static char *pass_damage(struct container *container, int result)
{
    uint64_t at = position(container);
    g_autofree char *message = library_message(container);
    if (result != ARCHIVE_FATAL)
        return g_strdup_printf("the member near byte %" PRIu64 " is lost (%s); the rest was read",
                               at, message);
    if (!container->is_zip) {
        container->has_ended = true;
        return g_strdup_printf("it is truncated or damaged near byte %" PRIu64
                               " (%s); what comes before was read",
                               at, message);
    }
    bool lacks_directory = !container->scans && !container->has_entries;
    resume_zip(container, lacks_directory ? 0 : MAX(at, container->base + 1));
    if (lacks_directory)
        return g_strdup("it is truncated, or its directory is damaged; the members that could be "
                        "found were read");
    return g_strdup_printf("it is damaged near byte %" PRIu64 " (%s), where a member may be lost; "
                           "the rest was read",
                           at, message);
}

static void describe(struct container *container, struct archive_entry *header,
                     struct container_entry *entry)
{
    const char *name = libarchive.entry_pathname(header);
    mode_t type = libarchive.entry_hardlink(header) ? AE_IFLNK : libarchive.entry_filetype(header);
    *entry = (struct container_entry){
        .name = name ? name : "",
        .type = type == AE_IFREG   ? ENTRY_FILE
                : type == AE_IFDIR ? ENTRY_FOLDER
                                   : ENTRY_SPECIAL,
        .is_encrypted = libarchive.entry_is_encrypted(header),
        .is_sparse = libarchive.entry_sparse_count(header) > 0,
        .size = libarchive.entry_size_is_set(header) ? MAX(libarchive.entry_size(header), 0)
                                                     : UINT32_MAX,
        .changed = { libarchive.entry_mtime(header), libarchive.entry_mtime_nsec(header) },
    };
    if (!container->is_zip && !entry->is_sparse && stream_is_plain(container->stream))
        entry->offset = position(container);
}

/* In a truncated zip, libarchive may find the directory of a zip that is stored within. The header
 * of a link is read together with its data. */
static bool has_foreign_directory(const struct container *container, struct archive_entry *header)
{
    return container->is_zip && !container->scans && !container->has_entries &&
           position(container) != container->first_data &&
           !(header && libarchive.entry_filetype(header) == AE_IFLNK);
}

static int read_header(struct container *container, struct container_entry *entry)
{
    int result = container->archive ? ARCHIVE_OK : open_archive(container);
    if (result == ARCHIVE_OK && !container->is_zip && container->has_entries &&
        !container->was_damage) {
        result =
            libarchive.read_data_skip(container->archive) == ARCHIVE_FATAL ? ARCHIVE_FATAL : result;
        container->entries_end = position(container);
    }
    if (result != ARCHIVE_OK)
        return ARCHIVE_FATAL;
    locale_t earlier = uselocale(container->utf8);
    struct archive_entry *header = NULL;
    result = libarchive.read_next_header(container->archive, &header);
    if (has_foreign_directory(container, header))
        result = ARCHIVE_FATAL;
    if (result == ARCHIVE_OK || result == ARCHIVE_WARN) { /* a warning is about names and owners */
        describe(container, header, entry);
        container->has_entries = true;
        result = ARCHIVE_OK;
    }
    uselocale(earlier);
    return result;
}

enum container_status container_next(struct container *container, struct container_entry *entry,
                                     char **why)
{
    while (!container->has_ended) {
        int result = read_header(container, entry);
        if (result == ARCHIVE_OK) {
            container->was_damage = false;
            return CONTAINER_OK;
        }
        if (result == ARCHIVE_EOF) {
            container->has_ended = true;
            /* libarchive takes a tar that is cut between two members for a whole one. */
            bool is_cut =
                !container->is_zip && position(container) < container->entries_end + TAR_BLOCK;
            *why = is_cut ? g_strdup("it lacks the mark that ends a tar, so members may be missing")
                          : NULL;
        } else {
            *why = pass_damage(container, result);
        }
        bool is_news = *why && !container->was_damage && !container->failure;
        container->was_damage = true;
        if (is_news)
            return CONTAINER_DAMAGED;
        g_clear_pointer(why, g_free);
    }
    return CONTAINER_END;
}

GError *container_take_failure(struct container *container)
{
    return g_steal_pointer(&container->failure);
}

enum container_status container_read(struct container *container, struct bytes *data,
                                     uint64_t *offset, char **why)
{
    const void *bytes = NULL;
    size_t len = 0;
    la_int64_t at = 0;
    int result = libarchive.read_data_block(container->archive, &bytes, &len, &at);
    bool has_piece = result >= ARCHIVE_WARN && at >= 0; /* a wrong checksum comes with the last */
    *data = has_piece && bytes ? (struct bytes){ bytes, len } : bytes_of("");
    *offset = has_piece ? at : 0;
    if (result == ARCHIVE_OK || result == ARCHIVE_EOF)
        return result == ARCHIVE_OK ? CONTAINER_OK : CONTAINER_END;

    g_autofree char *message = library_message(container);
    container->was_damage = !container->is_zip || container->scans;
    if (container->is_zip)
        *why = g_strdup_printf(
            "it cannot be unpacked whole (%s), so its text may be short or wrong", message);
    else
        *why = g_strdup(CONTAINER_ENDS_WITHIN);
    return CONTAINER_DAMAGED;
}
