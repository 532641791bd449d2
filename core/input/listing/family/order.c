/* What the times of records and of files say about a family: its order, and who is no part of it.
 */
#include "core/input/listing/family/member.h"

#define NANOSECONDS G_GINT64_CONSTANT(1000000000)

enum {
    MAX_YEARLESS_SPAN = 180 * 24 * 60 * 60,
    MAX_DISORDER_SECONDS = 2, /* threads of one program write a little out of turn */
    MIN_PAUSE_SECONDS = 60,
    MIN_FILE_GAP_MILLISECONDS = 10, /* a copy or a checkout writes small files closer than this */
};

static int64_t modified(const struct member *member)
{
    int64_t seconds = CLAMP(member->input->changed, 0, INT64_MAX / NANOSECONDS - 1);
    return seconds * NANOSECONDS + member->input->changed_nanoseconds;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* app-2024-03-01.log may be rotated in turn, and its archives then come just before it. */
static const struct member *dated_log_of(const struct member *member)
{
    const struct member *base = member->base;
    bool is_its_archive = base && base->rotation.date &&
                          g_str_has_prefix(member->bare, base->bare) &&
                          !g_str_has_suffix(base->bare, base->rotation.date);
    return is_its_archive ? base : member;
}

static int compare_names(const void *first, const void *second)
{
    const struct member *a = *(struct member *const *)first, *b = *(struct member *const *)second;
    const struct member *log_a = dated_log_of(a), *log_b = dated_log_of(b);
    int order = rotation_compare_age(&log_a->rotation, &log_b->rotation);
    if (!order)
        order = (log_a == a) - (log_b == b);
    if (!order)
        order = rotation_compare_age(&a->rotation, &b->rotation);
    return order ? order : ORDER(a->position, b->position);
}

static int compare_file_times(const void *first, const void *second)
{
    const struct member *a = *(struct member *const *)first, *b = *(struct member *const *)second;
    return modified(a) != modified(b) ? ORDER(modified(a), modified(b)) : ORDER(a->rank, b->rank);
}

static int compare_record_times(const void *first, const void *second)
{
    const struct member *a = *(struct member *const *)first, *b = *(struct member *const *)second;
    int order = timestamp_compare(a->sample.first, b->sample.first);
    return order ? order : ORDER(a->rank, b->rank);
}

/* dateformat .%Y gives numbers that count upwards. */
void order_by_name(GPtrArray *members)
{
    bool are_years = true;
    for (size_t i = 0; i < members->len; i++) {
        int number = member_at(members, i)->rotation.number;
        are_years &= number < 0 || (number >= 1990 && number < 2100);
    }
    for (size_t i = 0; i < members->len && are_years; i++)
        rotation_assume_date(&member_at(members, i)->rotation);
    g_ptr_array_sort(members, compare_names);
    for (size_t i = 0; i < members->len; i++)
        member_at(members, i)->rank = i;
}

/* The live file may have been made in the instant in which the last archive was written. */
static bool file_times_ascend(const struct family *family, const GPtrArray *members, int64_t gap)
{
    for (size_t i = 1; i < members->len; i++) {
        const struct member *older = member_at(members, i - 1), *newer = member_at(members, i);
        bool is_last_step = family->live && i > 1 && i == members->len - 1;
        if (older == family->live || modified(newer) - modified(older) < (is_last_step ? 0 : gap))
            return false;
    }
    return true;
}

/* The times of files are easily lost, so they overrule only a name that leaves doubt: a tag of no
 * known order, or the direction in which numbers count. */
static void order_by_file_times(struct family *family)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_copy(family->members, NULL, NULL);
    g_ptr_array_sort(sorted, compare_file_times);
    bool is_guess = false, is_reversed = true;
    size_t archives = sorted->len - (family->live != NULL);
    for (size_t i = 0; i < archives; i++) {
        const struct member *member = member_at(sorted, i);
        is_guess |=
            member->rotation.is_order_guessed || (member->base && member->base->rotation.date);
        is_reversed &= member->rank == archives - 1 - i && !member->rotation.date;
    }
    int64_t gap =
        is_guess && family->live ? MIN_FILE_GAP_MILLISECONDS * NANOSECONDS / 1000 : NANOSECONDS;
    if ((is_guess || (is_reversed && family->live)) && file_times_ascend(family, sorted, gap)) {
        memcpy(family->members->pdata, sorted->pdata, sorted->len * sizeof *sorted->pdata);
        family->is_proven = file_times_ascend(family, sorted, NANOSECONDS);
    }
}

