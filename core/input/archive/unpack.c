#include "core/input/archive/unpack.h"

#include "core/base/os.h"
#include "core/input/archive/container.h"
#include "core/input/archive/libarchive.h"
#include "core/input/decoders/decoder.h"
#include "core/input/listing/choice.h"
#include "core/job/input_readers.h"
#include "core/job/left_out.h"
#include "rules/base/error.h"

#include <limits.h>

enum {
    MAX_FILES_HELD = 8, /* plain tars that are read in place, at a descriptor each */
    PIECE_SIZE = 128 << 10,
    MAX_RECORD = 1 << 20,
};

struct unpacking {
    struct unpacker *unpacker;
    const struct job *job;
    struct input *archive; /* a copy */
    const char *folder;
    int fd;
    struct stream *stream;
    uint64_t bytes_read; /* of it, as far as they are in the progress */
    struct container *container;
    struct member_file *own_file; /* the archive, once a member is read in place */
    GPtrArray *members, *faults;
    bool has_cut_member;
};

void unpacker_clear(struct unpacker *unpacker)
{
    g_clear_pointer(&unpacker->spool, member_spool_free);
    if (unpacker->job->progress) /* the run counts the members */
        unpacker->job->progress->bytes_read -= unpacker->bytes_read;
    unpacker->bytes_read = 0;
}

/* An archive within another has been counted as a part of that. */
static void report_progress(struct unpacking *unpacking)
{
    uint64_t consumed = stream_consumed(unpacking->stream);
    if (!unpacking->job->progress || unpacking->archive->member_file ||
        consumed <= unpacking->bytes_read)
        return;
    unpacking->job->progress->bytes_read += consumed - unpacking->bytes_read;
    unpacking->unpacker->bytes_read += consumed - unpacking->bytes_read;
    unpacking->bytes_read = consumed;
}

void unpacker_begin(struct unpacker *unpacker, const struct input *archive)
{
    unpacker->outermost = archive->name;
    unpacker->members = unpacker->name_bytes = 0;
}

bool unpacker_count(struct unpacker *unpacker, const char *name, GError **error)
{
    unpacker->name_bytes += strlen(name);
    if (++unpacker->members <= MAX_MEMBERS && unpacker->name_bytes <= MAX_NAME_BYTES)
        return job_goes_on(unpacker->job, error);
    return fail(error, ERROR_FAILED,
                "%s is past the limit of %d members, with %d MiB of names; unpack it and name the "
                "folder",
                unpacker->outermost, MAX_MEMBERS, MAX_NAME_BYTES >> 20);
}

static struct member_spool *spool_of(struct unpacker *unpacker, GError **error)
{
    return unpacker->spool ? unpacker->spool : (unpacker->spool = member_spool_new(error));
}

/* Takes name and path. */
static struct input *input_within(const struct input *archive, char *name, char *path)
{
    const char *slash = strrchr(path, '/');
    struct input *input = g_new(struct input, 1);
    *input = (struct input){ .name = name,
                             .fd = -1,
                             .names = { .file = g_strdup(slash ? slash + 1 : path), .path = path },
                             .device = archive->device,
                             .inode = archive->inode,
                             .mode = archive->mode,
                             .owner = archive->owner,
                             .group = archive->group };
    return input;
}

static void add_fault(struct unpacking *unpacking, const char *why)
{
    const struct input *archive = unpacking->archive;
    if (g_str_has_prefix(why, archive->name) && g_str_has_prefix(why + strlen(archive->name), ": "))
        why += strlen(archive->name) + strlen(": ");
    struct input *fault =
        input_within(archive, g_strdup(archive->name), g_strdup(archive->names.path));
    fault->names.stem = g_strdup(fault->names.file);
    fault->unreadable = g_strdup(why);
    g_ptr_array_add(unpacking->faults, fault);
}

/* Takes failure, which may be NULL. Damage is a fault of the archive, and all else fails. */
static bool pass_failure(struct unpacking *unpacking, GError *failure, GError **error)
{
    if (failure && failure->code != ERROR_DAMAGED) {
        g_propagate_error(error, failure);
        return false;
    }
    if (failure)
        add_fault(unpacking, failure->message);
    g_clear_error(&failure);
    return true;
}

/* Without a leading slash, `.` and `..`, and no longer than a path can be. */
static char *clean_path(const char *stored)
{
    g_autofree char *cut = g_strndup(stored, MIN(strlen(stored), PATH_MAX));
    GString *path = g_string_new(NULL);
    for (char *rest = cut, *part; (part = strsep(&rest, "/"));) {
        if (*part && !g_str_equal(part, ".") && !g_str_equal(part, ".."))
            g_string_append(path->len ? g_string_append_c(path, '/') : path, part);
    }
    return g_string_free(path->len ? path : g_string_assign(path, "unnamed"), false);
}

