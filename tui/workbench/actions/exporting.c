#include "rules/base/error.h"
#include "rules/base/size.h"
#include "rules/presets/presets.h"
#include "tui/base/text.h"
#include "tui/workbench/actions/actions.h"

void export_settings_clear(struct export_settings *settings)
{
    g_free(settings->path);
    g_free(settings->piece_size);
    g_free(settings->folder);
    g_free(settings->columns);
    if (settings->rows)
        g_string_free(settings->rows, TRUE);
}

static bool is_table(const struct export_settings *settings)
{
    return settings->columns || settings->rows;
}

static bool has_pieces(const struct export_settings *settings)
{
    return settings->piece_size && !is_table(settings);
}

/* The template for a file's name, with a piece's number before its endings. The caller frees it. */
static char *template_for(const char *name, bool is_in_pieces)
{
    GString *to = g_string_new(name);
    g_string_replace(to, "{", "{{", 0);
    g_string_replace(to, "}", "}}", 0);
    if (is_in_pieces)
        g_string_insert(to, (gssize)strcspn(to->str + 1, ".") + 1, "-{index}");
    return g_string_free(to, FALSE);
}

/* Keeps the view's settings, such as line ends and layouts, except those that have done their work
 * by the time that the writer gets a record. */
static const struct ruleset *compile_writer(const struct workbench *workbench, const char *name,
                                            struct rule_fault *fault)
{
    static const enum rule_key spent[] = { RULEKEY_MASK, RULEKEY_FILTER, RULEKEY_UNMATCHED,
                                           RULEKEY_MAX_UNMATCHED };
    const struct export_settings *settings = &workbench->export;
    struct document *document = document_copy(workbench->book.document);
    while (document_rule_count(document))
        document_delete_rule(document, document_rule_count(document) - 1);
    for (size_t i = 0; i < G_N_ELEMENTS(spent); i++)
        while (document_value_count(document, NO_RULE, spent[i]))
            document_remove(document, NO_RULE, spent[i], 0);
    struct document *redact = preset_open(preset_named("redact"));
    for (size_t i = 0; settings->redacts && i < document_value_count(redact, NO_RULE, RULEKEY_MASK);
         i++)
        document_add(document, NO_RULE, RULEKEY_MASK,
                     bytes_of(document_value(redact, NO_RULE, RULEKEY_MASK, i)));
    document_free(redact);

    g_autofree char *to = template_for(name, has_pieces(settings));
    document_insert_rule(document, 0, "view");
    document_set(document, 0, RULEKEY_TO, 0, to);
    if (has_pieces(settings))
        document_set(document, 0, RULEKEY_MAX_SIZE, 0, settings->piece_size);
    if (settings->columns) {
        document_set(document, 0, RULEKEY_COLUMNS, 0, settings->columns);
        document_set(document, 0, RULEKEY_FORMAT, 0, "csv");
    }
    const struct ruleset *writer = rulebook_compile(document, fault);
    document_free(document);
    return writer;
}

static void write_view(struct workbench *workbench, enum existing_files existing)
{
    struct export_settings *settings = &workbench->export;
    struct run *run = &workbench->run;
    if (refuse_during_run(workbench))
        return;
    g_autofree char *path = g_str_has_prefix(settings->path, "~/")
                                ? g_build_filename(g_get_home_dir(), settings->path + 2, NULL)
                                : g_strdup(settings->path);
    g_autofree char *name = g_path_get_basename(path);
    struct rule_fault fault;
    struct export export = { .writer = compile_writer(workbench, name, &fault) };
    if (!export.writer) {
        workbench_say(workbench, COLOUR_BAD, "Nothing was written: %s", fault.reason);
        return;
    }
    export.filter = filter_copy(workbench->viewport.request.filter);
    export.text = settings->rows ? g_strdup(settings->rows->str) : NULL;
    g_free(settings->folder);
    settings->folder = g_path_get_dirname(path);

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) inputs = preview_inputs(workbench->preview);
    struct job job = workbench_job(workbench);
    job.inputs = inputs;
    job.output.folder = settings->folder;
    job.output.existing = existing;
    run->runner = runner_export(&job, export, &error);
    run->is_export = run->runner;
    workbench->may_choose_multiline = false;
    if (error)
        workbench_say(workbench, COLOUR_BAD, "%s", error->message);
}

static void write_new(struct workbench *workbench)
{
    if (!put_off_for_hints(workbench, write_new))
        write_view(workbench, EXISTING_REFUSE);
}

static void write_replacing(struct workbench *workbench)
{
    write_view(workbench, EXISTING_REPLACE);
}

static void check_path(struct workbench *workbench, const char *text)
{
    if (g_str_has_suffix(text, "/") || g_str_equal(text, "-") || g_str_has_suffix(text, "/-"))
        prompt_reject(workbench, "name a file, such as incident.log", SIZE_MAX);
}

static void keep_path(struct workbench *workbench, const char *text)
{
    g_free(workbench->export.path);
    workbench->export.path = g_strstrip(g_strdup(text));
}

static void accept_path(struct workbench *workbench, const char *text)
{
    keep_path(workbench, text);
    if (*workbench->export.path)
        write_new(workbench);
}

