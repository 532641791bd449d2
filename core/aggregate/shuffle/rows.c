#include "core/aggregate/shuffle/rows.h"

#include "core/aggregate/row_key.h"

struct measure_totals {
    uint64_t distinct, numbers_passed; /* in the open row */
    uint64_t no_number, no_unit;       /* left out of the whole table */
};

struct percentile {
    size_t measure;
    uint64_t rank; /* from 1 */
    struct decimal value;
};

struct rows {
    const struct group *group;
    const struct columns *columns;
    struct row_ranking *ranking;
    struct measure_totals *totals;  /* by measure */
    struct percentile *percentiles; /* by column; the rank is 0 for the other columns */

    bool is_open; /* the row's kept values may still come */
    GString *key, *state;
    GString *row, *text;
};

char *rows_roles(const struct columns *columns)
{
    char *roles = g_strnfill(columns->count, ROLE_NONE);
    for (size_t i = 0; i < columns->count; i++) {
        const struct column *column = &columns->all[i];
        if (!column->aggregate)
            roles[i] =
                columns_term(columns, column->term)->kind == TERM_INTERVAL ? ROLE_TIME : ROLE_KEY;
        else if (!strchr(roles, ROLE_SIZE))
            roles[i] = ROLE_SIZE;
    }
    return roles;
}

struct rows *rows_new(const struct group *group, struct row_ranking *ranking)
{
    const struct columns *columns = group->public.rule->columns;
    struct rows *rows = g_new(struct rows, 1);
    *rows = (struct rows){
        .group = group,
        .columns = columns,
        .ranking = ranking,
        .totals = g_new0(struct measure_totals, group->aggregation->measure_count),
        .percentiles = g_new0(struct percentile, columns->count),
        .key = g_string_new(NULL),
        .state = g_string_new(NULL),
        .row = g_string_new(NULL),
        .text = g_string_new(NULL),
    };
    return rows;
}

void rows_free(struct rows *rows)
{
    if (!rows)
        return;
    g_free(rows->totals);
    g_free(rows->percentiles);
    g_string_free(rows->key, TRUE);
    g_string_free(rows->state, TRUE);
    g_string_free(rows->row, TRUE);
    g_string_free(rows->text, TRUE);
    g_free(rows);
}

static const struct value_counts *counts_of(const struct rows *rows, size_t measure)
{
    return state_counts(rows->state->str, &rows->group->aggregation->measures[measure]);
}

/* A column has one unit, so a duration in any row puts the bare numbers out of all rows. */
static enum quantity_kind usable_kind(const struct rows *rows, size_t measure)
{
    return rows->group->has_durations[measure] ? QUANTITY_DURATION : QUANTITY_NUMBER;
}

static uint64_t usable_count(const struct rows *rows, size_t measure)
{
    const struct value_counts *counts = counts_of(rows, measure);
    return usable_kind(rows, measure) == QUANTITY_DURATION ? counts->durations : counts->numbers;
}

static void open_row(struct rows *rows, const struct partial *partial)
{
    const struct columns *columns = rows->columns;
    rows->is_open = true;
    buffer_clear(rows->key);
    bytes_append(rows->key, partial->key);
    buffer_clear(rows->state);
    bytes_append(rows->state, partial->state);

    for (size_t i = 0; i < rows->group->aggregation->measure_count; i++) {
        const struct value_counts *counts = counts_of(rows, i);
        struct measure_totals *totals = &rows->totals[i];
        totals->distinct = totals->numbers_passed = 0;
        totals->no_number += counts->present - counts->numbers - counts->durations;
        totals->no_unit += counts->numbers + counts->durations - usable_count(rows, i);
    }
    for (size_t i = 0; i < columns->count; i++) {
        const struct column *column = &columns->all[i];
        if (column->aggregate != AGGREGATE_PERCENTILE)
            continue;
        size_t measure = column->term - columns->plain_count;
        unsigned __int128 scaled = (unsigned __int128)usable_count(rows, measure) * column->part;
        rows->percentiles[i].measure = measure;
        rows->percentiles[i].rank = MAX(1, (scaled + column->whole - 1) / column->whole);
    }
}

