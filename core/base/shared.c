#include "core/base/shared.h"

#include <stdatomic.h>
#include <stddef.h>

/* GLib's GArcBox does the same, but with atomics that the thread sanitizer cannot see. */
struct box {
    atomic_uint references;
    GDestroyNotify clear;
    max_align_t object[];
};

static struct box *box_of(void *object)
{
    return (struct box *)((char *)object - offsetof(struct box, object));
}

void *shared_new(size_t size, GDestroyNotify clear)
{
    struct box *box = g_malloc0(sizeof *box + size);
    box->references = 1;
    box->clear = clear;
    return box->object;
}

void *shared_ref(void *object)
{
    if (object)
        box_of(object)->references++;
    return object;
}

void shared_unref(void *object)
{
    if (!object || --box_of(object)->references > 0)
        return;
    if (box_of(object)->clear)
        box_of(object)->clear(object);
    g_free(box_of(object));
}

bool shared_unref_unless_last(void *object)
{
    atomic_uint *references = &box_of(object)->references;
    for (unsigned count = *references; count > 1;)
        if (atomic_compare_exchange_weak(references, &count, count - 1))
            return true;
    return false;
}
