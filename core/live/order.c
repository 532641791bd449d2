/* The order in which the trails are read: log by log, and each log's oldest generation first. */
#include "core/live/sightings.h"

#include "core/input/listing/rotation.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_names(const struct sighting *a, const struct sighting *b)
{
    if (a->name.number >= 0 && b->name.number >= 0)
        return COMPARE(b->name.number, a->name.number);
    g_autofree char *one = archive_name_unpacked(strrchr(a->path, '/'));
    g_autofree char *other = archive_name_unpacked(strrchr(b->path, '/'));
    return natural_compare(one, other);
}

/* gzip and logrotate carry the time of the last write over to the compressed file. A program that
 * compresses its own logs leaves the time at which it did that. */
static bool shows_last_write(const struct sighting *sighting, bool is_packed)
{
    return !is_packed || sighting->look.modified < sighting->look.id.born;
}

int sighting_compare_age(const struct sighting *a, bool a_is_packed, const struct sighting *b,
                         bool b_is_packed)
{
    if (sighting_is_live(a) || sighting_is_live(b))
        return sighting_is_live(a) - sighting_is_live(b);
    if (!shows_last_write(a, a_is_packed) || !shows_last_write(b, b_is_packed)) {
        if (a->name.is_dated && b->name.is_dated && a->name.pattern == b->name.pattern)
            return compare_names(a, b);
        if (a_is_packed != b_is_packed)
            return b_is_packed - a_is_packed;
    }
    int order = COMPARE(a->look.modified, b->look.modified);
    return order ? order : compare_names(a, b);
}

/* A trail's place. Those that have been placed and begun keep their order. */
struct slot {
    struct trail *trail;
    const struct log *log;
    const struct sighting *sighting; /* NULL unless it is listed */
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
    const struct sighting *x = a->sighting, *y = b->sighting;
    /* Archives that were there from the start come as in a batch run. Copying may have reset their
     * times. */
    if (a->kind == SLOT_ARCHIVE)
        return x->argument == y->argument && x->rank ? COMPARE(x->rank, y->rank)
                                                     : compare_names(x, y);
    return sighting_compare_age(x, trail_is_packed(a->trail), y, trail_is_packed(b->trail));
}

static struct slot slot_of(struct survey *survey, struct trail *trail,
                           const struct sighting *sighting)
{
    struct slot slot = { trail, log_at(survey, trail->stored.log), sighting, SLOT_KEPT };
    if (sighting && sighting_is_live(sighting))
        slot.kind = SLOT_LIVE;
    else if (sighting && trail->was_unseen && !trail->stored.saved && !trail->is_placed)
        slot.kind = SLOT_UNSEEN;
    else if (sighting && !trail->is_placed)
        slot.kind = SLOT_ARCHIVE;
    /* An older generation may yet be found. */
    trail->is_placed =
        !trail->was_unseen || !(slot.log->is_unsure || survey->tracker->wants_survey);
    return slot;
}

/* Does the writer go on from one name to the next, as from app-03-01.log to app-03-02.log? */
static bool continues_log(const struct slot *before, const struct slot *slot)
{
    const struct sighting *a = before->sighting, *b = slot->sighting;
    return a && b && a->is_input && b->is_input && a->rank + 1 == b->rank &&
           b->input->continues_family;
}

static void link_trails(const GArray *slots)
{
    const struct slot *before = NULL;
    struct trail *previous = NULL;
    for (size_t i = 0; i < slots->len; i++) {
        const struct slot *slot = &g_array_index(slots, struct slot, i);
        struct trail *trail = slot->trail;
        trail->previous = NULL;
        trail->is_superseded = false;
        if (before && before->log != slot->log && !continues_log(before, slot))
            previous = NULL;
        if (trail->stored.role != ROLE_IGNORED)
            before = slot;
        else if (!previous)
            before = NULL;
        if ((trail->stored.role != ROLE_READ && !trail->stored.saved) ||
            (!trail->stored.content.length && !trail->verified.size))
            continue;
        trail->previous = previous;
        /* app.2.log may be another worker's, and still be in the midst of a line. */
        if (previous && slot->sighting)
            previous->is_superseded =
                g_str_equal(previous->stored.log, trail->stored.log) ||
                archive_name_of(previous->stored.log, trail->stored.log).hint != HINT_WEAK;
        previous = trail;
    }
}

/* While a rotation keeps an older file out of reach, the newer ones wait for the next survey. */
static void hold_back_successors(const GArray *slots)
{
    for (size_t i = 0; i < slots->len; i++) {
        const struct slot *slot = &g_array_index(slots, struct slot, i);
        if (slot->log->is_unsure && slot->sighting &&
            (slot->kind == SLOT_LIVE || !slot->trail->stored.saved)) {
            slot->trail->is_due = false;
            slot->trail->awaits_survey = true;
            slot->trail->verified.changed = 0;
        }
    }
}

void survey_put_in_order(struct survey *survey)
{
    g_autoptr(GHashTable) sighting_of = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < survey->sightings->len; i++) {
        struct sighting *sighting = survey->sightings->pdata[i];
        if (!sighting->trail)
            continue;
        g_hash_table_insert(sighting_of, sighting->trail, sighting);
        if (!sighting->log->rank || (sighting->rank && sighting_is_live(sighting)))
            sighting->log->rank = sighting->rank;
    }
    GPtrArray *trails = survey->tracker->trails;
    g_autoptr(GArray) slots = g_array_sized_new(false, false, sizeof(struct slot), trails->len);
    for (size_t i = 0; i < trails->len; i++) {
        struct trail *trail = trails->pdata[i];
        struct slot slot = slot_of(survey, trail, g_hash_table_lookup(sighting_of, trail));
        g_array_append_val(slots, slot);
    }
    g_array_sort(slots, compare_slots); /* stable */
    for (size_t i = 0; i < slots->len; i++)
        trails->pdata[i] = g_array_index(slots, struct slot, i).trail;
    link_trails(slots);
    if (survey->tracker->wants_survey)
        hold_back_successors(slots);
}
