#include "tui/workbench/workbench.h"

#include "core/output/print.h"
#include "rules/base/error.h"
#include "tui/base/message.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/draw/draw.h"
#include "tui/workbench/opening.h"

/* How long a frame is held back for results that are about to come. Drawn at once, it would show
 * bare lines and zero counts for an instant. */
enum { GRACE_MS = 20, MAX_LOG_COUNTED_IN_GRACE = 4 << 20 };

static bool is_half_done(const struct workbench *workbench)
{
    const struct counts *counts = workbench_counts(workbench);
    bool is_small = preview_status(workbench->preview).size <= MAX_LOG_COUNTED_IN_GRACE;
    return preview_is_busy(workbench->preview, CHANGED_WINDOW | CHANGED_SEEK | CHANGED_DETAIL) ||
           (is_small && !counts->complete && counts->records == 0);
}

static void show(const struct workbench *workbench)
{
    struct frame frame = draw_frame(workbench);
    terminal_show(&frame);
    g_ptr_array_unref(frame.rows);
}

static int run_on_terminal(void *terminal, char **words)
{
    return terminal_run(terminal, words);
}

static void take_keys(struct terminal *terminal, struct workbench *workbench)
{
    struct event event;
    while (!workbench->wants_quit && terminal_read(terminal, &event)) {
        workbench_press(workbench, event);
        if (workbench->wants_suspend)
            terminal_suspend(terminal);
        if (workbench->wants_editor)
            edit_rules_with(workbench, run_on_terminal, terminal);
        if (workbench->wants_repaint)
            terminal_forget_screen();
        workbench->wants_suspend = workbench->wants_repaint = workbench->wants_editor = false;
    }
}

/* Returns the signal that ended it, or 0 if the user quit. */
static int event_loop(struct terminal *terminal, struct workbench *workbench)
{
    int64_t due = 0; /* of the frame that is being held back, or 0 */
    int ending = 0;
    workbench_settle(workbench);
    while (!ending) {
        take_keys(terminal, workbench);
        terminal_size(&workbench->width, &workbench->height);
        workbench_settle(workbench);
        if (workbench->wants_quit)
            break;
        int64_t now = g_get_monotonic_time() / 1000;
        due = due ? due : now + GRACE_MS;
        if (now >= due || !is_half_done(workbench)) {
            show(workbench);
            due = 0;
        }
        int descriptors[] = { preview_descriptor(workbench->preview),
                              workbench->run.runner ? runner_descriptor(workbench->run.runner)
                                                    : -1 };
        ending = terminal_wait(terminal, descriptors, G_N_ELEMENTS(descriptors),
                               due ? (int)(due - now) : workbench_next_tick(workbench));
    }
    return ending;
}

/* Prints held output and the last run's outcome, after the screen has closed. Returns the exit
 * status. */
static int report_on_exit(const struct workbench *workbench)
{
    const struct run *run = &workbench->run;
    g_autoptr(GError) error = NULL;
    if (run->held_output >= 0 &&
        !print_file(&workbench->job, run->held_output, "the held output", &error))
        return message_failure(error);
    if (run->is_unannounced && run->error && run->error->code != ERROR_CANCELLED)
        return message_failure(run->error);
    if (run->is_unannounced && run->report && report_has_problems(run->report)) {
        for (guint i = 0; i < run->report->notes->len; i++)
            message_note(&g_array_index(run->report->notes, struct note, i));
        return STATUS_PARTLY_DONE;
    }
    if (run->report && rulebook_is_stored(&workbench->book)) {
        g_autofree char *command = batch_command(workbench, INT_MAX);
        message_say("to repeat this run: %s", command);
    }
    return 0;
}

int workbench_run(const struct workbench_options *options)
{
    g_autoptr(GError) error = NULL;
    struct rulebook book;
    if (!rulebook_open(&book, options->rule_arguments, options->option_rules, &error))
        return message_failure(error);
    __attribute__((cleanup(opening_clear))) struct opening opening = { 0 };
    struct terminal *terminal = opening_run(&opening, options, book.rules, &error);
    if (!terminal) {
        rulebook_clear(&book);
        return message_failure(error);
    }
    struct workbench *workbench = workbench_new(&opening.options, &book, &error);
    int ending = 0;
    if (workbench) {
        terminal_size(&workbench->width, &workbench->height);
        ending = event_loop(terminal, workbench);
        /* Stop the run while signals are still blocked, so that a second one cannot leave staged
         * files. */
        stop_run_and_wait(workbench);
    }
    terminal_close(terminal);
    if (!workbench)
        return message_failure(error);
    int status = ending ? ENDED_BY_SIGNAL + ending : report_on_exit(workbench);
    workbench_free(workbench);
    return status;
}
