#include "core/input/archive/libarchive.h"

#include "rules/base/error.h"

#include <dlfcn.h>
#include <pthread.h>

struct libarchive libarchive;
static char *failure;

static void load(void)
{
    void *library = dlopen("libarchive.so.13", RTLD_LAZY);
    bool found = library != NULL;
#define FIND(name) found = found && (libarchive.name = dlsym(library, "archive_" #name));
    LIBARCHIVE_FUNCTIONS(FIND)
    if (!found)
        failure = g_strdup(dlerror());
}

bool libarchive_load(const char *archive_name, GError **error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return !failure ||
           fail(error, ERROR_FAILED,
                "cannot open %s without libarchive (%s); install that, or unpack it first",
                archive_name, failure);
}