static struct input *member_for(const struct unpacking *unpacking,
                                const struct container_entry *entry)
{
    g_autofree char *path = clean_path(entry->name);
    struct input *member = input_within(
        unpacking->archive, g_strconcat(unpacking->archive->name, "/", path, NULL),
        unpacking->folder ? g_strconcat(unpacking->folder, "/", path, NULL) : g_strdup(path));
    member->is_regular = true;
    member->changed = entry->changed.tv_sec;
    member->changed_nanoseconds = (int32_t)entry->changed.tv_nsec;
    return member;
}

static bool read_in_place(struct unpacking *unpacking, const struct container_entry *entry,
                          struct input *member)
{
    const struct input *archive = unpacking->archive;
    if (entry->offset && !archive->member_file && !unpacking->own_file &&
        unpacking->unpacker->files_held < MAX_FILES_HELD) {
        int fd = fcntl(unpacking->fd, F_DUPFD_CLOEXEC, 0);
        unpacking->own_file = fd < 0 ? NULL : member_file_new(fd);
        unpacking->unpacker->files_held++;
    }
    struct member_file *file = archive->member_file ? archive->member_file : unpacking->own_file;
    if (!entry->offset || !file)
        return false;
    member->member_file = g_atomic_rc_box_acquire(file);
    member->member_start = archive->member_start + entry->offset;
    member->size = MIN(entry->size, archive->size - MIN(entry->offset, archive->size));
    member->snapshot = archive->snapshot;
    unpacking->has_cut_member = member->size < entry->size;
    member->damage = unpacking->has_cut_member ? g_strdup(CONTAINER_ENDS_WITHIN) : NULL;
    return true;
}

/* Leaves member without a file if its first bytes show that the listing would leave it out. */
static bool spool_member(struct unpacking *unpacking, const struct container_entry *entry,
                         struct input *member, GError **error)
{
    struct bytes data;
    uint64_t offset;
    enum container_status status =
        container_read(unpacking->container, &data, &offset, &member->damage);
    bool undecided, is_packed = decoder_for(data, &undecided);
    bool has_head = !offset && !is_packed && data.len >= MIN(entry->size, CONTENT_HEAD_SIZE);
    enum content content = has_head ? content_by_magic(member->name, data) : CONTENT_TEXT;
    bool is_included = choice_includes(unpacking->job->rules, member->name, member->names.path);
    if (has_head && (is_included ? content == CONTENT_NO_TEXT : !content_is_archive(content))) {
        left_out_add(unpacking->job->left_out, member->name,
                     is_included ? LEFT_OUT_NO_TEXT : LEFT_OUT_NOT_CHOSEN);
        return true;
    }

    struct member_spool *spool = spool_of(unpacking->unpacker, error);
    if (!spool)
        return false;
    bool may_compress = !is_packed && !entry->is_sparse && content != CONTENT_ZIP;
    member_spool_begin(spool, member, entry->size, may_compress);
    while (job_goes_on(unpacking->job, error) && member_spool_add(spool, offset, data, error)) {
        report_progress(unpacking);
        if (status != CONTAINER_OK)
            return member_spool_end(spool, error);
        status = container_read(unpacking->container, &data, &offset, &member->damage);
    }
    return false;
}

/* macOS adds these for the attributes of other members. */
static bool is_finder_data(const struct input *member)
{
    return g_str_has_prefix(member->names.file, "._") ||
           g_str_equal(member->names.file, ".DS_Store");
}

static bool add_member(struct unpacking *unpacking, const struct container_entry *entry,
                       GError **error)
{
    if (entry->type == ENTRY_FOLDER)
        return job_goes_on(unpacking->job, error);
    struct input *member = member_for(unpacking, entry);
    GPtrArray *left_out = unpacking->job->left_out;
    bool goes_on = unpacker_count(unpacking->unpacker, member->name, error);
    if (goes_on && !is_finder_data(member)) {
        if (choice_excludes(unpacking->job->rules, member->name, member->names.path))
            left_out_add(left_out, member->name, LEFT_OUT_NOT_CHOSEN);
        else if (entry->type == ENTRY_SPECIAL)
            left_out_add(left_out, member->name, LEFT_OUT_LINK);
        else if (entry->is_encrypted)
            member->unreadable =
                g_strdup("it is encrypted; unpack it first with `unzip` or `7z x`");
        else if (!read_in_place(unpacking, entry, member))
            goes_on = spool_member(unpacking, entry, member, error);
    }
    if (member->member_file || member->unreadable)
        g_ptr_array_add(unpacking->members, member);
    else
        input_free(member);
    return goes_on;
}

