#include "tui/base/message.h"

#include "rules/base/error.h"
#include "tui/base/text.h"

#include <stdio.h>

static bool opens_with_place(const char *text)
{
    int end = 0;
    sscanf(text, "%*[^:]:%*[0-9]:%*[0-9]:%n", &end);
    return end > 0;
}

void message_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = text_safe(bytes_of(text));
    fprintf(stderr, "%s%s\n", opens_with_place(safe) ? "" : "logsplit: ", safe);
}

void message_note(const struct note *note)
{
    static const char *const labels[] = {
        [NOTE_PROBLEM] = "problem",
        [NOTE_WARNING] = "warning",
        [NOTE_HINT] = "hint",
    };
    message_say("%s: %s", labels[note->kind], note->text);
}

enum exit_status message_failure(const GError *error)
{
    if (error->code != ERROR_CANCELLED && error->code != ERROR_CLOSED_PIPE)
        message_say("%s", error->message);
    return error->code == ERROR_USAGE ? STATUS_USAGE : STATUS_FAILED;
}
