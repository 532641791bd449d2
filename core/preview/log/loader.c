#include "core/preview/log/loader.h"

#include "core/base/descriptor.h"
#include "core/input/decoders/stream.h"
#include "core/input/listing/listing.h"
#include "core/preview/log/inheritance.h"
#include "core/preview/log/loaded_input.h"

enum {
    LIVE_PAUSE_MILLISECONDS = 40,
    QUIET_PAUSE_MILLISECONDS = 250,
    LISTING_MICROSECONDS = 250000,
    LINE_COUNTING_BYTES = 32 << 20, /* between two looks at the files */
    FIRST_SCREEN_BYTES = 64 << 10,
};

struct request {
    struct log_sources *sources;
    struct log *previous;
    struct job job;
};

struct loader {
    struct task_run *task_run;
    struct log_sources *sources;
    struct job job;
    GPtrArray *loaded_inputs;
    GHashTable
        *identities; /* every file seen so far: its loaded input, or NULL if it was skipped */
    const struct ruleset *chosen_by; /* borrowed from the request */
    struct content_cache *contents;
    int64_t listed_at;
    bool has_looked; /* every input has been examined once */
    uint64_t epoch;
    log_position numbered;
    bool changed;
    struct log *last;
};

static void sources_clear(void *object)
{
    struct log_sources *sources = object;
    g_ptr_array_unref(sources->inputs);
    g_ptr_array_unref(sources->pipes);
    g_strfreev(sources->arguments);
    g_free(sources->output_folder);
    ruleset_unref(sources->chosen_by);
    g_clear_pointer(&sources->left_out, g_ptr_array_unref);
}

/* The other reasons are the user's own choice, or lose no text. */
static void keep_surprises(const GPtrArray *left_out, GPtrArray *kept)
{
    for (size_t i = 0; left_out && i < left_out->len; i++) {
        const struct left_out *entry = left_out->pdata[i];
        if (entry->reason == LEFT_OUT_NO_TEXT || entry->reason == LEFT_OUT_LINK)
            left_out_add(kept, entry->path, entry->reason);
    }
}

struct log_sources *log_sources_new(const struct job *job, const char *const *arguments,
                                    GError **error)
{
    struct log_sources *sources = shared_new(sizeof *sources, sources_clear);
    sources->inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    sources->pipes = g_ptr_array_new_with_free_func(shared_unref);
    sources->arguments = g_strdupv((char **)arguments);
    sources->output_folder = g_strdup(job->output.folder);
    sources->chosen_by = ruleset_ref(job->rules);
    sources->left_out = left_out_list_new();
    keep_surprises(job->left_out, sources->left_out);
    for (size_t i = 0; i < job->inputs->len; i++) {
        const struct input *input = job->inputs->pdata[i];
        struct pipe_copy *pipe = NULL;
        if (!input->is_regular && !input->unreadable && !(pipe = pipe_copy_new(input, error))) {
            shared_unref(sources);
            return NULL;
        }
        g_ptr_array_add(sources->inputs, pipe ? pipe_copy_as_input(pipe) : input_copy(input));
        g_ptr_array_add(sources->pipes, pipe);
    }
    return sources;
}

struct log *log_sources_unread(const struct log_sources *sources)
{
    struct log *log = log_new(0);
    log->loading = true;
    for (size_t i = 0; i < sources->inputs->len; i++) {
        const struct input *input = sources->inputs->pdata[i];
        const struct pipe_copy *pipe = sources->pipes->pdata[i];
        g_ptr_array_add(log->files, part_new(input, input->fd < 0 ? -1 : input_open(input, NULL)));
        log->pipe_open |= pipe && pipe->is_open;
    }
    return log;
}

static void request_clear(void *object)
{
    struct request *request = object;
    shared_unref(request->sources);
    shared_unref(request->previous);
    ruleset_unref(request->job.rules);
}

void *loader_request(struct log_sources *sources, struct log *previous, const struct job *job)
{
    struct request *request = shared_new(sizeof *request, request_clear);
    *request = (struct request){ shared_ref(sources), shared_ref(previous), *job };
    ruleset_ref(job->rules);
    return request;
}