static bool add_members(struct unpacking *unpacking, GError **error)
{
    struct container_entry entry;
    for (;;) {
        g_autofree char *why = NULL;
        enum container_status status = container_next(unpacking->container, &entry, &why);
        if (status == CONTAINER_END)
            return pass_failure(unpacking, container_take_failure(unpacking->container), error);
        if (status == CONTAINER_DAMAGED && !unpacking->has_cut_member)
            add_fault(unpacking, why);
        if (!(status == CONTAINER_OK ? add_member(unpacking, &entry, error)
                                     : unpacker_count(unpacking->unpacker, why, error)))
            return false;
    }
}

/* A zip's directory is at its end, so one that comes through a pipe or a decoder is copied first.
 * The first `got` bytes are in buffer already. */
static bool copy_zip(struct unpacking *unpacking, char *buffer, ssize_t got, struct input *copy,
                     GError **error)
{
    struct member_spool *spool = spool_of(unpacking->unpacker, error);
    if (!spool)
        return false;
    member_spool_begin(spool, copy, 0, false);
    GError *failure = NULL;
    for (; got > 0; got = stream_read(unpacking->stream, buffer, PIECE_SIZE, true, &failure)) {
        report_progress(unpacking);
        if (!job_goes_on(unpacking->job, error) ||
            !member_spool_add(spool, 0, (struct bytes){ buffer, got }, error))
            return false;
    }
    return pass_failure(unpacking, failure, error) && member_spool_end(spool, error);
}

static bool read_archive(struct unpacking *unpacking, enum content kind, GError **error)
{
    const struct input *archive = unpacking->archive;
    const struct job *job = unpacking->job;
    struct stream_options options = { .only_unpacks = true,
                                      .max_record = MAX_RECORD,
                                      .cancel = job->progress ? &job->progress->cancel : NULL };
    struct stream *stream = unpacking->stream = stream_new(archive, unpacking->fd, &options);
    g_autofree char *buffer = g_malloc(PIECE_SIZE);
    GError *failure = NULL;
    ssize_t got = stream_read(stream, buffer, PIECE_SIZE, true, &failure);
    bool goes_on;
    if (got <= 0) {
        goes_on = pass_failure(unpacking, failure, error);
    } else if (kind == CONTENT_ZIP && !stream_is_plain(stream)) {
        struct input *copy =
            input_within(archive, g_strdup(archive->name), g_strdup(archive->names.path));
        copy->is_regular = true;
        goes_on = copy_zip(unpacking, buffer, got, copy, error) &&
                  archive_unpack(unpacking->unpacker, copy, kind, unpacking->folder,
                                 unpacking->members, unpacking->faults, error);
        input_free(copy);
    } else {
        unpacking->container = container_new(stream, (struct bytes){ buffer, got }, archive->size,
                                             kind == CONTENT_ZIP);
        goes_on = add_members(unpacking, error);
        container_free(unpacking->container);
    }
    stream_free(stream);
    return goes_on;
}

bool archive_unpack(struct unpacker *unpacker, const struct input *archive, enum content kind,
                    const char *folder, GPtrArray *members, GPtrArray *faults, GError **error)
{
    if (!libarchive_load(archive->name, error))
        return false;
    struct unpacking unpacking = { .unpacker = unpacker,
                                   .job = unpacker->job,
                                   .archive = input_copy(archive),
                                   .folder = folder,
                                   .members = members,
                                   .faults = faults };
    /* A member has no name under which the archive's access list could be read later. */
    struct readers readers = { 0 };
    readers_limit(&readers, archive, -1);
    if (readers.kind == READERS_OWNER)
        unpacking.archive->mode &= ~(mode_t)S_IRGRP;
    /* Told at the stream's end, it would stop a zip at its directory. */
    if (archive->damage)
        add_fault(&unpacking, archive->damage);
    g_clear_pointer(&unpacking.archive->damage, g_free);

    GError *failure = NULL;
    unpacking.fd = input_open(archive, &failure);
    bool goes_on = pass_failure(&unpacking, failure, error);
    if (unpacking.fd >= 0) {
        if (archive->is_regular && !archive->member_file)
            input_take_snapshot(unpacking.archive, unpacking.fd);
        goes_on = read_archive(&unpacking, kind, error);
        os_close(unpacking.fd);
    }
    member_file_unref(unpacking.own_file);
    input_free(unpacking.archive);
    return goes_on;
}
