#include "tui/base/process.h"
#include "tui/commands.h"

int main(int argc, char **argv)
{
    process_prepare();
    struct options options;
    g_autoptr(GError) error = NULL;
    bool parsed = options_parse(&options, argc, argv, &error);
    enum exit_status status = parsed ? commands_run(&options) : message_failure(error);
    options_clear(&options);
    return status;
}
