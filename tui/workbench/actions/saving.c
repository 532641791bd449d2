#include "rules/base/error.h"
#include "rules/presets/presets.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/resume.h"
#include "tui/workbench/shell_command.h"

static void add_word(GPtrArray *command, const char *word)
{
    g_ptr_array_add(command, g_strdup(word));
}

static void add_option(GPtrArray *command, const char *option, const char *value)
{
    if (!value)
        return;
    add_word(command, option);
    add_word(command, value);
}

static void add_limit(GPtrArray *command, const char *option, size_t value, size_t usual)
{
    g_autofree char *number = g_strdup_printf("%zu", value);
    add_option(command, option, value == usual ? NULL : number);
}

char *batch_command(const struct workbench *workbench, int width)
{
    const struct job *job = &workbench->job, usual = job_defaults(NULL, NULL);
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    add_word(command, "logsplit");
    add_word(command, "--batch");
    add_option(command, "-r", workbench->book.source ? workbench->book.source->name : "RULES");
    if (!g_str_equal(job->output.folder, usual.output.folder))
        add_option(command, "-o", job->output.folder);
    enum existing_files existing =
        workbench->run.existing ? workbench->run.existing : job->output.existing;
    /* The files of the last run are still there. */
    if (existing == EXISTING_REFUSE && workbench->run.report &&
        workbench->run.report->outputs->len && !job->output.dry_run)
        existing = EXISTING_REPLACE;
    if (workbench->run.was_live)
        add_word(command, "--follow");
    if (existing != EXISTING_REFUSE)
        add_word(command, existing == EXISTING_REPLACE ? "--force" : "--append");
    add_option(command, "--since", workbench->narrowing.since);
    add_option(command, "--until", workbench->narrowing.until);
    if (job->merge)
        add_word(command, "--merge");
    if (job->output.dry_run)
        add_word(command, "--dry-run");
    if (job->output.sync)
        add_word(command, "--sync");
    add_limit(command, "--memory", job->limits.memory, usual.limits.memory);
    add_limit(command, "--max-record", job->limits.max_record, usual.limits.max_record);
    add_limit(command, "--max-files", job->limits.max_files, usual.limits.max_files);
    for (const char *const *input = workbench->options->input_arguments; *input; input++) {
        bool looks_like_option = (*input)[0] == '-' && (*input)[1];
        g_autofree char *path = g_strconcat(looks_like_option ? "./" : "", *input, NULL);
        add_word(command, path);
    }
    return shell_command(command, width);
}

static void overwrite(struct workbench *workbench);
static void ask_name(struct workbench *workbench);

static void write_rules(struct workbench *workbench, bool overwrites)
{
    static const struct question question = {
        .answers = { { 'y', "overwrite it", overwrite }, { 'n', "use another name", ask_name } }
    };
    g_autoptr(GError) error = NULL;
    if (rulebook_save(&workbench->book, workbench->save_name, overwrites, &error)) {
        workbench->may_choose_multiline = false;
        workbench->wants_quit = workbench->quits_after_save;
        workbench_say(workbench, COLOUR_GOOD, "Saved %s; B shows the --batch command",
                      workbench->book.source->path);
    } else if (error->code == ERROR_EXISTS) {
        question_ask(workbench, &question, "%s", error->message);
    } else {
        workbench_say(workbench, COLOUR_BAD, "Not saved: %s", error->message);
    }
}

static void overwrite(struct workbench *workbench)
{
    write_rules(workbench, true);
}

static void write_when_ready(struct workbench *workbench)
{
    if (!put_off_for_hints(workbench, write_when_ready))
        write_rules(workbench, false);
}

/* NULL is the set's own name. */
static void save_under(struct workbench *workbench, const char *name)
{
    g_free(workbench->save_name);
    workbench->save_name = g_strdup(name);
    write_when_ready(workbench);
}

static void check_name(struct workbench *workbench, const char *text)
{
    if (!text[strspn(text, " ")])
        prompt_reject(workbench, "type a name, or a path such as app.rules", SIZE_MAX);
}

static void describe_name(const struct workbench *workbench, GPtrArray *rows)
{
    g_autofree char *name = g_strstrip(g_strdup(workbench->prompt.editor.text->str));
    struct rule_source *source = rule_source_new(name);
    styled_line_addf(styled_lines_add(rows), FAINT, "saves %s", source->path);
    if (preset_named(name))
        styled_line_addf(styled_lines_add(rows), in_colour(COLOUR_WARNING),
                         "this hides the preset %s in all later runs", name);
    else if (!g_str_equal(name, source->path))
        styled_line_add(styled_lines_add(rows), FAINT,
                        "-r finds it by this name anywhere; end it in .rules for a file here");
    else
        styled_line_add(styled_lines_add(rows), FAINT,
                        "a file, which --list-rules does not show; a bare name is a saved set");
    rule_source_free(source);
}

