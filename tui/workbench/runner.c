#include "tui/workbench/runner.h"

#include "core/engine/engine.h"
#include "rules/base/error.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct runner {
    struct job job;
    struct progress progress;
    struct follow_options live; /* control is NULL in a split */
    struct export export;       /* writer is NULL unless it writes a view */
    GPtrArray *rotated_inputs;  /* borrowed from job.inputs */
    pthread_t thread;
    int wake;
    int64_t started;

    atomic_bool has_ended;
    struct report *report;
    GError *error;

    pthread_mutex_t lock; /* guards the rest */
    const struct ruleset *next_rules;
    GPtrArray *notes;
    GHashTable *taken; /* uint64_t *, by rule name: the records that a live run has given each */
};

static struct runner *runner_new(const struct job *job)
{
    struct runner *runner = g_new0(struct runner, 1);
    runner->job = *job;
    runner->job.rules = ruleset_ref(job->rules);
    runner->job.inputs = g_ptr_array_ref(job->inputs);
    runner->job.progress = &runner->progress;
    runner->rotated_inputs = g_ptr_array_new();
    runner->wake = -1;
    runner->started = g_get_monotonic_time();
    runner->next_rules = ruleset_ref(job->rules);
    runner->notes = g_ptr_array_new_with_free_func(g_free);
    runner->taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    pthread_mutex_init(&runner->lock, NULL);
    return runner;
}

static void runner_free(struct runner *runner)
{
    if (runner->wake >= 0)
        close(runner->wake);
    follow_control_free(runner->live.control);
    filter_clear(&runner->export.filter);
    ruleset_unref(runner->export.writer);
    g_free(runner->export.text);
    ruleset_unref(runner->job.rules);
    ruleset_unref(runner->next_rules);
    g_ptr_array_unref(runner->job.inputs);
    g_ptr_array_unref(runner->rotated_inputs);
    g_ptr_array_unref(runner->notes);
    g_hash_table_unref(runner->taken);
    pthread_mutex_destroy(&runner->lock);
    g_free(runner);
}

static void *work(void *data)
{
    struct runner *runner = data;
    if (runner_is_live(runner))
        runner->report = follow_run(&runner->job, &runner->live, &runner->error);
    else if (runner->export.writer)
        runner->report = export_run(&runner->job, &runner->export, &runner->error);
    else
        runner->report = engine_split(&runner->job, &runner->error);
    runner->has_ended = true;
    eventfd_write(runner->wake, 1);
    return NULL;
}

static struct runner *start(struct runner *runner, GError **error)
{
    runner->wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (runner->wake >= 0 && (errno = pthread_create(&runner->thread, NULL, work, runner)) == 0)
        return runner;
    fail_errno(error, ERROR_FAILED, "cannot start the run");
    runner_free(runner);
    return NULL;
}

struct runner *runner_split(const struct job *job, GError **error)
{
    return start(runner_new(job), error);
}

struct runner *runner_export(const struct job *job, struct export export, GError **error)
{
    struct runner *runner = runner_new(job);
    runner->export = export;
    return start(runner, error);
}

static const struct ruleset *give_next_rules(void *data, GError **error G_GNUC_UNUSED)
{
    struct runner *runner = data;
    pthread_mutex_lock(&runner->lock);
    const struct ruleset *rules = ruleset_ref(runner->next_rules);
    pthread_mutex_unlock(&runner->lock);
    return rules;
}

static void keep_note(void *data, enum note_kind kind, const char *text)
{
    struct runner *runner = data;
    if (kind == NOTE_HINT)
        return;
    pthread_mutex_lock(&runner->lock);
    g_ptr_array_add(runner->notes, g_strdup(text));
    pthread_mutex_unlock(&runner->lock);
    eventfd_write(runner->wake, 1);
}

static void keep_counts(void *data, const struct report *report)
{
    struct runner *runner = data;
    pthread_mutex_lock(&runner->lock);
    for (guint i = 0; i < report->rules->len; i++) {
        const struct rule_report *rule = &g_array_index(report->rules, struct rule_report, i);
        g_hash_table_insert(runner->taken, g_strdup(rule->name),
                            g_memdup2(&rule->records, sizeof rule->records));
    }
    pthread_mutex_unlock(&runner->lock);
}

struct runner *runner_follow(const struct job *job, const struct follow_options *options,
                             GError **error)
{
    struct runner *runner = runner_new(job);
    runner->live = *options;
    runner->live.follows = true;
    runner->live.control = follow_control_new(error);
    runner->live.reload = give_next_rules;
    runner->live.notify = keep_note;
    runner->live.count = keep_counts;
    runner->live.context = runner;
    runner->live.rotated_inputs = runner->rotated_inputs;
    for (guint i = 0; i < job->inputs->len; i++) {
        struct input *input = job->inputs->pdata[i];
        if (input->fd >= 0 && input != options->standard_input)
            g_ptr_array_add(runner->rotated_inputs, input);
    }
    if (runner->live.control && follow_check(&runner->job, &runner->live, error))
        return start(runner, error);
    runner_free(runner);
    return NULL;
}

int runner_descriptor(const struct runner *runner)
{
    return runner->wake;
}

bool runner_has_ended(struct runner *runner)
{
    eventfd_t wakes;
    eventfd_read(runner->wake, &wakes);
    return runner->has_ended;
}

bool runner_is_live(const struct runner *runner)
{
    return runner->live.control;
}

const struct progress *runner_progress(const struct runner *runner)
{
    return &runner->progress;
}

double runner_seconds(const struct runner *runner)
{
    return (double)(g_get_monotonic_time() - runner->started) / G_USEC_PER_SEC;
}

char *runner_take_note(struct runner *runner)
{
    pthread_mutex_lock(&runner->lock);
    char *note = runner->notes->len ? g_ptr_array_steal_index(runner->notes, 0) : NULL;
    pthread_mutex_unlock(&runner->lock);
    return note;
}

bool runner_rule_count(struct runner *runner, const char *name, uint64_t *records)
{
    pthread_mutex_lock(&runner->lock);
    bool has_new_rules = runner->next_rules != runner->job.rules;
    const uint64_t *taken = g_hash_table_lookup(runner->taken, name);
    if (has_new_rules)
        *records = taken ? *taken : 0;
    pthread_mutex_unlock(&runner->lock);
    return has_new_rules;
}

void runner_set_rules(struct runner *runner, const struct ruleset *rules)
{
    pthread_mutex_lock(&runner->lock);
    ruleset_unref(runner->next_rules);
    runner->next_rules = ruleset_ref(rules);
    pthread_mutex_unlock(&runner->lock);
    follow_request_reload(runner->live.control);
}

void runner_stop(struct runner *runner)
{
    if (runner_is_live(runner))
        follow_request_stop(runner->live.control);
    else
        runner->progress.cancel = true;
}

struct report *runner_finish(struct runner *runner, GError **error)
{
    pthread_join(runner->thread, NULL);
    struct report *report = runner->report;
    if (runner->error)
        g_propagate_error(error, runner->error);
    runner_free(runner);
    return report;
}
