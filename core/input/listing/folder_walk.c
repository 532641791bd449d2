#include "core/input/listing/folder_walk.h"

#include "core/base/output_mark.h"
#include "core/input/listing/choice.h"
#include "core/input/listing/entry.h"
#include "core/job/left_out.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct identity {
    dev_t device;
    ino_t inode;
};

struct disk_entry {
    struct entry base;
    struct stat status; /* of what a link leads to */
    bool is_link;
    int failure; /* errno, if it cannot be looked at */
};

/* What becomes of the files in a folder that logsplit wrote. */
struct own_files {
    bool are_read;      /* the argument is itself an output */
    const char *output; /* the earlier output folder that they are noted as; NULL: by their names */
};

struct walk {
    struct folder_walk_options options;
    size_t top_len;    /* of the argument, in every path */
    GPtrArray *found;  /* struct disk_entry *, in order */
    GHashTable *known; /* the identities of folders not to enter again, and of files found */
};

static struct disk_entry *entry_new(char *path)
{
    struct disk_entry *entry = g_new0(struct disk_entry, 1);
    entry_init(&entry->base, path);
    return entry;
}

static void entry_free(void *entry)
{
    entry_clear(entry);
    g_free(entry);
}

static guint identity_hash(const void *identity)
{
    return (guint)((const struct identity *)identity)->inode;
}

static gboolean identity_equal(const void *first, const void *second)
{
    const struct identity *a = first, *b = second;
    return a->device == b->device && a->inode == b->inode;
}

/* Remembers a file or folder. False if the walk has met it before. */
static bool remember(struct walk *walk, const struct stat *status)
{
    struct identity identity = { status->st_dev, status->st_ino };
    return g_hash_table_add(walk->known, g_memdup2(&identity, sizeof identity));
}

/* False for what is no log: a socket, a FIFO, a device, or a file that has just gone. */
static bool look_at(int folder, struct disk_entry *entry)
{
    if (fstatat(folder, entry->base.name, &entry->status, AT_SYMLINK_NOFOLLOW) < 0) {
        entry->failure = errno;
        return errno != ENOENT;
    }
    entry->is_link = S_ISLNK(entry->status.st_mode);
    if (entry->is_link && fstatat(folder, entry->base.name, &entry->status, 0) < 0) {
        entry->failure = errno;
        return true;
    }
    entry->base.is_folder = S_ISDIR(entry->status.st_mode);
    return S_ISREG(entry->status.st_mode) || entry->base.is_folder;
}

static const char *below_top(const struct walk *walk, const char *path)
{
    return path + walk->top_len + strspn(path + walk->top_len, "/");
}

/* Returns errno, or 0. */
static int read_folder(const struct walk *walk, const char *path, GPtrArray *entries)
{
    DIR *folder = opendir(path);
    if (!folder)
        return errno;
    const struct dirent *item;
    while (errno = 0, (item = readdir(folder))) {
        if (item->d_name[0] == '.')
            continue;
        struct disk_entry *entry = entry_new(g_build_filename(path, item->d_name, NULL));
        if (item->d_name[0] == '_')
            left_out_add(walk->options.left_out, entry->base.path, LEFT_OUT_UNDERSCORE);
        if (item->d_name[0] != '_' && look_at(dirfd(folder), entry))
            g_ptr_array_add(entries, entry);
        else
            entry_free(entry);
    }
    int failure = errno;
    closedir(folder);
    return failure;
}

static bool has_success_file(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "_SUCCESS", NULL);
    return access(path, F_OK) == 0;
}

/* An output folder that existed before its run has no mark, but its files have. */
static bool is_own_output(const char *folder, const GPtrArray *entries)
{
    bool has_logs = false, has_outputs = false;
    for (guint i = 0; i < entries->len && !has_logs; i++) {
        const struct disk_entry *entry = entries->pdata[i];
        if (S_ISREG(entry->status.st_mode))
            *(has_output_mark(entry->base.path) ? &has_outputs : &has_logs) = true;
    }
    return has_output_mark(folder) || has_success_file(folder) || (has_outputs && !has_logs);
}

static void visit(struct walk *walk, struct disk_entry *entry, const struct own_files *own);

