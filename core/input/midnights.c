#include "core/input/midnights.h"

#include "core/base/os.h"
#include "core/input/cutter.h"
#include "core/input/records/framer.h"
#include "rules/base/error.h"

struct day_start {
    uint64_t offset;
    int64_t midnight;
};

/* Each stretch that is read counts its days on from the one before, and is then moved to where
 * the last change puts its end. */
struct day_table {
    GArray *days;    /* struct day_start, by rising offset */
    guint settled;   /* the days after so many belong to the stretch being read */
    uint64_t resume; /* the start of the last line read, which may have been unfinished */
    uint64_t size;   /* of the input, when it was last read to its end */
    bool has_turned; /* some midnight has been passed */
    struct {
        uint64_t offset;
        int64_t midnight;
        int32_t seconds;
    } last; /* line with a time of day, once there are days */
};

struct midnight_cache {
    pthread_mutex_t lock;
    GHashTable *tables; /* by the settings that decide what a line's time is */
};

struct midnights {
    atomic_uint references;
    const struct job *job;
    const struct input *input;
    struct report *report;
    int growing_fd;
    uint64_t from;
    struct midnight_cache *cache, *own_cache;
    struct day_table *table; /* once needed; under the cache's lock, like the rest */
    struct time_reader *reader;
    struct layout_matcher *layouts; /* NULL if the rule set has none of its own */
    bool has_failed;
};

static void table_free(void *element)
{
    struct day_table *table = element;
    g_array_unref(table->days);
    g_free(table);
}

struct midnight_cache *midnight_cache_new(void)
{
    struct midnight_cache *cache = g_new(struct midnight_cache, 1);
    *cache = (struct midnight_cache){
        PTHREAD_MUTEX_INITIALIZER,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, table_free),
    };
    return cache;
}

void midnight_cache_free(struct midnight_cache *cache)
{
    if (!cache)
        return;
    g_hash_table_unref(cache->tables);
    g_free(cache);
}

struct midnights *midnights_new(const struct job *job, const struct input *input, int growing_fd,
                                uint64_t from, struct midnight_cache *cache, struct report *report)
{
    struct midnights *midnights = g_new(struct midnights, 1);
    *midnights = (struct midnights){
        .references = 1,
        .job = job,
        .input = input,
        .report = report,
        .growing_fd = growing_fd < 0 ? -1 : fcntl(growing_fd, F_DUPFD_CLOEXEC, 0),
        .from = from,
        .own_cache = cache ? NULL : midnight_cache_new(),
    };
    midnights->cache = cache ? cache : midnights->own_cache;
    return midnights;
}

struct midnights *midnights_ref(struct midnights *midnights)
{
    if (midnights)
        midnights->references++;
    return midnights;
}

static void forget_job(struct midnights *midnights)
{
    midnights->table = NULL;
    g_clear_pointer(&midnights->reader, time_reader_free);
    g_clear_pointer(&midnights->layouts, layout_matcher_free);
}

void midnights_unref(struct midnights *midnights)
{
    if (!midnights || --midnights->references)
        return;
    if (midnights->growing_fd >= 0)
        os_close(midnights->growing_fd);
    forget_job(midnights);
    midnight_cache_free(midnights->own_cache);
    g_free(midnights);
}

void midnights_change_job(struct midnights *midnights, const struct job *job)
{
    if (!midnights)
        return;
    midnights->job = job;
    forget_job(midnights);
}

static void prepare(struct midnights *midnights)
{
    if (midnights->table)
        return;
    const struct ruleset *rules = midnights->job->rules;
    midnights->reader = time_reader_new(&rules->time);
    midnights->layouts = rules->layouts.count ? layout_matcher_new(&rules->layouts) : NULL;
    g_autofree char *time_key = time_settings_key(&rules->time),
                    *layouts_key = layout_list_key(&rules->layouts);
    g_autofree char *key = g_strjoin("\n", time_key, layouts_key, NULL);
    if ((midnights->table = g_hash_table_lookup(midnights->cache->tables, key)))
        return;
    midnights->table = g_new(struct day_table, 1);
    *midnights->table =
        (struct day_table){ .days = g_array_new(FALSE, FALSE, sizeof(struct day_start)),
                            .resume = midnights->from };
    g_hash_table_insert(midnights->cache->tables, g_steal_pointer(&key), midnights->table);
}

static void add_time(struct day_table *table, uint64_t offset, int32_t seconds)
{
    GArray *days = table->days;
    if (days->len && offset <= table->last.offset)
        return;
    int64_t step = days->len ? midnight_step(table->last.seconds, seconds) : 0;
    table->last.offset = offset;
    table->last.midnight += step;
    table->last.seconds = seconds;
    table->has_turned |= step > 0;
    if (step || days->len == table->settled)
        g_array_append_vals(days, &(struct day_start){ offset, table->last.midnight }, 1);
}

static bool find_time_of_day(struct midnights *midnights, struct bytes line, int32_t *seconds)
{
    struct stamp stamp;
    if (midnights->layouts ? !layout_find_stamp(midnights->layouts, midnights->reader, line, &stamp)
                           : !time_reader_may_lack_date(midnights->reader, line) ||
                                 !time_reader_find_stamp(midnights->reader, line, &stamp))
        return false;
    *seconds = (int32_t)stamp.seconds;
    return stamp.date == DATE_NONE;
}

