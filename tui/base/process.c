#include "tui/base/process.h"

#include "core/base/os.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

/* Fills each closed standard descriptor with /dev/null in the wrong mode, so using it still fails.
 */
static void plug_closed_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

void process_prepare(void)
{
    plug_closed_descriptors();
    raise_descriptor_limit();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool process_print(struct bytes text, GError **error)
{
    return os_write(STDOUT_FILENO, text) ||
           fail_errno(error, errno == EPIPE ? ERROR_CLOSED_PIPE : ERROR_FAILED,
                      "cannot write to standard output");
}
