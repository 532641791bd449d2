#include "core/explain/screening.h"

#include "core/explain/ranges.h"

#include <math.h>

enum {
    TIME_EXAMPLES = 8,
    MIN_RISES = 5,
    RISES_PER_FALL = 10,
    MAX_RISES_PER_VALUE = 8, /* more, and the numbers go round rather than grow */
    MIN_MANY_VALUES = 20,
    MIN_MEASURED_VALUES = 100,
    STRIDES = 32,
    MAX_OWNERS = 256,
    MAX_OWNER_FIELDS = 16,
    SHORT_LIVES_PER_LOG = 20,
    OUTSTANDING_FACTOR = 5,
    OUTSTANDING_PERCENT = 2,
};

#define LAST_WORD(words) "(?:^|[^A-Za-z]|(?<=[a-z])(?=[A-Z]))(?i:" words ")$"

struct screen {
    struct profile *profile;
    GRegex *time_name, *time_text, *label_name;
    GPtrArray *owners; /* for each field of few values, a uint16_t for each row: 1 + its value */
};

static bool is_time(const struct screen *screen, const struct profile_field *field)
{
    guint examples = MIN(field->values->len, TIME_EXAMPLES), times = 0;
    for (guint i = 0; i < examples; i++)
        times += g_regex_match(screen->time_text, value_at(field, i)->text.data, 0, NULL);
    return times > examples / 2 || g_regex_match(screen->time_name, field->name, 0, NULL);
}

struct trend {
    size_t rises, falls;
};

static void trend_add(struct trend *trend, double before, double after)
{
    trend->rises += after > before;
    trend->falls += after < before;
}

static bool trend_grows(struct trend trend)
{
    return trend.rises >= MIN_RISES && trend.rises >= RISES_PER_FALL * trend.falls;
}

static double number_at(const struct profile_field *field, size_t occurrence)
{
    return value_at(field, occurrence_at(field, occurrence).value)->number;
}

/* Each host or process may count for itself. Without owners, there is one count. */
static bool grows_for_each(const struct profile_field *field, const uint16_t *owners)
{
    double last[MAX_OWNERS + 1];
    for (size_t i = 0; i <= MAX_OWNERS; i++)
        last[i] = NAN;
    struct trend trend = { 0 };
    size_t counts = 0;
    for (guint i = 0; i < field->occurrences->len; i++) {
        double *before = &last[owners ? owners[occurrence_at(field, i).row] : 0];
        if (isnan(number_at(field, i)))
            continue;
        counts += isnan(*before) != 0;
        trend_add(&trend, *before, number_at(field, i));
        *before = number_at(field, i);
    }
    return trend_grows(trend) && trend.rises >= MIN_RISES * counts &&
           trend.rises <= MAX_RISES_PER_VALUE * counts * field->values->len;
}

/* Requests that are numbered as they begin and logged as they end rise only over a distance. */
static bool grows_roughly(const struct profile_field *field)
{
    struct trend trend = { 0 };
    for (guint stride = field->occurrences->len / STRIDES + 1, i = stride;
         i < field->occurrences->len; i++)
        trend_add(&trend, number_at(field, i - stride), number_at(field, i));
    return trend_grows(trend) && field->values->len >= field->occurrences->len / STRIDES;
}

static bool is_counter(const struct screen *screen, const struct profile_field *field)
{
    if (grows_for_each(field, NULL))
        return true;
    if (field->values->len < MIN_MANY_VALUES)
        return false;
    for (guint i = 0; i < screen->owners->len; i++)
        if (grows_for_each(field, screen->owners->pdata[i]))
            return true;
    return grows_roughly(field);
}

/* It has many values, and nearly all are gone soon after they come. */
static bool is_identifier(const struct profile *profile, const struct profile_field *field)
{
    const struct sides *all = &profile->survey->records;
    size_t short_lived = 0;
    for (guint i = 0; i < field->values->len; i++) {
        const struct profile_value *value = value_at(field, i);
        uint64_t life = profile_row(profile, value->last_row)->number -
                        profile_row(profile, value->first_row)->number;
        short_lived += life * SHORT_LIVES_PER_LOG <= all->inside + all->outside;
    }
    return field->values->len >= MIN_MANY_VALUES && short_lived * 5 >= field->values->len * 4ul;
}

