#include "rules/base/error.h"
#include "tui/workbench/actions/actions.h"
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
    if (!g_str_has_suffix(name, ".rules") && !strchr(name, '/'))
        styled_line_add(styled_lines_add(rows), FAINT,
                        "a name that ends in .rules is a file in this folder");
    rule_source_free(source);
}

static void accept_name(struct workbench *workbench, const char *text)
{
    g_autofree char *name = g_strstrip(g_strdup(text));
    save_under(workbench, name);
}

static void ask_name(struct workbench *workbench)
{
    static const struct prompt_kind kind = { .change = check_name,
                                             .accept = accept_name,
                                             .describe = describe_name };
    const GPtrArray *inputs = workbench->job.inputs;
    const struct input *first = inputs->len ? inputs->pdata[0] : NULL;
    /* Add .rules, because the bare stem may name the log itself or its folder. */
    const char *stem = first && first->is_regular ? first->names.stem : "my";
    g_autofree char *proposal = g_strconcat(stem, ".rules", NULL);
    prompt_open(workbench, (struct prompt_request){ &kind, "save as", proposal, .is_proposal = true,
                                                    .history = HISTORY_OTHER });
}

static void save(struct workbench *workbench, bool asks_name, bool then_quits)
{
    workbench->quits_after_save = then_quits;
    if (asks_name || !workbench->book.source)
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
