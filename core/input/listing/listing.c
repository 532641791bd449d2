/* inputs_list of input.h: from INPUT arguments to files, in the order in which they are read. */
#include "core/input/listing/listing.h"

#include "core/base/output_mark.h"
#include "core/input/listing/family.h"
#include "core/input/listing/rotation.h"
#include "rules/base/error.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct identity {
    dev_t device;
    ino_t inode;
};

/* A file or a folder, named by an argument or found in a folder. */
struct entry {
    char *path;
    const char *name; /* the last part of path */
    struct rotation rotation;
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
    GPtrArray *left_out;
    GPtrArray *found;  /* struct entry *, in order */
    GHashTable *known; /* the identities of folders not to enter again, and of files found */
};

static struct entry *entry_new(char *path)
{
    struct entry *entry = g_new0(struct entry, 1);
    const char *slash = strrchr(path, '/');
    entry->path = path;
    entry->name = slash && slash[1] ? slash + 1 : path;
    return entry;
}

static void entry_free(void *data)
{
    struct entry *entry = data;
    rotation_clear(&entry->rotation);
    g_free(entry->path);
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
static bool look_at(int folder, struct entry *entry)
{
    if (fstatat(folder, entry->name, &entry->status, AT_SYMLINK_NOFOLLOW) < 0) {
        entry->failure = errno;
        return errno != ENOENT;
    }
    entry->is_link = S_ISLNK(entry->status.st_mode);
    if (entry->is_link && fstatat(folder, entry->name, &entry->status, 0) < 0) {
        entry->failure = errno;
        return true;
    }
    return S_ISREG(entry->status.st_mode) || S_ISDIR(entry->status.st_mode);
}

/* Returns errno, or 0. */
static int read_folder(const char *path, GPtrArray *entries, GPtrArray *left_out)
{
    DIR *folder = opendir(path);
    if (!folder)
        return errno;
    const struct dirent *item;
    while (errno = 0, (item = readdir(folder))) {
        if (item->d_name[0] == '.')
            continue;
        struct entry *entry = entry_new(g_build_filename(path, item->d_name, NULL));
        if (item->d_name[0] == '_')
            left_out_add(left_out, entry->path, LEFT_OUT_UNDERSCORE);
        if (item->d_name[0] != '_' && look_at(dirfd(folder), entry))
            g_ptr_array_add(entries, entry);
        else
            entry_free(entry);
    }
    int failure = errno;
    closedir(folder);
    return failure;
}

static int compare_entries(const void *first, const void *second)
{
    const struct entry *a = *(struct entry *const *)first, *b = *(struct entry *const *)second;
    int order = rotation_compare(&a->rotation, &b->rotation);
    return order ? order : natural_compare(a->name, b->name);
}

static void sort_entries(GPtrArray *entries)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < entries->len; i++)
        g_hash_table_add(names, (char *)((struct entry *)entries->pdata[i])->name);

    for (guint i = 0; i < entries->len; i++) {
        struct entry *entry = entries->pdata[i];
        struct rotation *rotation = &entry->rotation;
        *rotation =
            S_ISDIR(entry->status.st_mode) ? rotation_none(entry->name) : rotation_of(entry->name);
        /* Without an app.log, nothing says that app.2.log is older than app.1.log. */
        if (!g_hash_table_contains(names, rotation->family))
            rotation_assume_instance(rotation);
    }
    g_ptr_array_sort(entries, compare_entries);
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
        const struct entry *entry = entries->pdata[i];
        if (S_ISREG(entry->status.st_mode))
            *(has_output_mark(entry->path) ? &has_outputs : &has_logs) = true;
    }
    return has_output_mark(folder) || has_success_file(folder) || (has_outputs && !has_logs);
}

static void visit(struct walk *walk, struct entry *entry, const struct own_files *own);

/* above is NULL for an argument. */
static void visit_folder(struct walk *walk, struct entry *folder, const struct own_files *above)
{
    g_autofree char *mark = g_build_filename(folder->path, OUTPUT_FOLDER_MARK, NULL);
    if (above && g_file_test(mark, G_FILE_TEST_IS_DIR)) {
        left_out_add(walk->left_out, folder->path, LEFT_OUT_OWN_OUTPUT);
        return;
    }
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    folder->failure = read_folder(folder->path, entries, walk->left_out);
    sort_entries(entries);
    struct own_files own = above ? *above : (struct own_files){ 0 };
    if (!above)
        own.are_read = is_own_output(folder->path, entries);
    else if (!own.output &&
             (own.are_read ? has_success_file(folder->path) : is_own_output(folder->path, entries)))
        own = (struct own_files){ .output = folder->path };
    for (guint i = 0; i < entries->len; i++)
        visit(walk, entries->pdata[i], &own);
}

