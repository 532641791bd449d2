#include "core/cluster/parcel.h"

#include "core/base/os.h"
#include "rules/base/error.h"

#include <isa-l/crc.h>

enum { MIN_CHUNK_SIZE = 4 << 10, MAX_CHUNK_SIZE = 256 << 10 };

/* Precedes a parcel's key and data. */
struct head {
    uint64_t address, records, key_len, data_len;
};

struct known_address {
    uint64_t number;
    unsigned share;
};

struct parcel_writer {
    int fd;
    const char *path;
    uint64_t size;
    GPtrArray *buffers; /* a GString for each share */
    size_t chunk_size;
    GHashTable *known; /* identity -> struct known_address */
    GVariantBuilder addresses, chunks;
};

static uint32_t checksum_of(const struct bytes *parts, size_t count)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++)
        if (parts[i].len)
            sum = crc32_gzip_refl(sum, (const unsigned char *)parts[i].data, parts[i].len);
    return sum;
}

unsigned share_of(const char *path, unsigned shares)
{
    struct bytes text = bytes_of(path);
    return checksum_of(&text, 1) % shares;
}

static void free_buffer(void *buffer)
{
    g_string_free(buffer, TRUE);
}

struct parcel_writer *parcel_writer_new(int fd, const char *path, unsigned shares, size_t memory)
{
    struct parcel_writer *writer = g_new(struct parcel_writer, 1);
    *writer = (struct parcel_writer){
        .fd = fd,
        .path = path,
        .buffers = g_ptr_array_new_with_free_func(free_buffer),
        .chunk_size = CLAMP(memory / shares, MIN_CHUNK_SIZE, MAX_CHUNK_SIZE),
        .known = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    while (shares--)
        g_ptr_array_add(writer->buffers, g_string_new(NULL));
    g_variant_builder_init(&writer->addresses, G_VARIANT_TYPE("a(ayxbb)"));
    g_variant_builder_init(&writer->chunks, G_VARIANT_TYPE("a(uttu)"));
    return writer;
}

void parcel_writer_free(struct parcel_writer *writer)
{
    g_ptr_array_unref(writer->buffers);
    g_hash_table_unref(writer->known);
    g_variant_builder_clear(&writer->addresses);
    g_variant_builder_clear(&writer->chunks);
    g_free(writer);
}

/* Writes the share's buffer and then key and data, which may be too large to copy into it. */
static bool write_chunk(struct parcel_writer *writer, unsigned share, struct bytes key,
                        struct bytes data, GError **error)
{
    GString *buffer = writer->buffers->pdata[share];
    struct bytes parts[] = { bytes_in(buffer), key, data };
    uint64_t size = buffer->len + key.len + data.len;
    if (!size)
        return true;
    if (!os_write_parts(writer->fd, parts, G_N_ELEMENTS(parts)))
        return fail_errno(error, ERROR_FAILED, "cannot write %s", writer->path);
    g_variant_builder_add(&writer->chunks, "(uttu)", share, writer->size, size,
                          checksum_of(parts, G_N_ELEMENTS(parts)));
    writer->size += size;
    buffer_clear(buffer);
    return true;
}

static const struct known_address *know_address(struct parcel_writer *writer, const void *identity,
                                                const struct address *address)
{
    struct known_address *known = g_hash_table_lookup(writer->known, identity);
    if (known)
        return known;
    known = g_new(struct known_address, 1);
    known->number = g_hash_table_size(writer->known);
    known->share = share_of(address->path, writer->buffers->len);
    g_hash_table_insert(writer->known, (void *)identity, known);
    g_variant_builder_add(&writer->addresses, "(^ayxbb)", address->path,
                          address->rule ? (gint64)address->rule->index : -1, address->compressible,
                          address->reduces);
    return known;
}

bool parcel_write(struct parcel_writer *writer, const void *identity, const struct parcel *parcel,
                  GError **error)
{
    const struct known_address *known = know_address(writer, identity, &parcel->address);
    GString *buffer = writer->buffers->pdata[known->share];
    struct head head = { known->number, parcel->records, parcel->key.len, parcel->data.len };
    bytes_append(buffer, (struct bytes){ (const char *)&head, sizeof head });
    if (buffer->len + head.key_len + head.data_len >= writer->chunk_size)
        return write_chunk(writer, known->share, parcel->key, parcel->data, error);
    bytes_append(buffer, parcel->key);
    bytes_append(buffer, parcel->data);
    return true;
}

bool parcel_writer_flush(struct parcel_writer *writer, GError **error)
{
    for (unsigned share = 0; share < writer->buffers->len; share++)
        if (!write_chunk(writer, share, bytes_of(""), bytes_of(""), error))
            return false;
    return true;
}

GVariant *parcel_writer_list(struct parcel_writer *writer)
{
    return g_variant_new(PARCEL_LIST_TYPE, &writer->addresses, &writer->chunks);
}

struct reader {
    const char *path;
    const struct ruleset *rules;
    GVariant *listed_addresses;
    struct address_entry {
        struct address address; /* the path is NULL until a parcel has it */
        void *value;
    } * entries;
    size_t address_count;
    bool (*take)(void *context, const struct parcel *parcel, void **cached, GError **error);
    void *context;
};

static bool fail_damaged(const struct reader *reader, GError **error)
{
    return fail(error, ERROR_FAILED,
                "%s is damaged: remove the folder that holds it and run that step again",
                reader->path);
}

/* NULL if the list has no such address, or the rule set no such rule. */
static struct address_entry *find_address(struct reader *reader, uint64_t number)
{
    if (number >= reader->address_count)
        return NULL;
    struct address_entry *entry = &reader->entries[number];
    if (entry->address.path)
        return entry;
    const char *path;
    gint64 rule;
    gboolean compressible, reduces;
    g_variant_get_child(reader->listed_addresses, number, "(^&ayxbb)", &path, &rule, &compressible,
                        &reduces);
    if (rule >= (gint64)reader->rules->rule_count)
        return NULL;
    entry->address = (struct address){ path, rule < 0 ? NULL : &reader->rules->rules[rule],
                                       compressible, reduces };
    return entry;
}

static bool unpack_chunk(struct reader *reader, struct bytes rest, GError **error)
{
    for (struct head head; rest.len >= sizeof head;) {
        memcpy(&head, rest.data, sizeof head);
        rest = bytes_slice(rest, sizeof head, rest.len);
        struct address_entry *entry = find_address(reader, head.address);
        if (!entry || head.key_len > rest.len || head.data_len > rest.len - head.key_len)
            return fail_damaged(reader, error);

        size_t end = head.key_len + head.data_len;
        struct parcel parcel = { entry->address, bytes_slice(rest, 0, head.key_len),
                                 bytes_slice(rest, head.key_len, end), head.records };
        if (!reader->take(reader->context, &parcel, &entry->value, error))
            return false;
        rest = bytes_slice(rest, end, rest.len);
    }
    return !rest.len || fail_damaged(reader, error);
}

static bool read_chunks(struct reader *reader, int fd, GVariant *chunks, unsigned share,
                        GError **error)
{
    g_autoptr(GString) buffer = g_string_new(NULL);
    g_autoptr(GVariantIter) each = g_variant_iter_new(chunks);
    guint32 owner, checksum;
    uint64_t offset, size;
    while (g_variant_iter_next(each, "(uttu)", &owner, &offset, &size, &checksum)) {
        if (owner != share)
            continue;
        struct bytes chunk = bytes_in(g_string_set_size(buffer, size));
        ssize_t got = os_pread(fd, buffer->str, size, offset);
        if (got < 0)
            return fail_errno(error, ERROR_FAILED, "cannot read %s", reader->path);
        if ((uint64_t)got != size || checksum_of(&chunk, 1) != checksum)
            return fail_damaged(reader, error);
        if (!unpack_chunk(reader, chunk, error))
            return false;
    }
    return true;
}

bool parcels_read(const char *path, GVariant *list, const struct ruleset *rules, unsigned share,
                  bool (*take)(void *context, const struct parcel *parcel, void **cached,
                               GError **error),
                  void *context, GError **error)
{
    int fd = os_open(AT_FDCWD, path, O_RDONLY, 0);
    if (fd < 0)
        return fail_errno(error, ERROR_FAILED, "cannot read %s", path);
    g_autoptr(GVariant) addresses = g_variant_get_child_value(list, 0);
    g_autoptr(GVariant) chunks = g_variant_get_child_value(list, 1);
    size_t count = g_variant_n_children(addresses);
    struct address_entry *entries = g_new0(struct address_entry, count);

    struct reader reader = { path, rules, addresses, entries, count, take, context };
    bool ok = read_chunks(&reader, fd, chunks, share, error);
    os_close(fd);
    g_free(entries);
    return ok;
}
