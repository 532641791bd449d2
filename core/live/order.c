/* The order in which the tracked logs are read: log by log, and each log's oldest generation first.
 */
#include "core/live/found_files.h"

#include "core/input/listing/rotation.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_names(const struct found_file *a, const struct found_file *b)
{
    if (a->name.number >= 0 && b->name.number >= 0)
        return COMPARE(b->name.number, a->name.number);
    g_autofree char *one = archive_name_unpacked(strrchr(a->path, '/'));
    g_autofree char *other = archive_name_unpacked(strrchr(b->path, '/'));
    return natural_compare(one, other);
}

/* gzip and logrotate carry the time of the last write over to the compressed file. A program that
 * compresses its own logs leaves the time at which it did that. */
static bool shows_last_write(const struct found_file *found_file, bool is_packed)
{
    return !is_packed || found_file->look.modified < found_file->look.id.born;
}

int found_file_compare_age(const struct found_file *a, bool a_is_packed, const struct found_file *b,
                           bool b_is_packed)
{
    if (found_file_is_live(a) || found_file_is_live(b))
        return found_file_is_live(a) - found_file_is_live(b);
    if (!shows_last_write(a, a_is_packed) || !shows_last_write(b, b_is_packed)) {
        if (a->name.is_dated && b->name.is_dated && a->name.pattern == b->name.pattern)
            return compare_names(a, b);
        if (a_is_packed != b_is_packed)
            return b_is_packed - a_is_packed;
    }
    int order = COMPARE(a->look.modified, b->look.modified);
    return order ? order : compare_names(a, b);
}

/* A tracked log's place. Those that have been placed and begun keep their order. */
struct slot {
    struct tracked_log *tracked_log;
    const struct log *log;
    const struct found_file *found_file; /* NULL unless it is listed */
    enum { SLOT_KEPT, SLOT_ARCHIVE, SLOT_UNSEEN, SLOT_LIVE } kind;
};

static int compare_slots(const void *one, const void *other)
{
    const struct slot *a = one, *b = other;
    if (a->log != b->log)
        return a->log->rank != b->log->rank ? COMPARE(a->log->rank, b->log->rank)
                                            : strcmp(a->log->path, b->log->path);
    if (a->kind != b->kind || a->kind == SLOT_KEPT)
        return COMPARE(a->kind, b->kind);
    const struct found_file *x = a->found_file, *y = b->found_file;
    /* Archives that were there from the start come as in a batch run. Copying may have reset their
     * times. */
    if (a->kind == SLOT_ARCHIVE)
        return x->argument == y->argument && x->rank ? COMPARE(x->rank, y->rank)
                                                     : compare_names(x, y);
    return found_file_compare_age(x, tracked_log_is_packed(a->tracked_log), y,
                                  tracked_log_is_packed(b->tracked_log));
}

static struct slot slot_of(struct rescan *rescan, struct tracked_log *tracked_log,
                           const struct found_file *found_file)
{
    struct slot slot = { tracked_log, log_at(rescan, tracked_log->stored.log), found_file,
                         SLOT_KEPT };
    if (found_file && found_file_is_live(found_file))
        slot.kind = SLOT_LIVE;
    else if (found_file && tracked_log->was_unseen && !tracked_log->stored.saved &&
             !tracked_log->is_placed)
        slot.kind = SLOT_UNSEEN;
    else if (found_file && !tracked_log->is_placed)
        slot.kind = SLOT_ARCHIVE;
    /* An older generation may yet be found. */
    tracked_log->is_placed =
        !tracked_log->was_unseen || !(slot.log->is_unsure || rescan->tracker->wants_rescan);
    return slot;
}

/* Does the writer go on from one name to the next, as from app-03-01.log to app-03-02.log? */
static bool continues_log(const struct slot *before, const struct slot *slot)
{
    const struct found_file *a = before->found_file, *b = slot->found_file;
    return a && b && a->is_input && b->is_input && a->rank + 1 == b->rank &&
           b->input->continues_family;
}

static void link_tracked_logs(const GArray *slots)
{
    const struct slot *before = NULL;
    struct tracked_log *previous = NULL;
    for (size_t i = 0; i < slots->len; i++) {
        const struct slot *slot = &g_array_index(slots, struct slot, i);
        struct tracked_log *tracked_log = slot->tracked_log;
        tracked_log->previous = NULL;
        tracked_log->is_superseded = false;
        if (before && before->log != slot->log && !continues_log(before, slot))
            previous = NULL;
        if (tracked_log->stored.role != ROLE_IGNORED)
            before = slot;
        else if (!previous)
            before = NULL;
        if ((tracked_log->stored.role != ROLE_READ && !tracked_log->stored.saved) ||
            (!tracked_log->stored.content.length && !tracked_log->verified.size))
            continue;
        tracked_log->previous = previous;
        /* app.2.log may be another worker's, and still be in the midst of a line. */
        if (previous && slot->found_file)
            previous->is_superseded =
                g_str_equal(previous->stored.log, tracked_log->stored.log) ||
                archive_name_of(previous->stored.log, tracked_log->stored.log).hint != HINT_WEAK;
        previous = tracked_log;
    }
}

/* While a rotation keeps an older file out of reach, the newer ones wait for the next rescan. */
static void hold_back_successors(const GArray *slots)
{
    for (size_t i = 0; i < slots->len; i++) {
        const struct slot *slot = &g_array_index(slots, struct slot, i);
        if (slot->log->is_unsure && slot->found_file &&
            (slot->kind == SLOT_LIVE || !slot->tracked_log->stored.saved)) {
            slot->tracked_log->is_due = false;
            slot->tracked_log->awaits_rescan = true;
            slot->tracked_log->verified.changed = 0;
        }
    }
}

void rescan_put_in_order(struct rescan *rescan)
{
    g_autoptr(GHashTable) found_file_of = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < rescan->found_files->len; i++) {
        struct found_file *found_file = rescan->found_files->pdata[i];
        if (!found_file->tracked_log)
            continue;
        g_hash_table_insert(found_file_of, found_file->tracked_log, found_file);
        if (!found_file->log->rank || (found_file->rank && found_file_is_live(found_file)))
            found_file->log->rank = found_file->rank;
    }
    GPtrArray *tracked_logs = rescan->tracker->tracked_logs;
    g_autoptr(GArray) slots =
        g_array_sized_new(false, false, sizeof(struct slot), tracked_logs->len);
    for (size_t i = 0; i < tracked_logs->len; i++) {
        struct tracked_log *tracked_log = tracked_logs->pdata[i];
        struct slot slot =
            slot_of(rescan, tracked_log, g_hash_table_lookup(found_file_of, tracked_log));
        g_array_append_val(slots, slot);
    }
    g_array_sort(slots, compare_slots); /* stable */
    for (size_t i = 0; i < slots->len; i++)
        tracked_logs->pdata[i] = g_array_index(slots, struct slot, i).tracked_log;
    link_tracked_logs(slots);
    if (rescan->tracker->wants_rescan)
        hold_back_successors(slots);
}