bool loader_reads_alike(const struct job *job, const struct ruleset *rules)
{
    g_autofree char *before = record_settings_key(job->rules), *after = record_settings_key(rules);
    struct job changed = *job;
    changed.rules = rules;
    return g_strcmp0(job->rules->encoding, rules->encoding) == 0 &&
           input_choice_same_encodings(&job->rules->choice, &rules->choice) &&
           input_choice_same_files(&job->rules->choice, &rules->choice) &&
           stream_options_for(job).needs_utf8 == stream_options_for(&changed).needs_utf8 &&
           job->rules->unwrap == rules->unwrap &&
           (!spool_forms_records(job) || g_str_equal(before, after));
}

static void start_epoch(struct loader *loader)
{
    static _Atomic uint64_t epochs;
    loader->epoch = ++epochs;
    loader->changed = true;
}

static void publish(struct loader *loader)
{
    struct log *log = log_new(loader->loaded_inputs->len);
    uint64_t total = 0, consumed = 0;
    for (size_t i = 0; i < loader->loaded_inputs->len; i++) {
        const struct loaded_input *loaded_input = loader->loaded_inputs->pdata[i];
        loaded_input_add_to(loaded_input, log);
        total += loaded_input->size;
        consumed += loaded_input->stage == STAGE_IN_PLACE ? loaded_input->size
                                                          : loaded_input->text.consumed;
    }
    log->loading |= !loader->has_looked;
    log->loaded = log->loading && consumed < total ? (double)consumed / (double)total : 1;
    log->epoch = loader->epoch;
    log->chosen_by = ruleset_ref(loader->chosen_by);
    log->numbered = loader->numbered;
    shared_unref(loader->last);
    loader->last = log;
    loader->changed = false;
    task_run_publish(loader->task_run, shared_ref(log));
}

/* Publishes at intervals during long work, and at once when the first screenful is ready. */
static void publish_if_due(struct loader *loader, uint64_t bytes_at_hand)
{
    loader->changed = true;
    if (task_run_is_due(loader->task_run) || (!loader->last && bytes_at_hand >= FIRST_SCREEN_BYTES))
        publish(loader);
}

/* The caller frees it. */
static char *identity_of(const struct input *input)
{
    return g_strdup_printf("%ju:%ju", (uintmax_t)input->device, (uintmax_t)input->inode);
}

static void add_loaded_input(struct loader *loader, struct loaded_input *loaded_input,
                             struct loaded_input *earlier)
{
    loaded_input->index = loader->loaded_inputs->len;
    g_ptr_array_add(loader->loaded_inputs, loaded_input);
    g_hash_table_insert(loader->identities, identity_of(loaded_input->file->input), loaded_input);
    if (loaded_input_continue(loaded_input, earlier, &loader->job) == LOADED_INPUT_REWRITTEN)
        start_epoch(loader);
}

/* The generation before a new file: the one that the listing puts before it, or else the last
 * loaded input that had its name. NULL if there is none. */
static struct loaded_input *find_earlier(const struct loader *loader, const GPtrArray *inputs,
                                         size_t index)
{
    const struct input *input = inputs->pdata[index];
    g_autofree char *listed =
        index > 0 && input->continues_family ? identity_of(inputs->pdata[index - 1]) : NULL;
    struct loaded_input *earlier = listed ? g_hash_table_lookup(loader->identities, listed) : NULL;
    for (size_t i = 0; i < loader->loaded_inputs->len && !earlier; i++) {
        struct loaded_input *loaded_input = loader->loaded_inputs->pdata[i];
        if (!loaded_input->has_successor &&
            g_str_equal(loaded_input->file->input->name, input->name))
            earlier = loaded_input;
    }
    return earlier && !earlier->has_successor ? earlier : NULL;
}

static struct job listing_job(const struct loader *loader)
{
    return (struct job){ .rules = loader->job.rules,
                         .output.folder = loader->sources->output_folder,
                         .progress = task_run_progress(loader->task_run) };
}

/* Lists the inputs again. Skips a new compressed file: it is a rotated generation, whose text the
 * log has already. */
static void add_new_files(struct loader *loader)
{
    if (!loader->sources->arguments ||
        g_get_monotonic_time() - loader->listed_at < LISTING_MICROSECONDS)
        return;
    struct job job = listing_job(loader);
    GPtrArray *inputs = inputs_list_again(&job, (const char *const *)loader->sources->arguments,
                                          loader->contents, NULL);
    loader->listed_at = g_get_monotonic_time();
    for (size_t i = 0; inputs && i < inputs->len; i++) {
        const struct input *input = inputs->pdata[i];
        g_autofree char *identity = identity_of(input);
        if (!input->is_regular || input->size == 0 ||
            g_hash_table_contains(loader->identities, identity))
            continue;
        struct loaded_input *loaded_input = loaded_input_new(loader->task_run, input, NULL);
        if (loaded_input_is_packed(loaded_input)) {
            loaded_input_free(loaded_input);
            g_hash_table_insert(loader->identities, g_steal_pointer(&identity), NULL);
            continue;
        }
        add_loaded_input(loader, loaded_input, find_earlier(loader, inputs, i));
        loader->changed = true;
    }
    g_clear_pointer(&inputs, g_ptr_array_unref);
}

