#include "core/store/rule_store.h"

#include "core/aggregate/reducer.h"
#include "core/base/descriptor.h"
#include "core/base/safe_save.h"
#include "core/format/format.h"
#include "core/store/user_folders.h"
#include "rules/base/error.h"
#include "rules/base/nearest.h"
#include "rules/presets/presets.h"

#include <errno.h>
#include <pthread.h>

enum { MAX_RULE_FILE_SIZE = 16 << 20 };
static const char ending[] = ".rules";

static struct vocabulary vocabulary;

static void learn_vocabulary(void)
{
    GArray *formats = g_array_new(TRUE, TRUE, sizeof(struct choice));
    for (const struct output_format *const *format = output_formats; *format; format++)
        g_array_append_vals(formats, &(struct choice){ (*format)->name, (*format)->traits }, 1);
    GArray *terms = g_array_new(TRUE, TRUE, sizeof(struct choice));
    for (const struct reducer *const *reducer = reducers; *reducer; reducer++)
        g_array_append_vals(terms, &(struct choice){ (*reducer)->name, (*reducer)->traits }, 1);
    vocabulary.formats = (struct choice *)g_array_free(formats, FALSE);
    vocabulary.reducers = (struct choice *)g_array_free(terms, FALSE);
}

const struct vocabulary *rule_store_vocabulary(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, learn_vocabulary);
    return &vocabulary;
}

const struct ruleset *rule_store_compile(const struct document *const *documents, size_t count,
                                         struct rule_fault *fault, GError **error)
{
    return ruleset_compile(documents, count, rule_store_vocabulary(), fault, error);
}

static char *saved_path(const char *name)
{
    g_autofree char *folder = user_config_folder();
    return g_strconcat(folder, "/", name, g_str_has_suffix(name, ending) ? "" : ending, NULL);
}

/* Also reads a pipe. On failure returns NULL with errno, which is EFBIG past the limit. */
static GBytes *read_rules(const char *path)
{
    int fd = os_open(AT_FDCWD, path, O_RDONLY, 0);
    if (fd < 0)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    char buffer[1 << 14];
    ssize_t got;
    while ((got = os_read(fd, buffer, sizeof buffer)) > 0 && text->len + got <= MAX_RULE_FILE_SIZE)
        g_string_append_len(text, buffer, got);
    if (got > 0)
        errno = EFBIG;
    return close_after(fd, got == 0) ? g_string_free_to_bytes(g_steal_pointer(&text)) : NULL;
}

static struct document *document_from(const char *name, GBytes *content)
{
    struct bytes text = { 0 };
    if (content)
        text.data = g_bytes_get_data(content, &text.len);
    return document_new(name, text);
}

static bool is_file(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR);
}

/* In /var/log, `syslog` means the preset or a set to save, and not the log of that name. */
static bool holds_rules(const char *path)
{
    g_autoptr(GBytes) content = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? read_rules(path) : NULL;
    struct document *document = document_from(path, content);
    bool holds = document_has_sections(document);
    document_free(document);
    return holds;
}

struct rule_source *rule_source_new(const char *name)
{
    bool is_path = strchr(name, '/') || g_str_has_suffix(name, ending) || holds_rules(name);
    struct rule_source *source = g_new0(struct rule_source, 1);
    source->name = g_strdup(name);
    source->path = is_path ? g_strdup(name) : saved_path(name);
    source->origin = ORIGIN_NEW;
    return source;
}

void rule_source_free(struct rule_source *source)
{
    if (!source)
        return;
    g_free(source->name);
    g_free(source->path);
    g_bytes_unref(source->on_disk);
    g_free(source);
}

static enum rule_origin origin_on_disk(const struct rule_source *source)
{
    return strcmp(source->name, source->path) == 0 ? ORIGIN_FILE : ORIGIN_SAVED;
}

static void refuse_unknown_name(const char *name, GError **error)
{
    g_autofree char *local = g_strconcat(name, ending, NULL);
    g_autoptr(GPtrArray) sets = rule_store_list((struct bytes){ 0 });
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < sets->len; i++)
        g_ptr_array_add(names, ((struct rule_listing *)sets->pdata[i])->name);
    const char *nearest =
        is_file(local) ? local
                       : nearest_word(bytes_of(name), (const char **)names->pdata, names->len);
    g_autofree char *remedy = nearest ? g_strdup_printf("did you mean %s?", nearest)
                                      : g_strdup("--list-rules shows the sets and presets");
    fail(error, ERROR_USAGE, "%s: no such rule file, saved set or preset; %s", name, remedy);
}

/* NAME.rules may be a saved set, and a bare name a pipe, an empty file or one full of mistakes. */
static void try_other_place(struct rule_source *source)
{
    if (strchr(source->name, '/') || preset_named(source->name))
        return;
    g_autofree char *other =
        origin_on_disk(source) == ORIGIN_FILE ? saved_path(source->name) : g_strdup(source->name);
    if (is_file(other)) {
        g_free(source->path);
        source->path = g_steal_pointer(&other);
    }
}