static int by_count(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* The upper quartile of the rows that a value has on one side. One value alone sets no standard. */
static uint64_t usual_rows(const struct profile_field *field, bool is_inside)
{
    g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (guint i = 0; i < field->values->len; i++) {
        struct sides rows = value_at(field, i)->rows;
        uint64_t count = is_inside ? rows.inside : rows.outside;
        if (count)
            g_array_append_val(counts, count);
    }
    g_array_sort(counts, by_count);
    return counts->len > 1 ? g_array_index(counts, uint64_t, (counts->len - 1) * 3 / 4) : 1;
}

/* One client among a million may still flood the log. */
static void bar_all_but_outstanding(const struct profile *profile, struct profile_field *field)
{
    uint64_t inside = usual_rows(field, true), outside = usual_rows(field, false);
    uint64_t needed = MAX(OUTSTANDING_FACTOR * MAX(inside, outside),
                          profile->row_count.inside * OUTSTANDING_PERCENT / 100);
    for (guint i = 0; i < field->values->len; i++)
        value_at(field, i)->is_barred |= value_at(field, i)->rows.inside < needed;
}

/* A measurement is told in ranges, unless one reading is common, as a timeout or 0 may be. */
static void bar_rare_readings(const struct profile *profile, struct profile_field *field)
{
    struct sides all = profile->row_count;
    for (guint i = 0; i < field->values->len; i++) {
        struct profile_value *value = value_at(field, i);
        value->is_barred |= value->rows.inside * 100 < all.inside * OUTSTANDING_PERCENT &&
                            value->rows.outside * 100 < all.outside * OUTSTANDING_PERCENT;
    }
}

/* Files that follow one another, as rotated ones do, only say when the window was. */
static bool only_dates_the_window(const struct profile *profile, const struct profile_field *field)
{
    if (!profile->selection->is_by_time ||
        (strcmp(field->name, "@file") != 0 && strcmp(field->name, "@dir") != 0))
        return false;
    guint on_both_sides = 0;
    for (guint i = 0; i < field->values->len; i++)
        on_both_sides += value_at(field, i)->rows.inside && value_at(field, i)->rows.outside;
    return on_both_sides < 2 || on_both_sides * 3 < field->values->len * 2;
}

/* A whole message is worth naming for its numbers, which its kind leaves out. Those that are fields
 * are tried as such, and may be the selection's own. */
static void bar_messages_with_fields(struct profile_field *field)
{
    for (guint i = 0; i < field->values->len; i++) {
        const char *text = value_at(field, i)->text.data;
        value_at(field, i)->is_barred = strpbrk(text, "={\n") || !strpbrk(text, "0123456789");
    }
}

/* These change with every restart, and the program has a name. */
static bool is_process_number(const struct profile_field *field, bool has_numbers)
{
    static const char *const names[] = { "pid", "ppid", "tid", "_PID", "process.pid", NULL };
    return g_strv_contains(names, field->name) ||
           (has_numbers && strcmp(field->name, "thread") == 0);
}

static void screen_field(const struct screen *screen, struct profile_field *field)
{
    bool has_numbers = field_read_numbers(field);
    if (is_time(screen, field) || only_dates_the_window(screen->profile, field) ||
        is_process_number(field, has_numbers) || (has_numbers && is_counter(screen, field))) {
        g_array_set_size(field->values, 0);
        g_array_set_size(field->occurrences, 0);
        return;
    }
    if (strcmp(field->name, "message") == 0)
        bar_messages_with_fields(field);
    if (field->name[0] != '@' && is_identifier(screen->profile, field))
        bar_all_but_outstanding(screen->profile, field);
    if (has_numbers && !g_regex_match(screen->label_name, field->name, 0, NULL))
        field_choose_cuts(field);
    if (field->cuts && field->values->len >= MIN_MEASURED_VALUES)
        bar_rare_readings(screen->profile, field);
}

static GPtrArray *list_owners(const struct profile *profile)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < profile->fields->len && all->len < MAX_OWNER_FIELDS; i++) {
        const struct profile_field *field = profile->fields->pdata[i];
        if (field->values->len < 2 || field->values->len > MAX_OWNERS)
            continue;
        uint16_t *owners = g_new0(uint16_t, profile->rows->len);
        for (guint k = 0; k < field->occurrences->len; k++)
            owners[occurrence_at(field, k).row] = occurrence_at(field, k).value + 1;
        g_ptr_array_add(all, owners);
    }
    return all;
}

static bool is_useless(const struct profile_field *field)
{
    for (guint i = 0; i < field->values->len; i++)
        if (!value_at(field, i)->is_barred)
            return false;
    return !field->cuts;
}

void profile_screen(struct profile *profile)
{
    g_autoptr(GRegex) time_name =
        g_regex_new(LAST_WORD("timestamp|ts|date|year|month|day|weekday|hour|minute"), 0, 0, NULL);
    g_autoptr(GRegex) time_text =
        g_regex_new("^.{0,12}(\\b\\d\\d:\\d\\d:\\d\\d|\\d{4}[-/]\\d\\d[-/]\\d\\d).{0,26}$",
                    G_REGEX_RAW, 0, NULL);
    /* Numbers that name things have no order worth reporting. */
    g_autoptr(GRegex) label_name =
        g_regex_new(LAST_WORD("[ug]?id|thread|port|line|lineno|version"), 0, 0, NULL);
    g_autoptr(GPtrArray) owners = list_owners(profile);
    struct screen screen = { profile, time_name, time_text, label_name, owners };
    for (guint i = profile->fields->len; i--;) {
        struct profile_field *field = profile->fields->pdata[i];
        if (!field->is_kind)
            screen_field(&screen, field);
        if (is_useless(field))
            g_ptr_array_remove_index(profile->fields, i);
    }
}