/* Files without a dated line keep their places. False if fewer than two have one. */
static bool order_by_record_times(struct family *family)
{
    GPtrArray *members = family->members;
    g_autoptr(GPtrArray) dated = g_ptr_array_new();
    bool lacks_year = false;
    for (size_t i = 0; i < members->len; i++) {
        const struct text_sample *sample = sample_of(member_at(members, i), false);
        lacks_year |= sample->lacks_year;
        if (sample->first.known)
            g_ptr_array_add(dated, member_at(members, i));
    }
    if (dated->len < 2)
        return false;
    g_ptr_array_sort(dated, compare_record_times);
    struct timestamp first = member_at(dated, 0)->sample.first;
    struct timestamp last = member_at(dated, dated->len - 1)->sample.first;
    if (!timestamp_compare(first, last) ||
        (lacks_year && last.seconds - first.seconds > MAX_YEARLESS_SPAN))
        return false;
    for (size_t i = 0, next = 0; i < members->len; i++) {
        if (member_at(members, i)->sample.first.known)
            members->pdata[i] = dated->pdata[next++];
    }
    return family->is_proven = true;
}

/* Where names and the times of the files agree, no file is opened. */
void order_family(struct family *family)
{
    order_by_name(family->members);
    family->is_proven = file_times_ascend(family, family->members, NANOSECONDS);
    for (size_t i = 0; i < family->members->len; i++)
        family->is_proven &= member_at(family->members, i)->kinship == KIN_CERTAIN;
    if (!family->is_proven && !order_by_record_times(family))
        order_by_file_times(family);
}

static int64_t span_of(const struct text_sample *sample)
{
    return sample->last.known ? sample->last.seconds - sample->first.seconds : 0;
}

/* Two logs that were written at the same time are not one. */
static bool overlaps(struct member *older, struct member *newer)
{
    const struct text_sample *a = sample_of(older, true), *b = sample_of(newer, false);
    if (!a->last.known || !b->first.known)
        return false;
    struct timestamp end = a->last;
    end.seconds -= CLAMP(span_of(a) / 100, 0, MAX_DISORDER_SECONDS);
    return timestamp_compare(end, b->first) > 0;
}

/* For a name that proves nothing: does newer take up, in the same layout, where older left off? */
static bool leads_to(struct member *older, struct member *newer)
{
    const struct text_sample *a = sample_of(older, true), *b = sample_of(newer, true);
    if (b->is_empty)
        return a->first.known && older->kinship > KIN_UNLIKELY &&
               modified(older) <= modified(newer);
    if (!a->last.known || !b->first.known || !g_str_equal(a->shape, b->shape) ||
        timestamp_compare(a->first, b->first) >= 0)
        return false;
    int64_t usual_pause = MAX(MAX(span_of(a), span_of(b)), MIN_PAUSE_SECONDS);
    return older->kinship > KIN_UNLIKELY ||
           (span_of(a) > 0 && b->first.seconds - a->last.seconds <= usual_pause);
}

static bool fits(const GPtrArray *members, size_t index)
{
    struct member *member = member_at(members, index);
    struct member *older = index ? member_at(members, index - 1) : NULL;
    struct member *newer = index + 1 < members->len ? member_at(members, index + 1) : NULL;
    if ((older && overlaps(older, member)) || (newer && overlaps(member, newer)))
        return false;
    return member->kinship >= KIN_LIKELY || (newer && leads_to(member, newer));
}

/* The least likely go first, so that a stranger does not take a true generation with it. */
void remove_strangers(struct family *family)
{
    for (enum kinship kinship = KIN_UNLIKELY; kinship < KIN_CERTAIN; kinship++) {
        GPtrArray *kept = g_ptr_array_new();
        for (size_t i = 0; i < family->members->len; i++) {
            struct member *member = member_at(family->members, i);
            if (member->kinship != kinship || fits(family->members, i))
                g_ptr_array_add(kept, member);
            else
                member->family = NULL;
        }
        g_ptr_array_unref(family->members);
        family->members = kept;
    }
}