static void add_value(struct rows *rows, struct kept_value value, uint64_t records)
{
    struct measure_totals *totals = &rows->totals[value.measure];
    totals->distinct += value.kind == QUANTITY_NONE;
    if (value.kind != usable_kind(rows, value.measure))
        return;
    uint64_t before = totals->numbers_passed;
    totals->numbers_passed += records;
    for (size_t i = 0; i < rows->columns->count; i++) {
        struct percentile *wanted = &rows->percentiles[i];
        if (wanted->rank > before && wanted->rank <= totals->numbers_passed &&
            wanted->measure == value.measure)
            wanted->value = kept_value_number(value);
    }
}

static struct cell aggregate_cell(struct rows *rows, size_t index)
{
    enum aggregate aggregate = rows->columns->all[index].aggregate;
    size_t measure = rows->columns->all[index].term - rows->columns->plain_count;
    if (aggregate >= AGGREGATE_SUM && !usable_count(rows, measure))
        return (struct cell){ 0 };
    buffer_clear(rows->text);
    if (aggregate == AGGREGATE_DISTINCT)
        count_print(rows->totals[measure].distinct, rows->text);
    else if (aggregate == AGGREGATE_PERCENTILE)
        decimal_print(&rows->percentiles[index].value, rows->text);
    else
        aggregation_print(rows->group->aggregation, rows->state->str, aggregate, measure,
                          rows->text);
    return (struct cell){ bytes_in(rows->text), true };
}

static bool close_row(struct rows *rows, GError **error)
{
    if (!rows->is_open)
        return true;
    rows->is_open = false;
    struct bytes key = bytes_in(rows->key);
    const bool *is_text = state_text_flags(rows->state->str);
    buffer_clear(rows->row);
    for (size_t i = 0; i < rows->columns->count; i++)
        cells_append(rows->row,
                     rows->columns->all[i].aggregate
                         ? aggregate_cell(rows, i)
                         : (struct cell){ row_key_take_cell(&key, rows->text), !*is_text++ });
    return row_ranking_add(rows->ranking, bytes_in(rows->row), error);
}

bool rows_add(struct rows *rows, const struct partial *partial, GError **error)
{
    struct bytes key = partial->key;
    size_t len = rows->key->len;
    if (rows->is_open && key.len > len && memcmp(key.data, rows->key->str, len) == 0) {
        add_value(rows, row_key_value(bytes_slice(key, len, key.len)),
                  state_records(partial->state.data));
        return true;
    }
    if (!close_row(rows, error))
        return false;
    /* The empty key makes a table exist. Without plain columns, it is also the one row. */
    if (key.len || !rows->columns->plain_count)
        open_row(rows, partial);
    return true;
}

/* Of a rule with many files, all give the same note, which the report keeps once. */
static void warn(const struct rows *rows, struct report *report, size_t measure, uint64_t count,
                 const char *reason)
{
    const struct rule *rule = rows->group->public.rule;
    if (!count || !rows->group->aggregation->measures[measure].reads_numbers)
        return;
    g_autofree char *amount =
        template_uses(rule->to) & ~STEADY_FIELDS
            ? g_strdup("some values")
            : g_strdup_printf("%" G_GUINT64_FORMAT " value%s", count, count == 1 ? "" : "s");
    report_note(report, NOTE_WARNING, "rule %s: %s of %s left out of the table: %s", rule->name,
                amount, columns_term(rows->columns, rows->columns->plain_count + measure)->source,
                reason);
}

bool rows_finish(struct rows *rows, struct report *report, GError **error)
{
    for (size_t i = 0; report && i < rows->group->aggregation->measure_count; i++) {
        warn(rows, report, i, rows->totals[i].no_number, "not a number or a duration");
        warn(rows, report, i, rows->totals[i].no_unit, "a number with no unit, beside durations");
    }
    return close_row(rows, error);
}
