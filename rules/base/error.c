#include "rules/base/error.h"

#include <errno.h>
#include <string.h>

GQuark logsplit_error_quark(void)
{
    return g_quark_from_static_string("logsplit");
}

#ifdef __SANITIZE_THREAD__
/* The first GError makes GLib set up a lock, in a way that the thread sanitizer cannot see. */
__attribute__((constructor)) static void make_first_error(void)
{
    g_error_free(g_error_new_literal(LOGSPLIT_ERROR, ERROR_FAILED, "first"));
}
#endif

bool fail(GError **error, enum error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(LOGSPLIT_ERROR, (int)code, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_errno(GError **error, enum error_code code, const char *format, ...)
{
    int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    char text[128];
    fail(error, code, "%s: %s", what, strerror_r(cause, text, sizeof text));
    errno = cause;
    return false;
}
