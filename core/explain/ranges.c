#include "core/explain/ranges.h"

#include "rules/expr/condition.h"

#include <math.h>

enum { INSIDE_QUANTILES = 160, OUTSIDE_QUANTILES = 48, MIN_NUMBERS = 4, MAX_DIGITS = 15 };

static double read_number(struct bytes text, bool is_duration, GString *scratch)
{
    struct number number;
    struct decimal milliseconds;
    if (!is_duration)
        return number_parse(text, &number) ? g_ascii_strtod(text.data, NULL) : NAN;
    if (!duration_parse(text, NULL, &milliseconds))
        return NAN;
    buffer_clear(scratch);
    decimal_print(&milliseconds, scratch);
    return g_ascii_strtod(scratch->str, NULL);
}

static bool read_numbers_as(struct profile_field *field, bool is_duration)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    size_t numbers = 0;
    for (guint i = 0; i < field->values->len; i++) {
        struct profile_value *value = value_at(field, i);
        double number = read_number(value->text, is_duration, scratch);
        value->number = isfinite(number) ? number : NAN;
        numbers += !isnan(value->number);
    }
    field->is_duration = is_duration;
    return numbers >= MIN_NUMBERS && numbers > field->values->len / 2;
}

bool field_read_numbers(struct profile_field *field)
{
    return read_numbers_as(field, false) || read_numbers_as(field, true);
}

static void print_cut(char text[G_ASCII_DTOSTR_BUF_SIZE], double cut)
{
    g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", cut);
}

/* The number with the fewest digits that is above low and at most high; NAN if it needs too many.
 */
static double roundest_between(double low, double high)
{
    if (low < 0 && high >= 0)
        return 0;
    int top = (int)ceil(log10(MAX(fabs(low), fabs(high))));
    for (int power = top; power > top - MAX_DIGITS; power--) {
        double step = pow(10, power), multiple = floor(high / step + 1e-9);
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        if (multiple * step < low)
            continue;
        print_cut(text, multiple * step); /* so that the cut is the number that will be printed */
        double cut = g_ascii_strtod(text, NULL);
        if (cut > low && cut <= high)
            return cut;
    }
    return NAN;
}

int cut_digits(double cut)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    struct number number;
    print_cut(text, cut);
    number_read(bytes_of(text), &number);
    return (int)number.digits.len -
           (cut != 0 && memchr(number.digits.data, '.', number.digits.len));
}

static int by_number(const void *a, const void *b)
{
    double left = (*(struct profile_value *const *)a)->number;
    double right = (*(struct profile_value *const *)b)->number;
    return (left > right) - (left < right);
}

static bool passes_quantile(uint64_t before, uint64_t more, uint64_t all, unsigned quantiles)
{
    return more && all && (!before || (before + more) * quantiles / all > before * quantiles / all);
}

static void add_cut(GArray *cuts, double low, double high)
{
    double cut = low < high ? roundest_between(low, high) : NAN;
    if (!isnan(cut) && (!cuts->len || cut > g_array_index(cuts, double, cuts->len - 1)))
        g_array_append_val(cuts, cut);
}

/* Between each quantile and the next lie a round cut, and one that hugs the selection's value. */
static GArray *cuts_between_quantiles(const GPtrArray *sorted, struct sides all)
{
    GArray *cuts = g_array_new(FALSE, FALSE, sizeof(double));
    struct sides before = { 0 };
    double quantile = NAN, previous = NAN;
    for (guint i = 0; i < sorted->len; i++) {
        const struct profile_value *value = sorted->pdata[i];
        bool is_inside =
            passes_quantile(before.inside, value->rows.inside, all.inside, INSIDE_QUANTILES);
        if (is_inside ||
            passes_quantile(before.outside, value->rows.outside, all.outside, OUTSIDE_QUANTILES)) {
            add_cut(cuts, quantile, value->number);
            if (is_inside)
                add_cut(cuts, previous, value->number);
            quantile = value->number;
        }
        previous = value->number;
        before = sides_plus(before, value->rows);
    }
    return cuts;
}

void field_choose_cuts(struct profile_field *field)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    struct sides all = { 0 };
    for (guint i = 0; i < field->values->len; i++) {
        if (isnan(value_at(field, i)->number))
            continue;
        g_ptr_array_add(sorted, value_at(field, i));
        all = sides_plus(all, value_at(field, i)->rows);
    }
    g_ptr_array_sort(sorted, by_number);
    field->cuts = cuts_between_quantiles(sorted, all);
    for (guint i = 0, bin = 0; i < sorted->len; i++) {
        struct profile_value *value = sorted->pdata[i];
        while (bin < field->cuts->len && g_array_index(field->cuts, double, bin) <= value->number)
            bin++;
        value->bin = bin;
    }
}

void append_comparison(GString *out, const struct profile_field *field, const char *sign,
                       size_t cut)
{
    double number = g_array_index(field->cuts, double, cut);
    bool in_seconds = field->is_duration && fabs(number) >= 1000;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    print_cut(text, in_seconds ? number / 1000 : number);
    condition_append_name(out, bytes_of(field->name));
    g_string_append_printf(out, " %s %s%s", sign, text,
                           in_seconds           ? "s"
                           : field->is_duration ? "ms"
                                                : "");
}