/* above is NULL for an argument. */
static void visit_folder(struct walk *walk, struct disk_entry *folder,
                         const struct own_files *above)
{
    g_autofree char *mark = g_build_filename(folder->base.path, OUTPUT_FOLDER_MARK, NULL);
    if (above && g_file_test(mark, G_FILE_TEST_IS_DIR)) {
        left_out_add(walk->options.left_out, folder->base.path, LEFT_OUT_OWN_OUTPUT);
        return;
    }
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    folder->failure = read_folder(walk, folder->base.path, entries);
    entries_sort(entries);
    struct own_files own = above ? *above : (struct own_files){ 0 };
    if (!above)
        own.are_read = is_own_output(folder->base.path, entries);
    else if (!own.output && (own.are_read ? has_success_file(folder->base.path)
                                          : is_own_output(folder->base.path, entries)))
        own = (struct own_files){ .output = folder->base.path };
    for (guint i = 0; i < entries->len; i++)
        visit(walk, entries->pdata[i], &own);
}

/* Takes entry. */
static void visit(struct walk *walk, struct disk_entry *entry, const struct own_files *own)
{
    if (own &&
        choice_excludes(walk->options.rules, entry->base.path, below_top(walk, entry->base.path))) {
        left_out_add(walk->options.left_out, entry->base.path, LEFT_OUT_NOT_CHOSEN);
        entry->failure = 0;
    } else if (S_ISDIR(entry->status.st_mode)) {
        if (remember(walk, &entry->status))
            visit_folder(walk, entry, own);
    } else if (own && !own->are_read && has_output_mark(entry->base.path)) {
        left_out_add(walk->options.left_out, own->output ? own->output : entry->base.path,
                     LEFT_OUT_OWN_OUTPUT);
    } else {
        /* A link to a file that is not included may be the name under which it is chosen. */
        if (!entry->is_link && choice_includes(walk->options.rules, entry->base.path,
                                               below_top(walk, entry->base.path)))
            remember(walk, &entry->status);
        g_ptr_array_add(walk->found, entry);
        return;
    }
    if (entry->failure)
        g_ptr_array_add(walk->found, entry);
    else
        entry_free(entry);
}

struct input *input_of_file(const char *name, const struct stat *status, bool is_regular)
{
    struct input *input = g_new(struct input, 1);
    *input = (struct input){
        .name = g_strdup(name),
        .fd = -1,
        .is_regular = is_regular,
        .size = is_regular ? status->st_size : 0,
        .changed = is_regular ? status->st_mtime : time(NULL),
        .changed_nanoseconds = is_regular ? (int32_t)status->st_mtim.tv_nsec : 0,
        .device = status->st_dev,
        .inode = status->st_ino,
        .mode = status->st_mode,
        .owner = status->st_uid,
        .group = status->st_gid,
        .snapshot = snapshot_begin(status),
    };
    return input;
}

static char *why_unreadable(const struct disk_entry *entry)
{
    if (entry->is_link && entry->failure == ENOENT)
        return g_strdup("it is a link to a file that does not exist");
    return entry->failure ? g_strdup(g_strerror(entry->failure)) : NULL;
}

static void add_entry(GPtrArray *inputs, const struct disk_entry *entry, const char *path_field)
{
    struct input *input =
        input_of_file(entry->base.path, &entry->status, S_ISREG(entry->status.st_mode));
    input->names.file = g_strdup(entry->base.name);
    input->names.stem = rotation_stem(&entry->base.rotation);
    input->names.path = g_strdup(path_field);
    input->is_link = entry->is_link;
    input->unreadable = why_unreadable(entry);
    g_ptr_array_add(inputs, input);
}

void folder_walk(const char *path, const struct stat *status,
                 const struct folder_walk_options *options, GPtrArray *inputs)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(entry_free);
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(identity_hash, identity_equal, g_free, NULL);
    struct walk walk = { *options, strlen(path), found, known };
    while (walk.top_len && path[walk.top_len - 1] == '/')
        walk.top_len--;
    if (options->output)
        remember(&walk, options->output);
    struct disk_entry *top = entry_new(g_strdup(path));
    top->status = *status;
    top->base.rotation = rotation_none(top->base.name);
    visit(&walk, top, NULL);

    for (guint i = 0; i < found->len; i++) {
        const struct disk_entry *entry = found->pdata[i];
        /* A link such as current.log would double the records of the file that it leads to. */
        const char *below = below_top(&walk, entry->base.path);
        if (!entry->is_link || entry->failure ||
            !choice_includes(options->rules, entry->base.path, below) ||
            remember(&walk, &entry->status))
            add_entry(inputs, entry, below);
    }
}