static void add_block(struct midnights *midnights, const struct block *block)
{
    struct day_table *table = midnights->table;
    g_autoptr(GString) scratch = g_string_new(NULL);
    struct bytes text = block->text;
    bool may_hide = memchr(text.data, '\033', text.len) || has_hidden_text(text);
    for (size_t at = 0, len; at < text.len; at += len) {
        len = MIN(bytes_first_line(bytes_slice(text, at, text.len)).len + 1, text.len - at);
        struct bytes line = without_leading_nuls(bytes_slice(text, at, at + len));
        table->resume = at ? block->offset + at : block->offset - block->padding;
        int32_t seconds;
        if (find_time_of_day(midnights,
                             may_hide ? visible_text(line, scratch) : without_line_end(line),
                             &seconds))
            add_time(table, table->resume, seconds);
    }
}

/* Returns false if the stretch ends later than the last change allows. */
static bool settle(struct midnights *midnights, int64_t changed)
{
    struct day_table *table = midnights->table;
    struct day_start *days = (struct day_start *)table->days->data;
    guint first = table->settled;
    if (first == table->days->len)
        return true;
    int64_t shift = time_reader_day_by_change(midnights->reader, table->last.seconds, changed) -
                    table->last.midnight;
    bool fits = !first || shift >= 0;
    for (guint i = first; fits && i < table->days->len; i++)
        days[i].midnight += shift;
    table->last.midnight += fits ? shift : 0;
    if (first && days[first].midnight == days[first - 1].midnight)
        g_array_remove_index(table->days, first);
    table->settled = table->days->len;
    return fits;
}

void midnights_attach(struct midnights *midnights, struct block *block)
{
    block->midnights = midnights_ref(midnights);
    if (!midnights || midnights->input->is_regular)
        return;
    pthread_mutex_lock(&midnights->cache->lock);
    prepare(midnights);
    add_block(midnights, block);
    if (!settle(midnights, g_get_real_time() / G_USEC_PER_SEC) && midnights->table->has_turned)
        report_note(midnights->report, NOTE_PROBLEM,
                    "%s: has only times of day and passes midnight, and a pipe cannot be read "
                    "ahead, so its dates are too late; name the file itself, or set timezone if "
                    "its clock is ahead",
                    midnights->input->name);
    pthread_mutex_unlock(&midnights->cache->lock);
}

/* Damage ends the text here as it does for the feed, which reports it. */
static bool read_ahead(struct midnights *midnights, GError **error)
{
    struct input input = *midnights->input;
    input.fd = midnights->growing_fd >= 0 ? midnights->growing_fd : input.fd;
    int fd = input_open(&input, error);
    if (fd < 0)
        return false;
    struct stat status;
    if (midnights->growing_fd >= 0 && fstat(fd, &status) == 0) {
        input.size = status.st_size;
        input.changed = status.st_mtime;
    }

    /* The job's own progress would count these bytes twice. */
    struct job unwatched = *midnights->job;
    unwatched.progress = NULL;
    struct cutter_options options = { .from.offset = midnights->table->resume, .lines_only = true };
    struct cutter *cutter = cutter_new(&unwatched, &input, fd, &options, NULL);
    struct block block;
    block_init(&block);
    bool goes_on;
    for (; (goes_on = job_goes_on(midnights->job, NULL)) &&
           cutter_next(cutter, &block, NULL) == READ_BLOCK;
         block_reset(&block))
        add_block(midnights, &block);
    block_destroy(&block);
    cutter_free(cutter);
    if (goes_on) {
        settle(midnights, input.changed);
        midnights->table->size = input.size;
    }
    return goes_on;
}

bool midnights_are_counted(const struct job *job, const struct input *input)
{
    int fd = job_needs_time(job) ? input_open(input, NULL) : -1;
    if (fd < 0)
        return false;
    struct job unwatched = *job;
    unwatched.progress = NULL;
    struct midnights sample = { .job = job, .cache = midnight_cache_new() };
    struct cutter *cutter =
        cutter_new(&unwatched, input, fd, &(struct cutter_options){ .lines_only = true }, NULL);
    struct block block;
    block_init(&block);
    prepare(&sample);
    if (cutter_next(cutter, &block, NULL) == READ_BLOCK)
        add_block(&sample, &block);
    bool found = sample.table->days->len > 0;
    block_destroy(&block);
    cutter_free(cutter);
    forget_job(&sample);
    midnight_cache_free(sample.cache);
    return found;
}

static bool must_read_ahead(const struct midnights *midnights, uint64_t offset)
{
    const struct day_table *table = midnights->table;
    if (!midnights->input->is_regular)
        return false;
    if (table->settled < table->days->len) /* reading was cancelled */
        return true;
    return offset >= table->resume &&
           (midnights->growing_fd >= 0 || table->size < midnights->input->size);
}

static bool look_up(const struct day_table *table, uint64_t offset, struct day_span *span)
{
    const struct day_start *days = (const struct day_start *)table->days->data;
    if (!table->settled)
        return false;
    guint low = 0, high = table->settled;
    while (high - low > 1) {
        guint middle = low + (high - low) / 2;
        *(days[middle].offset <= offset ? &low : &high) = middle;
    }
    *span = (struct day_span){ days[low].offset,
                               high < table->settled ? days[high].offset : table->resume,
                               days[low].midnight };
    return true;
}

bool midnights_find_day(struct midnights *midnights, uint64_t offset, struct day_span *span)
{
    g_autoptr(GError) error = NULL;
    pthread_mutex_lock(&midnights->cache->lock);
    prepare(midnights);
    bool found = !midnights->has_failed &&
                 (!must_read_ahead(midnights, offset) || read_ahead(midnights, &error)) &&
                 look_up(midnights->table, offset, span);
    midnights->has_failed |= error != NULL;
    pthread_mutex_unlock(&midnights->cache->lock);
    if (error)
        report_note(midnights->report, NOTE_PROBLEM,
                    "%s; it has only times of day, whose dates may be wrong without a second "
                    "reading",
                    error->message);
    return found;
}
