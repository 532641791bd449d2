/* Static glibc loads iconv's converters and NSS's modules through these three calls. Here they find
 * the converters that are linked in, and nothing else, so the host's code is never loaded. */
#include "tui/portable/converters.h"

#include "tui/portable/wrap.h"

#include <stdlib.h>
#include <string.h>

const struct converter *open_module(const char *path, int mode) WRAPS(__libc_dlopen_mode);
void *find_function(const struct converter *converter, const char *name) WRAPS(__libc_dlsym);
int close_module(const struct converter *converter) WRAPS(__libc_dlclose);

const struct converter *open_module(const char *path, int mode)
{
    (void)mode;
    for (const struct converter *converter = converters; converter->file; converter++) {
        if (strcmp(converter->file, basename(path)) == 0)
            return converter;
    }
    return NULL;
}

void *find_function(const struct converter *converter, const char *name)
{
    return strcmp(name, "gconv") == 0        ? converter->convert
           : strcmp(name, "gconv_init") == 0 ? converter->init
           : strcmp(name, "gconv_end") == 0  ? converter->end
                                             : NULL;
}

int close_module(const struct converter *converter)
{
    (void)converter;
    return 0;
}

/* With this variable set, glibc would take the encodings' names from the host. */
__attribute__((constructor)) static void ignore_host_converters(void)
{
    unsetenv("GCONV_PATH");
}
