/* The rule set in the user's editor, and changes that other programs make to its file. */
#include "tui/workbench/actions/actions.h"

#include <glib/gstdio.h>

enum { MICROSECONDS_BETWEEN_CHECKS = G_USEC_PER_SEC / 2 };

void watch_rule_file(struct workbench *workbench)
{
    struct external *external = &workbench->external;
    const struct rule_source *source = workbench->book.source;
    int64_t now = g_get_monotonic_time();
    if (!external->has_changed && now - external->checked < MICROSECONDS_BETWEEN_CHECKS)
        return;
    external->checked = now;
    external->has_changed = source && rule_source_has_changed(source);
}

static void ask_for_editor(struct workbench *workbench)
{
    workbench->wants_editor = true;
}

static void ask_to_mend(struct workbench *workbench, const char *mistake)
{
    static const struct question question = {
        .answers = { { 'y', "edit it", ask_for_editor }, { 'n', "keep the present rules", NULL } }
    };
    question_ask(workbench, &question, "%s. Edit it again?", mistake);
}

static void reload(struct workbench *workbench)
{
    g_autoptr(GError) error = NULL;
    struct rulebook book;
    const char *name = workbench->book.source->name;
    if (!rulebook_open(&book, (const char *[]){ name, NULL }, NULL, &error)) {
        ask_to_mend(workbench, error->message);
        return;
    }
    workbench_say(workbench, COLOUR_GOOD, "Reloaded %s; z goes back", name);
    rulebook_replace(&workbench->book, &book, "reloading", workbench->selected);
    workbench->may_choose_multiline = false;
    workbench_adopt_rules(workbench);
    preview_try_examples(workbench->preview);
}

void edit_or_reload_rules(struct workbench *workbench)
{
    g_clear_pointer(&workbench->external.text, g_free);
    if (workbench->book.source && rule_source_has_changed(workbench->book.source))
        reload(workbench);
    else
        ask_for_editor(workbench);
}

/* False, with a message, if the editor failed. As git does, lets the shell split the command. */
static bool edit_file(struct workbench *workbench, const char *path, int (*run)(void *, char **),
                      void *context)
{
    const char *visual = g_getenv("VISUAL"), *editor = g_getenv("EDITOR");
    editor = visual && *visual ? visual : editor && *editor ? editor : "vi";
    g_autofree char *script = g_strconcat(editor, " \"$1\"", NULL);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    int status = run(context, (char *[]){ "/bin/sh", "-c", script, "sh", absolute, NULL });
    if (status != 0)
        workbench_say(workbench, COLOUR_BAD,
                      "%s failed, so the rules are as they were; EDITOR names the editor", editor);
    return status == 0;
}

/* Takes over text. */
static void take_text(struct workbench *workbench, char *text, size_t len)
{
    struct rule_fault fault;
    struct document *document = document_new("the edited rules", (struct bytes){ text, len });
    const struct ruleset *rules = rulebook_compile(document, &fault);
    g_free(workbench->external.text);
    workbench->external.text = text;
    if (!rules) {
        g_autofree char *mistake = g_strdup_printf("Line %u: %s", fault.line, fault.reason);
        ask_to_mend(workbench, mistake);
        document_free(document);
        return;
    }
    ruleset_unref(rules);
    if (!document_same_text(document, workbench->book.document))
        workbench_say(workbench, COLOUR_GOOD, "Took the edited rules; s saves them, z undoes");
    workbench_change(workbench, document, "editing the rules");
}

static void edit_copy(struct workbench *workbench, int (*run)(void *, char **), void *context)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) text = workbench->external.text ? g_string_new(workbench->external.text)
                                                       : document_text(workbench->book.document);
    g_autofree char *folder = g_dir_make_tmp("logsplit-XXXXXX", &error);
    g_autofree char *path = folder ? g_build_filename(folder, "unsaved.rules", NULL) : NULL;
    char *edited;
    gsize len;
    if (path && g_file_set_contents(path, text->str, (gssize)text->len, &error) &&
        edit_file(workbench, path, run, context) &&
        g_file_get_contents(path, &edited, &len, &error))
        take_text(workbench, edited, len);
    if (error)
        workbench_say(workbench, COLOUR_BAD, "%s", error->message);
    if (!path)
        return;
    g_autoptr(GDir) leftovers = g_dir_open(folder, 0, NULL);
    for (const char *name; leftovers && (name = g_dir_read_name(leftovers));) {
        g_autofree char *file = g_build_filename(folder, name, NULL);
        g_unlink(file);
    }
    g_rmdir(folder);
}

void edit_rules_with(struct workbench *workbench, int (*run)(void *context, char **words),
                     void *context)
{
    const struct rule_source *source = workbench->book.source;
    bool is_in_file = source && source->on_disk &&
                      g_file_test(source->path, G_FILE_TEST_IS_REGULAR) &&
                      (rulebook_is_stored(&workbench->book) || rule_source_has_changed(source));
    if (!is_in_file || workbench->external.text)
        edit_copy(workbench, run, context);
    else if (edit_file(workbench, source->path, run, context) && rule_source_has_changed(source))
        reload(workbench);
}