static void watch_loaded_inputs(struct loader *loader, bool following)
{
    for (size_t i = 0; i < loader->loaded_inputs->len && !task_run_is_cancelled(loader->task_run);
         i++) {
        struct loaded_input *loaded_input = loader->loaded_inputs->pdata[i];
        enum loaded_input_change change = loaded_input_watch(loaded_input, following);
        loader->changed |= change != LOADED_INPUT_SAME;
        if (loaded_input_judge(loaded_input, &loader->job) == LOADED_INPUT_REWRITTEN ||
            change == LOADED_INPUT_REWRITTEN)
            start_epoch(loader);
        if (loader->job.merge || loaded_input->stage != STAGE_UNSEEN)
            continue;
        loaded_input_classify(loaded_input, &loader->job);
        if (loaded_input->stage != STAGE_UNSEEN)
            publish_if_due(loader, 0);
    }
    loader->has_looked = true;
}

static void copy_loaded_input(struct loader *loader, struct loaded_input *loaded_input)
{
    while (!task_run_is_cancelled(loader->task_run) &&
           loaded_input_copy(loaded_input, &loader->job))
        publish_if_due(loader, loaded_input->text.size);
}

/* Counts some more lines. Returns false when all are counted. */
static bool count_lines(struct loader *loader)
{
    log_position numbered = LOG_END;
    for (size_t i = 0; numbered == LOG_END && i < loader->last->count; i++) {
        const struct extent *extent = &loader->last->extents[i];
        uint64_t reached = part_count_lines(extent->part, extent->input.size, LINE_COUNTING_BYTES);
        if (reached < extent->input.size)
            numbered = position_in(i, reached);
    }
    bool moved = numbered != loader->numbered;
    loader->numbered = numbered;
    if (moved && (numbered == LOG_END || task_run_is_due(loader->task_run)))
        publish(loader);
    return numbered != LOG_END;
}

/* Sleeps longer the more files there are, so that polling thousands stays cheap. False if
 * cancelled. */
static bool pause_polling(struct loader *loader, bool is_live)
{
    int pause = is_live ? LIVE_PAUSE_MILLISECONDS : QUIET_PAUSE_MILLISECONDS;
    return task_run_pause(loader->task_run, pause + (int)(loader->loaded_inputs->len / 10));
}

static void keep_up(struct loader *loader)
{
    for (bool goes_on = true; goes_on;) {
        bool following = loader->sources->following;
        watch_loaded_inputs(loader, following);
        for (size_t i = 0; i < loader->loaded_inputs->len; i++)
            copy_loaded_input(loader, loader->loaded_inputs->pdata[i]);
        if (following)
            add_new_files(loader);
        if (loader->changed)
            publish(loader);
        goes_on = count_lines(loader) ? !task_run_is_cancelled(loader->task_run)
                                      : pause_polling(loader, following || loader->last->pipe_open);
    }
}

/* Waits for every pipe to end, because merging needs whole inputs. The first loaded input holds the
 * merged part. */
static void merge(struct loader *loader)
{
    do {
        watch_loaded_inputs(loader, false);
        loader->has_looked = false;
        if (loader->changed)
            publish(loader);
    } while (loader->last->pipe_open && pause_polling(loader, true));

    loader->job.inputs = log_inputs(loader->last);
    for (guint i = loader->loaded_inputs->len; i-- > 0;)
        if (((struct loaded_input *)loader->loaded_inputs->pdata[i])->refusal)
            g_ptr_array_remove_index(loader->job.inputs, i);
    loader->has_looked = true;
    struct loaded_input *first = loader->loaded_inputs->pdata[0];
    first->stage = loader->job.inputs->len ? STAGE_QUEUED : STAGE_COPIED;
    copy_loaded_input(loader, first);
    publish(loader);
    while (count_lines(loader) || pause_polling(loader, false)) {
        if (task_run_is_cancelled(loader->task_run))
            break;
    }
    g_clear_pointer(&first->spool, spool_free);
    g_ptr_array_unref(loader->job.inputs);
}