static void accept_name(struct workbench *workbench, const char *text)
{
    g_autofree char *name = g_strstrip(g_strdup(text));
    save_under(workbench, name);
}

static bool is_free_name(const char *name)
{
    struct rule_source *source = rule_source_new(name);
    bool is_free = !preset_named(name) && !g_str_equal(name, source->path) &&
                   !g_file_test(source->path, G_FILE_TEST_EXISTS);
    rule_source_free(source);
    return is_free;
}

/* The name of a new saved set, after the preset or the log. The caller frees it. */
static char *propose_name(const struct workbench *workbench)
{
    const struct rule_source *source = workbench->book.source;
    const GPtrArray *inputs = workbench->job.inputs;
    const struct input *first = inputs->len ? inputs->pdata[0] : NULL;
    const char *origin = source && source->origin == ORIGIN_PRESET ? source->name
                         : first && first->is_regular              ? first->names.stem
                                                                   : "my";
    g_autofree char *stem =
        g_strconcat(preset_named(origin) || *origin == '-' ? "my-" : "", origin, NULL);
    char *name = g_strdup(g_strdelimit(stem, "/ ", '-'));
    for (unsigned number = 2; !is_free_name(name); number++) {
        g_free(name);
        name = g_strdup_printf("%s-%u", stem, number);
    }
    return name;
}

static void ask_name(struct workbench *workbench)
{
    static const struct prompt_kind kind = { .change = check_name,
                                             .accept = accept_name,
                                             .describe = describe_name };
    g_autofree char *proposal = propose_name(workbench);
    prompt_open(workbench, (struct prompt_request){ &kind, "save as", proposal, .is_proposal = true,
                                                    .history = HISTORY_OTHER });
}

static void save(struct workbench *workbench, bool asks_name, bool then_quits)
{
    workbench->quits_after_save = then_quits;
    const struct rule_source *source = workbench->book.source;
    if (asks_name || !source || source->origin == ORIGIN_PRESET)
        ask_name(workbench);
    else
        save_under(workbench, NULL);
}

void save_rules(struct workbench *workbench)
{
    save(workbench, false, false);
}

void save_rules_as(struct workbench *workbench)
{
    save(workbench, true, false);
}

static void check_folder(struct workbench *workbench, const char *text)
{
    if (!*text || g_str_equal(text, "-"))
        prompt_reject(workbench, "type the path of a folder, which need not exist yet", SIZE_MAX);
    else if (g_file_test(text, G_FILE_TEST_EXISTS) && !g_file_test(text, G_FILE_TEST_IS_DIR))
        prompt_reject(workbench, "this is a file, not a folder", SIZE_MAX);
}

static void set_folder(struct workbench *workbench, const char *text)
{
    struct run *run = &workbench->run;
    g_free(workbench->output_folder);
    workbench->job.output.folder = workbench->output_folder =
        g_str_has_prefix(text, "~/") ? g_build_filename(g_get_home_dir(), text + 2, NULL)
                                     : g_strdup(text);
    g_free(run->state_file);
    run->state_file =
        resume_state_file(workbench->options->input_arguments, workbench->output_folder);
    /* What was agreed to, or written, concerned the other folder. */
    run->existing = EXISTING_REFUSE;
    g_clear_pointer(&run->report, report_free);
}

void ask_output_folder(struct workbench *workbench)
{
    static const struct prompt_kind kind = { .change = check_folder, .accept = set_folder };
    if (workbench->run.runner || workbench->run.waits_for_pipe || workbench->put_off.act)
        workbench_say(workbench, COLOUR_WARNING, "A run is going on; change the folder after it");
    else
        prompt_open(workbench,
                    (struct prompt_request){ &kind, "output folder", workbench->job.output.folder,
                                             .is_proposal = true, .history = HISTORY_PATH });
}

static void save_and_quit(struct workbench *workbench)
{
    save(workbench, false, true);
}

static void quit_now(struct workbench *workbench)
{
    workbench->wants_quit = true;
}

void quit(struct workbench *workbench)
{
    static const struct question question = {
        .answers = { { 'y', "save and quit", save_and_quit },
                     { 'n', "quit without saving", quit_now } },
        .interrupt = quit_now,
    };
    struct run *run = &workbench->run;

    if (workbench->event.key == CONTROL('c') && cancel_run(workbench))
        return;
    if (workbench->put_off.act && !workbench->put_off.then_quits)
        workbench->put_off.then_quits = true;
    else if ((is_splitting(run) || run->waits_for_pipe) && !run->then_quits)
        run->then_quits = true;
    else if (rulebook_is_unsaved(&workbench->book))
        question_ask(workbench, &question, "The rules have changed. Save them?");
    else
        quit_now(workbench);
}