static void describe_export(const struct workbench *workbench, GPtrArray *rows)
{
    const struct export_settings *settings = &workbench->export;
    struct styled_line *row = styled_lines_add(rows);
    bool is_exact;
    uint64_t records = view_size(workbench, &is_exact);
    if (is_table(settings))
        styled_line_add(row, STRONG, "the table, as CSV");
    else
        styled_line_addf(row, STRONG, "%s%s record%s", text_count(records).text,
                         is_exact ? "" : "+", text_plural(records));
    if (settings->redacts)
        styled_line_add(row, bold(COLOUR_GOOD), ", redacted");
    else
        styled_line_add(row, FAINT,
                        workbench->book.rules->mask_count ? ", masked as shown" : ", not redacted");
    if (has_pieces(settings))
        styled_line_addf(row, in_colour(COLOUR_ACCENT), ", in pieces of %s", settings->piece_size);
}

static void ask_path(struct workbench *workbench, const char *text, bool is_proposal)
{
    static const struct prompt_kind kind = { .change = check_path,
                                             .accept = accept_path,
                                             .describe = describe_export };
    prompt_open(workbench, (struct prompt_request){ &kind, "write to", text, is_proposal,
                                                    HISTORY_PATH, .contexts = IN_EXPORT_PROMPT });
}

static void ask_path_again(struct workbench *workbench)
{
    ask_path(workbench, workbench->export.path, true);
}

void ask_table_export(struct workbench *workbench, char *columns, GString *rows)
{
    struct export_settings *settings = &workbench->export;
    g_free(settings->columns);
    if (settings->rows)
        g_string_free(settings->rows, TRUE);
    settings->columns = columns;
    settings->rows = rows;
    if (!refuse_during_run(workbench))
        ask_path(workbench, is_table(settings) ? "table.csv" : "view.log", true);
}

void ask_export(struct workbench *workbench)
{
    ask_table_export(workbench, NULL, NULL);
}

void toggle_redaction(struct workbench *workbench)
{
    workbench->export.redacts = !workbench->export.redacts;
}

static void check_size(struct workbench *workbench, const char *text)
{
    uint64_t size;
    if (*text && !size_parse(text, &size))
        prompt_reject(workbench, "type a size such as 10MB, or nothing for one file", SIZE_MAX);
}

static void accept_size(struct workbench *workbench, const char *text)
{
    g_free(workbench->export.piece_size);
    workbench->export.piece_size = *text ? g_strdup(text) : NULL;
    ask_path_again(workbench);
}

static void describe_size(const struct workbench *workbench G_GNUC_UNUSED, GPtrArray *rows)
{
    styled_line_add(styled_lines_add(rows), FAINT, "such as 10MB, or nothing for one file");
}

void ask_piece_size(struct workbench *workbench)
{
    static const struct prompt_kind kind = { .change = check_size,
                                             .accept = accept_size,
                                             .cancel = ask_path_again,
                                             .describe = describe_size };
    keep_path(workbench, workbench->prompt.editor.text->str);
    prompt_open(workbench,
                (struct prompt_request){ &kind, "pieces of at most", workbench->export.piece_size,
                                         true, .history = HISTORY_OTHER });
}

static const char *first_problem(const struct report *report)
{
    for (guint i = 0; i < report->notes->len; i++)
        if (g_array_index(report->notes, struct note, i).kind == NOTE_PROBLEM)
            return g_array_index(report->notes, struct note, i).text;
    return NULL;
}

static void say_written(struct workbench *workbench, const struct report *report)
{
    const struct export_settings *settings = &workbench->export;
    uint64_t records = 0, bytes = 0;
    for (guint i = 0; i < report->outputs->len; i++) {
        records += g_array_index(report->outputs, struct output_report, i).records;
        bytes += g_array_index(report->outputs, struct output_report, i).bytes;
    }
    g_autoptr(GString) words =
        g_string_new(workbench->job.output.dry_run ? "Would write " : "Wrote ");
    if (is_table(settings))
        g_string_append(words, "the table");
    else
        g_string_append_printf(words, "%s record%s", text_count(records).text,
                               text_plural(records));
    g_string_append_printf(words, " (%s%s) to ", text_size(bytes).text,
                           settings->redacts ? ", redacted" : "");
    if (has_pieces(settings))
        g_string_append_printf(words, "%u numbered piece%s of ", report->outputs->len,
                               text_plural(report->outputs->len));
    g_string_append(words, settings->path);
    const char *problem = first_problem(report);
    if (problem)
        workbench_say(workbench, COLOUR_BAD, "%s, but %s", words->str, problem);
    else
        workbench_say(workbench, COLOUR_GOOD, "%s%s", words->str,
                      preview_status(workbench->preview).pipe_open ? "; the pipe may bring more"
                                                                   : "");
}

void finish_export(struct workbench *workbench)
{
    static const struct question replace = { .answers = {
                                                 { 'y', "replace", write_replacing },
                                                 { 'n', "use another name", ask_path_again } } };
    struct run *run = &workbench->run;
    g_autoptr(GError) error = NULL;
    struct report *report = runner_finish(g_steal_pointer(&run->runner), &error);
    if (report)
        preview_report_cut_pipes(workbench->preview, report);
    bool quits = run->then_quits && report && !report_has_problems(report);
    run->is_export = run->then_quits = false;
    if (report)
        say_written(workbench, report);
    else if (error->code == ERROR_EXISTS)
        question_ask(workbench, &replace, "%s%s exists. Replace it?",
                     has_pieces(&workbench->export) ? "A piece of " : "", workbench->export.path);
    else if (error->code == ERROR_CANCELLED)
        workbench_say(workbench, COLOUR_WARNING, "Cancelled; no file was changed");
    else
        workbench_say(workbench, COLOUR_BAD, "Nothing was written: %s", error->message);
    report_free(report);
    if (quits)
        quit(workbench);
}
