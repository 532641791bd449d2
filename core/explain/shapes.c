#include "core/explain/shapes.h"

#include "rules/field/common_names.h"

enum { MAX_SHAPE_WORDS = 16, MAX_SHAPE_LENGTH = 400, MAX_SHAPES = 8192, PERIODS = 32 };

enum { ENDS_WORD = 1, MAKES_VALUE = 2, ENDS_LINE = 4 };

// clang-format off
static const uint8_t byte_classes[256] = {
    ['0' ... '9'] = MAKES_VALUE, ['/'] = MAKES_VALUE, ['@'] = MAKES_VALUE, ['\\'] = MAKES_VALUE,
    [' '] = ENDS_WORD, ['\t'] = ENDS_WORD, [','] = ENDS_WORD, [';'] = ENDS_WORD, ['='] = ENDS_WORD,
    ['('] = ENDS_WORD, [')'] = ENDS_WORD, ['['] = ENDS_WORD, [']'] = ENDS_WORD, ['{'] = ENDS_WORD,
    ['}'] = ENDS_WORD, ['|'] = ENDS_WORD, [':'] = ENDS_WORD, ['\n'] = ENDS_WORD | ENDS_LINE,
};
// clang-format on

static struct shaped_text shape_text(struct bytes text, bool is_message)
{
    const uint8_t *start = (const uint8_t *)text.data, *at = start;
    const uint8_t *end = start + MIN(text.len, MAX_SHAPE_LENGTH);
    uint64_t shape = is_message;
    unsigned words = 0;
    for (unsigned classes = 0; at < end; classes = *at++ == '=' ? MAKES_VALUE : 0) {
        uint64_t word = 0;
        for (unsigned class; at < end && !((class = byte_classes[*at]) & ENDS_WORD); at++) {
            classes |= class;
            word = word * 33 + *at;
        }
        if (word && !classes) {
            shape = (shape ^ shape >> 32 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
            words++;
        }
        if (at == end || byte_classes[*at] & ENDS_LINE || words == MAX_SHAPE_WORDS)
            break;
    }
    return (struct shaped_text){ words ? shape | 1 : 0, bytes_slice(text, 0, at - start),
                                 is_message };
}

/* JSON, logfmt and access logs are all fields, which speak for themselves. */
static bool is_prose(struct fields *fields, struct bytes record)
{
    if (record_layout(fields)->layout || json_fields_is_object(record_json(fields)))
        return false;
    size_t at = 0;
    while (at < record.len && !(byte_classes[(uint8_t)record.data[at]] & ENDS_WORD))
        at++;
    return at == record.len || record.data[at] != '=';
}

struct shaped_text shape_record(struct fields *fields, struct bytes record)
{
    struct bytes message = common_message(fields);
    if (message.data)
        return shape_text(message, true);
    return is_prose(fields, record) ? shape_text(record, false) : (struct shaped_text){ 0 };
}

static void shape_free(void *data)
{
    struct shape *shape = data;
    g_free((char *)shape->example.text.data);
    g_free(shape);
}

void shape_table_init(struct shape_table *table)
{
    *table = (struct shape_table){ .shapes = g_ptr_array_new_with_free_func(shape_free),
                                   .by_shape = g_hash_table_new(g_int64_hash, g_int64_equal) };
}

void shape_table_destroy(struct shape_table *table)
{
    g_hash_table_unref(table->by_shape);
    g_ptr_array_unref(table->shapes);
}

static period_set join_neighbours(period_set periods)
{
    period_set joined = 0;
    for (unsigned i = 0; i < PERIODS; i++)
        joined |= (periods >> i & 1) << i / 2;
    return joined;
}

static void double_periods(struct shape_table *table)
{
    table->period_shift++;
    table->inside_periods = join_neighbours(table->inside_periods);
    for (guint i = 0; i < table->shapes->len; i++) {
        struct shape *shape = table->shapes->pdata[i];
        shape->outside_periods = join_neighbours(shape->outside_periods);
    }
}

static uint64_t worth(const struct shape *shape)
{
    return 4 * shape->records.inside + shape->records.outside;
}

static int worthiest_first(const void *a, const void *b)
{
    uint64_t left = worth(*(struct shape *const *)a), right = worth(*(struct shape *const *)b);
    return (left < right) - (left > right);
}

static void drop_rarer_half(struct shape_table *table)
{
    g_ptr_array_sort(table->shapes, worthiest_first);
    for (guint i = MAX_SHAPES / 2; i < table->shapes->len; i++)
        g_hash_table_remove(table->by_shape,
                            &((struct shape *)table->shapes->pdata[i])->example.shape);
    g_ptr_array_set_size(table->shapes, MAX_SHAPES / 2);
}

static struct shape *add_shape(struct shape_table *table, const struct shaped_text *text)
{
    if (table->shapes->len == MAX_SHAPES)
        drop_rarer_half(table);
    struct shape *shape = g_new(struct shape, 1);
    *shape = (struct shape){ .example = *text };
    shape->example.text.data =
        memcpy(g_malloc0(text->text.len + 1), text->text.data, text->text.len);
    g_ptr_array_add(table->shapes, shape);
    g_hash_table_insert(table->by_shape, &shape->example.shape, shape);
    return shape;
}

void shape_table_add(struct shape_table *table, const struct shaped_text *text, uint64_t number,
                     bool is_inside, unsigned weight)
{
    if (number >> table->period_shift == PERIODS)
        double_periods(table);
    if (is_inside)
        table->inside_periods |= period_of(table, number);
    if (!text->shape)
        return;
    struct shape *shape = g_hash_table_lookup(table->by_shape, &text->shape);
    shape = shape ? shape : add_shape(table, text);
    *(is_inside ? &shape->records.inside : &shape->records.outside) += weight;
    if (!is_inside)
        shape->outside_periods |= period_of(table, number);
}