/* pipes, which may be NULL, is as in struct log_sources. */
static void open_listed(struct loader *loader, const GPtrArray *inputs, const GPtrArray *pipes)
{
    for (size_t i = 0; i < inputs->len; i++) {
        bool continues = i > 0 && has_successor(inputs, i - 1);
        add_loaded_input(
            loader,
            loaded_input_new(loader->task_run, inputs->pdata[i], pipes ? pipes->pdata[i] : NULL),
            continues ? loader->loaded_inputs->pdata[i - 1] : NULL);
    }
}

static void tell_left_out(struct loader *loader, const GPtrArray *left_out)
{
    g_autoptr(GPtrArray) kept = left_out_list_new();
    keep_surprises(left_out, kept);
    struct report *report = report_new();
    report_left_out(report, kept);
    for (guint i = 0; i < report->notes->len; i++)
        task_run_post(loader->task_run, "%s", g_array_index(report->notes, struct note, i).text);
    report_free(report);
}

/* A pipe cannot be listed a second time. */
static bool can_list_again(char **arguments)
{
    bool can = arguments && *arguments;
    for (; can && *arguments; arguments++)
        can = !g_str_equal(*arguments, "-") && (g_file_test(*arguments, G_FILE_TEST_IS_DIR) ||
                                                g_file_test(*arguments, G_FILE_TEST_IS_REGULAR));
    return can;
}

/* Opens the files that the new `include` and `exclude` choose. False if it cannot. */
static bool open_chosen(struct loader *loader)
{
    if (!can_list_again(loader->sources->arguments)) {
        task_run_post(loader->task_run, "the inputs cannot be listed again, so `include` and "
                                        "`exclude` stay as they were until the next start");
        return false;
    }
    struct job job = listing_job(loader);
    g_autoptr(GPtrArray) left_out = job.left_out = left_out_list_new();
    GError *error = NULL;
    g_autoptr(GPtrArray) inputs =
        inputs_list_for(&job, (const char *const *)loader->sources->arguments, RUN_BATCH, &error);
    if (!inputs) {
        task_run_post_error(loader->task_run, &error);
        return false;
    }
    loader->chosen_by = job.rules;
    tell_left_out(loader, left_out);
    open_listed(loader, inputs, NULL);
    return true;
}

static void open_again(struct loader *loader, const struct log *log)
{
    const GPtrArray *pipes = loader->sources->pipes;
    for (size_t i = 0; i < log->count; i++) {
        const struct input *input = ((const struct part *)log->files->pdata[i])->input;
        const struct extent *earlier = log->extents[i].earlier;
        struct loaded_input *loaded_input =
            loaded_input_new(loader->task_run, input, i < pipes->len ? pipes->pdata[i] : NULL);
        loaded_input->is_gone =
            loaded_input->is_gone && !(input->fd >= 0 && is_still_at(input->fd, input->name));
        add_loaded_input(loader, loaded_input,
                         earlier ? loader->loaded_inputs->pdata[earlier - log->extents] : NULL);
    }
}

static void open_inputs(struct loader *loader, const struct log *previous)
{
    const struct log_sources *sources = loader->sources;
    loader->chosen_by = previous ? previous->chosen_by : sources->chosen_by;
    if (!input_choice_same_files(&loader->chosen_by->choice, &loader->job.rules->choice) &&
        open_chosen(loader))
        return;
    if (previous) {
        open_again(loader, previous);
    } else {
        tell_left_out(loader, sources->left_out);
        open_listed(loader, sources->inputs, sources->pipes);
    }
}

void loader_work(struct task_run *task_run, void *request)
{
    const struct request *asked = request;
    struct loader loader = {
        .task_run = task_run,
        .sources = asked->sources,
        .job = asked->job,
        .contents = content_cache_new(),
        .loaded_inputs = g_ptr_array_new_with_free_func((GDestroyNotify)loaded_input_free),
        .identities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    start_epoch(&loader);
    open_inputs(&loader, asked->previous);
    (loader.job.merge && loader.loaded_inputs->len ? merge : keep_up)(&loader);
    content_cache_free(loader.contents);
    shared_unref(loader.last);
    g_hash_table_unref(loader.identities);
    g_ptr_array_unref(loader.loaded_inputs);
}