static struct document *load(struct rule_source *source, bool may_be_new, GError **error)
{
    if (!is_file(source->path))
        try_other_place(source);
    source->on_disk = read_rules(source->path);
    if (source->on_disk) {
        source->origin = origin_on_disk(source);
        return document_from(source->path, source->on_disk);
    }

    /* A configuration folder that cannot be entered must not hide the presets. */
    int cause = errno;
    bool is_missing =
        origin_on_disk(source) == ORIGIN_FILE ? cause == ENOENT : !is_file(source->path);
    errno = cause;
    if (cause == EFBIG) {
        fail(error, ERROR_USAGE, "%s: over %d MB, so not a rule file; a log goes after the options",
             source->path, MAX_RULE_FILE_SIZE >> 20);
    } else if (!is_missing) {
        fail_errno(error, ERROR_USAGE, "cannot read the rules in %s", source->path);
    } else if (preset_named(source->name)) {
        source->origin = ORIGIN_PRESET;
        return preset_open(preset_named(source->name));
    } else if (may_be_new && *source->name) {
        return document_from(source->name, NULL);
    } else {
        refuse_unknown_name(source->name, error);
    }
    return NULL;
}

struct document *rule_store_open(const char *name, bool may_be_new, struct rule_source **source,
                                 GError **error)
{
    struct rule_source *found = rule_source_new(name);
    struct document *document = load(found, may_be_new, error);
    if (document && source)
        *source = found;
    else
        rule_source_free(found);
    return document;
}

/* A file that was deleted counts as unchanged, since saving can destroy nothing. */
static bool check_unchanged(const struct rule_source *source, GError **error)
{
    if (!g_file_test(source->path, G_FILE_TEST_IS_REGULAR))
        return true;
    if (!source->on_disk)
        return fail(error, ERROR_EXISTS, "%s already exists", source->path);
    g_autoptr(GBytes) now = read_rules(source->path);
    return (now && g_bytes_equal(now, source->on_disk)) ||
           fail(error, ERROR_EXISTS, "%s has changed on disk since it was read", source->path);
}

bool rule_source_has_changed(const struct rule_source *source)
{
    return source->on_disk && !check_unchanged(source, NULL);
}

bool rule_store_save(struct rule_source *source, const struct document *document, bool overwrite,
                     GError **error)
{
    if (!overwrite && !check_unchanged(source, error))
        return false;
    g_autofree char *folder = user_config_folder();
    if (origin_on_disk(source) == ORIGIN_SAVED && g_mkdir_with_parents(folder, 0700) < 0)
        return fail_errno(error, ERROR_FAILED, "cannot make the folder %s", folder);
    g_autoptr(GString) text = document_text(document);
    if (!safe_save(source->path, bytes_in(text), error))
        return false;
    g_bytes_unref(source->on_disk);
    source->on_disk = g_bytes_new(text->str, text->len);
    source->origin = origin_on_disk(source);
    return true;
}

static void listing_free(void *data)
{
    struct rule_listing *listing = data;
    g_free(listing->name);
    g_free(listing->description);
    g_free(listing);
}

struct rule_listing *rule_listing_new(char *name, struct document *document,
                                      enum rule_origin origin)
{
    struct rule_listing *listing = g_new(struct rule_listing, 1);
    *listing = (struct rule_listing){ name, document_description(document), origin, false };
    document_free(document);
    return listing;
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(struct rule_listing *const *)a)->name,
                  (*(struct rule_listing *const *)b)->name);
}

static void list_saved_sets(GPtrArray *list)
{
    g_autofree char *folder = user_config_folder();
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *file; files && (file = g_dir_read_name(files));) {
        g_autofree char *path = saved_path(file);
        if (!g_str_has_suffix(file, ending) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        g_autoptr(GBytes) content = read_rules(path);
        g_ptr_array_add(list, rule_listing_new(g_strndup(file, strlen(file) - strlen(ending)),
                                               document_from(path, content), ORIGIN_SAVED));
    }
    g_ptr_array_sort(list, by_name);
}

GPtrArray *rule_store_list(struct bytes sample)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(listing_free);
    list_saved_sets(list);
    for (const struct preset *preset = presets; preset->name; preset++) {
        g_autofree char *hiding = saved_path(preset->name);
        if (is_file(hiding))
            continue;
        struct rule_listing *listing =
            rule_listing_new(g_strdup(preset->name), preset_open(preset), ORIGIN_PRESET);
        listing->fits = sample.len && preset_fits(preset, sample, rule_store_vocabulary());
        g_ptr_array_add(list, listing);
    }
    return list;
}