/* Takes entry. */
static void visit(struct walk *walk, struct entry *entry, const struct own_files *own)
{
    if (S_ISDIR(entry->status.st_mode)) {
        if (remember(walk, &entry->status))
            visit_folder(walk, entry, own);
    } else if (own && !own->are_read && has_output_mark(entry->path)) {
        left_out_add(walk->left_out, own->output ? own->output : entry->path, LEFT_OUT_OWN_OUTPUT);
    } else {
        if (!entry->is_link)
            remember(walk, &entry->status);
        g_ptr_array_add(walk->found, entry);
        return;
    }
    if (entry->failure)
        g_ptr_array_add(walk->found, entry);
    else
        entry_free(entry);
}

static struct input *input_new(const char *name, const struct stat *status, bool is_regular)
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
    };
    return input;
}

static char *why_unreadable(const struct entry *entry)
{
    if (entry->is_link && entry->failure == ENOENT)
        return g_strdup("it is a link to a file that does not exist");
    return entry->failure ? g_strdup(g_strerror(entry->failure)) : NULL;
}

static void add_entry(GPtrArray *inputs, const struct entry *entry, const char *path_field)
{
    struct input *input = input_new(entry->path, &entry->status, S_ISREG(entry->status.st_mode));
    input->names.file = g_strdup(entry->name);
    input->names.stem = rotation_stem(&entry->rotation);
    input->names.path = g_strdup(path_field);
    input->is_link = entry->is_link;
    input->unreadable = why_unreadable(entry);
    g_ptr_array_add(inputs, input);
}

/* Takes top. */
static void add_folder(GPtrArray *inputs, struct entry *top, const struct stat *output,
                       GPtrArray *left_out)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(entry_free);
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(identity_hash, identity_equal, g_free, NULL);
    struct walk walk = { left_out, found, known };
    if (output)
        remember(&walk, output);
    size_t top_len = strlen(top->path);
    while (top_len && top->path[top_len - 1] == '/')
        top_len--;
    visit(&walk, top, NULL);

    for (guint i = 0; i < found->len; i++) {
        const struct entry *entry = found->pdata[i];
        /* A link such as current.log would double the records of the file that it leads to. */
        if (entry->is_link && !entry->failure && !remember(&walk, &entry->status))
            continue;
        const char *below = entry->path + top_len;
        add_entry(inputs, entry, below + strspn(below, "/"));
    }
}

static bool add_standard_input(GPtrArray *inputs, GError **error)
{
    struct stat status;
    if (fstat(STDIN_FILENO, &status) < 0)
        return fail_errno(error, ERROR_FAILED, "cannot read standard input");
    /* A file of which another program has read a part goes on from there, like a pipe. */
    bool whole = S_ISREG(status.st_mode) && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
    struct input *input = input_new("standard input", &status, whole);
    input->fd = STDIN_FILENO;
    input->names = (struct input_names){ g_strdup("stdin"), g_strdup("stdin"), g_strdup("stdin") };
    g_ptr_array_add(inputs, input);
    return true;
}

static bool add_argument(GPtrArray *inputs, const char *argument, const struct stat *output,
                         GPtrArray *left_out, GError **error)
{
    if (strcmp(argument, "-") == 0)
        return add_standard_input(inputs, error);
    struct stat status;
    if (stat(argument, &status) < 0)
        return fail_errno(error, ERROR_FAILED, "cannot read %s", argument);
    if (output && status.st_dev == output->st_dev && status.st_ino == output->st_ino)
        return fail(error, ERROR_USAGE,
                    "%s is both an input and the output folder; name another folder with -o, "
                    "which may be inside it",
                    argument);

    struct entry *entry = entry_new(g_strdup(argument));
    entry->status = status;
    if (S_ISDIR(status.st_mode)) {
        entry->rotation = rotation_none(entry->name);
        add_folder(inputs, entry, output, left_out);
    } else {
        entry->rotation = rotation_of(entry->name);
        rotation_assume_instance(&entry->rotation);
        add_entry(inputs, entry, entry->name);
        entry_free(entry);
    }
    return true;
}

GPtrArray *inputs_list(const char *const *arguments, const char *output_folder, GError **error)
{
    return inputs_list_noting(arguments, output_folder, NULL, error);
}

GPtrArray *inputs_list_noting(const char *const *arguments, const char *output_folder,
                              GPtrArray *left_out, GError **error)
{
    static const char *const standard_input[] = { "-", NULL };
    if (!arguments || !*arguments)
        arguments = standard_input;
    struct stat output;
    bool has_output = output_folder && stat(output_folder, &output) == 0 && S_ISDIR(output.st_mode);

    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    for (unsigned i = 0; arguments[i]; i++) {
        guint first = inputs->len;
        if (!add_argument(inputs, arguments[i], has_output ? &output : NULL, left_out, error))
            return NULL;
        for (guint j = first; j < inputs->len; j++)
            ((struct input *)inputs->pdata[j])->argument = i;
    }
    families_arrange(inputs, left_out);
    return g_steal_pointer(&inputs);
}
