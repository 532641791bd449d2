/* Each result becomes one string that sorts as it ranks, and a second sorter orders those:
 *
 *     RANK NUMBER NUL KEY        where no byte of RANK is NUL or a character of a number */
#include "core/aggregate/shuffle/top.h"

#include "core/aggregate/shuffle/sorter.h"

/* The bytes of a rank, in the order of the numbers that they begin or end. */
enum { RANK_LOW = 0x80, RANK_HIGH = 0xff };

struct top {
    const struct reduce_group *results;
    struct group candidates;
    struct sorter *sorter;
    struct key_table *table;
    GString *candidate;
    /* The worst of any N candidates is a bar that later ones must pass, which spares the sorter
     * most of them. */
    GString *bar, *next_bar;
    size_t since_bar;

    reduced_taker *take;
    void *context;
    size_t given;
};

struct top *top_new(const struct job *job, const struct reduce_group *group, size_t memory)
{
    static const struct reducer keeps_keys = { .kind = REDUCER_KEEPS_KEYS };
    struct top *top = g_new(struct top, 1);
    *top = (struct top){
        .results = group,
        .candidates = { .public = *group, .reducer = &keeps_keys },
        .sorter = sorter_new(job, memory, 1),
        .candidate = g_string_new(NULL),
        .bar = g_string_new(NULL),
        .next_bar = g_string_new(NULL),
    };
    top->table = sorter_table(top->sorter);
    return top;
}

void top_free(struct top *top)
{
    if (!top)
        return;
    sorter_free(top->sorter);
    g_string_free(top->candidate, TRUE);
    g_string_free(top->bar, TRUE);
    g_string_free(top->next_bar, TRUE);
    g_free(top);
}

/* The sign, the count of whole digits, the digits and an end mark, each turned so that larger
 * numbers sort first. */
static void append_rank(GString *out, struct bytes number)
{
    bool negative = number.data[0] == '-';
    const char *point = memchr(number.data, '.', number.len);
    int whole = (int)(point ? (size_t)(point - number.data) : number.len);

    g_string_append_c(out, negative ? RANK_HIGH : RANK_LOW);
    g_string_append_c(out, negative ? RANK_LOW + whole : RANK_HIGH - whole);
    for (size_t i = 0; i < number.len; i++) {
        int weight = g_ascii_digit_value(number.data[i]) + 1;
        if (weight)
            g_string_append_c(out, negative ? RANK_LOW + weight : RANK_HIGH - weight);
    }
    g_string_append_c(out, negative ? RANK_LOW : RANK_HIGH);
}

static void raise_bar(struct top *top, struct bytes candidate)
{
    if (key_compare(candidate, bytes_in(top->next_bar)) > 0) {
        buffer_clear(top->next_bar);
        bytes_append(top->next_bar, candidate);
    }
    if (++top->since_bar == top->results->rule->top) {
        buffer_clear(top->bar);
        bytes_append(top->bar, bytes_in(top->next_bar));
        buffer_clear(top->next_bar);
        top->since_bar = 0;
    }
}

bool top_add(struct top *top, struct bytes key, struct bytes number, GError **error)
{
    buffer_clear(top->candidate);
    append_rank(top->candidate, number);
    bytes_append(top->candidate, number);
    g_string_append_c(top->candidate, '\0');
    bytes_append(top->candidate, key);

    struct partial partial = { &top->candidates, bytes_in(top->candidate), bytes_of(""), 0 };
    if (top->bar->len && key_compare(partial.key, bytes_in(top->bar)) > 0)
        return true;
    raise_bar(top, partial.key);
    return sorter_add(top->sorter, top->table, &partial, error);
}

static bool give_result(void *context, const struct partial *partial,
                        bool continues_key G_GNUC_UNUSED, GError **error)
{
    struct top *top = context;
    if (top->given++ >= top->results->rule->top)
        return true;
    const char *number = partial->key.data;
    while ((uint8_t)*number >= RANK_LOW)
        number++;
    struct reduced result = {
        .group = top->results,
        .key = bytes_slice(partial->key, strlen(partial->key.data) + 1, partial->key.len),
        .value = bytes_of(number),
        .is_first_piece = true,
        .is_last_piece = true,
    };
    return top->take(top->context, &result, error);
}

bool top_finish(struct top *top, reduced_taker *take, void *context, GError **error)
{
    top->take = take;
    top->context = context;
    return sorter_drain(top->sorter, (struct consumer){ give_result, top }, error);
}
