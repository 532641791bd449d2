#include "tui/cli/commands.h"

#include "tui/cli/about.h"
#include "tui/cli/batch.h"
#include "tui/cli/process.h"

/* Takes text, which is NULL if error says why. */
static enum exit_status print_text(GString *text, GError **error)
{
    g_autoptr(GString) owned = text;
    if (owned && process_print(bytes_in(owned), error))
        return STATUS_DONE;
    return (*error)->code == ERROR_CLOSED_PIPE ? STATUS_DONE : message_failure(*error);
}

enum exit_status commands_run(const struct options *options)
{
    g_autoptr(GError) error = NULL;
    if (options->given[OPTION_HELP])
        return print_text(about_help(), &error);
    if (options->given[OPTION_VERSION])
        return print_text(about_version(), &error);
    if (options->given[OPTION_COMPLETION])
        return print_text(about_completion(options->given[OPTION_COMPLETION], &error), &error);
    if (options->mode == MODE_LIST_RULES)
        return print_text(about_rule_sets(), &error);
    if (options->mode == MODE_BATCH)
        return batch_run(options);
    message_say("without a terminal, use --batch");
    return STATUS_USAGE;
}
