#include "core/input/records/mapping.h"

#include "core/job/snapshot.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_MAPPINGS = 64, RELEASE_STEP = 4 << 20 };

/* Static, so that the signal handler never meets freed memory. */
static struct mapping {
    atomic_bool taken, broken;
    _Atomic(char *) start;
    atomic_size_t size;
    atomic_uint references;
    int fd;
    struct snapshot snapshot;
} mappings[MAX_MAPPINGS];

static struct sigaction earlier_handler;
static size_t page_size;

static void on_bus_error(int signal_number, siginfo_t *info, void *context G_GNUC_UNUSED)
{
    for (struct mapping *mapping = mappings; mapping < mappings + MAX_MAPPINGS; mapping++) {
        char *start = mapping->start;
        size_t at = (uintptr_t)info->si_addr - (uintptr_t)start;
        if (!start || at >= mapping->size)
            continue;
        mapping->broken = true;
        at -= at % page_size;
        if (mmap(start + at, mapping->size - at, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
                 -1, 0) != MAP_FAILED)
            return;
    }
    sigaction(signal_number, &earlier_handler, NULL);
    raise(signal_number);
}

static void install_handler(void)
{
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    struct sigaction action = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO };
    sigaction(SIGBUS, &action, &earlier_handler);
}

struct mapping *mapping_new(int fd, uint64_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handler);

    struct mapping *mapping = mappings;
    while (atomic_exchange(&mapping->taken, true))
        if (++mapping == mappings + MAX_MAPPINGS)
            return NULL;
    mapping->references = 1;
    mapping->broken = false;
    mapping->size = size;
    mapping->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    bool can_map = size <= SIZE_MAX / 4 && snapshot_take(&mapping->snapshot, mapping->fd, size);
    void *start = can_map ? mmap(NULL, size, PROT_READ, MAP_SHARED, mapping->fd, 0) : MAP_FAILED;
    if (start == MAP_FAILED) {
        mapping_unref(mapping);
        return NULL;
    }
    madvise(start, size, MADV_SEQUENTIAL);
    mapping->start = start;
    return mapping;
}

struct mapping *mapping_ref(struct mapping *mapping)
{
    mapping->references++;
    return mapping;
}

void mapping_unref(struct mapping *mapping)
{
    if (!mapping || --mapping->references)
        return;
    char *start = atomic_exchange(&mapping->start, NULL);
    if (start)
        munmap(start, mapping->size);
    if (mapping->fd >= 0)
        close(mapping->fd);
    mapping->taken = false;
}

struct bytes mapping_bytes(const struct mapping *mapping)
{
    return (struct bytes){ mapping->start, mapping->size };
}

bool mapping_check(struct mapping *mapping)
{
    /* Neither a rewrite nor a cut within the last page that is left raises a fault. */
    if (!mapping->broken && snapshot_compare(&mapping->snapshot, mapping->fd) != FILE_INTACT)
        mapping->broken = true;
    return !mapping->broken;
}

bool mapping_is_broken(const struct mapping *mapping)
{
    return mapping->broken;
}

void mapping_done_with(struct mapping *mapping, struct bytes part)
{
    /* Pages are released one step behind, because other threads may still be reading the nearest.
     * A released page that is read after all only faults in again. */
    size_t from = part.data - mapping->start;
    size_t first = MAX(from / RELEASE_STEP, 1), last = (from + part.len) / RELEASE_STEP;
    if (last > first)
        madvise(mapping->start + (first - 1) * RELEASE_STEP, (last - first) * RELEASE_STEP,
                MADV_DONTNEED);
}
