#include "rules/base/intern.h"

#include <glib.h>
#include <pthread.h>

/* g_intern_string drops its table each time that grows, which LeakSanitizer reports. */
const char *intern(const char *text)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static GStringChunk *texts;
    if (!text)
        return NULL;
    pthread_mutex_lock(&lock);
    if (!texts)
        texts = g_string_chunk_new(4096);
    const char *interned = g_string_chunk_insert_const(texts, text);
    pthread_mutex_unlock(&lock);
    return interned;
}
