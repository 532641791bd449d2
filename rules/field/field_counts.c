#include "rules/field/field_counts.h"

#include "rules/field/name_index.h"

#include <math.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    REGISTER_BITS = 12, /* of HyperLogLog, whose error is then about 1.6% */
    REGISTERS = 1 << REGISTER_BITS,
    VALUE_OVERHEAD = 40, /* the table's and malloc's */
    MIN_KEPT_VALUES = 8,
};

struct counted_value {
    uint64_t hash; /* first, as the table's key */
    uint64_t records;
    uint64_t missed; /* how often it may have come, and been dropped, before */
    size_t len;      /* of the whole value */
    char text[];
};

struct counted_field {
    struct bytes name;
    uint64_t records;
    GHashTable *values; /* a set of struct counted_value */
    uint8_t *registers; /* NULL while no value has been dropped */
    uint64_t most_dropped;
};

struct field_counts {
    struct name_index *names;
    GArray *fields; /* struct counted_field, by the number of its name */
    size_t memory, memory_used;
    bool left_some_out;
};

static void clear_field(void *cleared)
{
    struct counted_field *field = cleared;
    g_free((char *)field->name.data);
    g_hash_table_unref(field->values);
    g_free(field->registers);
}

struct field_counts *field_counts_new(size_t memory)
{
    struct field_counts *counts = g_new(struct field_counts, 1);
    *counts =
        (struct field_counts){ .names = name_index_new(MAX_COUNTED_FIELDS),
                               .fields = g_array_new(FALSE, FALSE, sizeof(struct counted_field)),
                               .memory = memory };
    g_array_set_clear_func(counts->fields, clear_field);
    return counts;
}

void field_counts_free(struct field_counts *counts)
{
    if (!counts)
        return;
    name_index_free(counts->names);
    g_array_unref(counts->fields);
    g_free(counts);
}

static struct bytes shown_text(const struct counted_value *value)
{
    return (struct bytes){ value->text, MIN(value->len, MAX_SHOWN_VALUE) };
}

static size_t size_of(const struct counted_value *value)
{
    return sizeof *value + shown_text(value).len + VALUE_OVERHEAD;
}

static void add_to_registers(uint8_t *registers, uint64_t hash)
{
    uint8_t rank = __builtin_ctzll(hash >> REGISTER_BITS | 1ULL << (64 - REGISTER_BITS)) + 1;
    registers[hash % REGISTERS] = MAX(registers[hash % REGISTERS], rank);
}

static uint64_t estimate_distinct(const uint8_t *registers)
{
    double sum = 0, empty = 0;
    for (size_t i = 0; i < REGISTERS; i++) {
        sum += ldexp(1, -registers[i]);
        empty += !registers[i];
    }
    double estimate = 0.7213 / (1 + 1.079 / REGISTERS) * REGISTERS * REGISTERS / sum;
    bool is_small = estimate <= 2.5 * REGISTERS && empty > 0;
    return (uint64_t)round(is_small ? REGISTERS * log(REGISTERS / empty) : estimate);
}

static uint64_t weight_of(const struct counted_value *value)
{
    return value->records + value->missed;
}

static int largest_first(const void *a, const void *b)
{
    return (*(const uint64_t *)a < *(const uint64_t *)b) -
           (*(const uint64_t *)a > *(const uint64_t *)b);
}

static uint64_t median_weight(GHashTable *values)
{
    g_autoptr(GArray) weights = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, values);
    for (void *value; g_hash_table_iter_next(&iterator, &value, NULL);)
        g_array_append_vals(weights, &(uint64_t){ weight_of(value) }, 1);
    g_array_sort(weights, largest_first);
    return g_array_index(weights, uint64_t, weights->len / 2);
}

/* Drops the rarer half of the values. One that comes later starts from the weight of those, so a
 * common value stays however late it begins. */
static void thin_out(struct field_counts *counts, struct counted_field *field)
{
    if (!field->registers)
        field->registers = g_new0(uint8_t, REGISTERS);
    field->most_dropped = median_weight(field->values);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, field->values);
    for (void *value; g_hash_table_iter_next(&iterator, &value, NULL);) {
        add_to_registers(field->registers, ((struct counted_value *)value)->hash);
        if (weight_of(value) <= field->most_dropped) {
            counts->memory_used -= size_of(value);
            g_hash_table_iter_remove(&iterator);
        }
    }
}

static void keep_to_memory(struct field_counts *counts)
{
    struct counted_field *fields = (struct counted_field *)counts->fields->data;
    for (size_t most = MAX_EXACT_VALUES / 2; counts->memory_used > counts->memory / 4 * 3;
         most /= 2) {
        for (guint i = 0; i < counts->fields->len; i++)
            if (g_hash_table_size(fields[i].values) > MAX(most, MIN_KEPT_VALUES))
                thin_out(counts, &fields[i]);
        if (!most) { /* so many fields that a few values of each are too much */
            counts->memory = MAX(counts->memory, 2 * counts->memory_used);
            return;
        }
    }
}

static struct counted_field *field_called(struct field_counts *counts, struct bytes name)
{
    int number = name_index_find(counts->names, name);
    if (number != NAME_UNKNOWN)
        return &g_array_index(counts->fields, struct counted_field, number);
    if (counts->fields->len == MAX_COUNTED_FIELDS)
        return NULL;
    struct counted_field field = {
        .name = { memcpy(g_malloc0(name.len + 1), name.data, name.len), name.len },
        .values = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
    };
    g_array_append_val(counts->fields, field);
    return &g_array_index(counts->fields, struct counted_field,
                          name_index_add(counts->names, field.name));
}

void field_counts_add(struct field_counts *counts, struct bytes name, struct bytes value)
{
    struct counted_field *field = field_called(counts, name);
    counts->left_some_out |= !field;
    if (!field)
        return;
    field->records++;
    uint64_t hash = XXH3_64bits(value.data, value.len);
    struct counted_value *counted = g_hash_table_lookup(field->values, &hash);
    if (counted) {
        counted->records++;
        return;
    }

    if (g_hash_table_size(field->values) == MAX_EXACT_VALUES)
        thin_out(counts, field);
    if (counts->memory_used > counts->memory)
        keep_to_memory(counts);
    if (field->registers)
        add_to_registers(field->registers, hash);
    counted = g_malloc(sizeof *counted + MIN(value.len, MAX_SHOWN_VALUE));
    *counted = (struct counted_value){ hash, 1, field->most_dropped, value.len };
    memcpy(counted->text, value.data, shown_text(counted).len);
    counts->memory_used += size_of(counted);
    g_hash_table_add(field->values, counted);
}

bool field_counts_left_some_out(const struct field_counts *counts)
{
    return counts->left_some_out;
}

static int commonest_value_first(const void *a, const void *b)
{
    const struct value_count *left = a, *right = b;
    int order = largest_first(&left->records, &right->records);
    return order ? order : bytes_compare(left->value, right->value);
}

static GArray *top_values(const struct counted_field *field, size_t top)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(struct value_count));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, field->values);
    for (void *key; g_hash_table_iter_next(&iterator, &key, NULL);) {
        const struct counted_value *value = key;
        struct value_count count = { shown_text(value), value->records,
                                     value->len > MAX_SHOWN_VALUE };
        while (count.is_cut && count.value.len > MAX_SHOWN_VALUE - 4 &&
               (count.value.data[--count.value.len] & 0xc0) == 0x80)
            continue;
        g_array_append_val(values, count);
    }
    g_array_sort(values, commonest_value_first);
    return g_array_set_size(values, MIN(values->len, top));
}

static int commonest_field_first(const void *a, const void *b)
{
    return largest_first(&((const struct field_count *)a)->records,
                         &((const struct field_count *)b)->records);
}

static void clear_count(void *count)
{
    g_array_unref(((struct field_count *)count)->top);
}

GArray *field_counts_list(const struct field_counts *counts, size_t top)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct field_count));
    g_array_set_clear_func(list, clear_count);
    for (guint i = 0; i < counts->fields->len; i++) {
        const struct counted_field *field = &g_array_index(counts->fields, struct counted_field, i);
        struct field_count count = {
            .name = field->name,
            .records = field->records,
            .distinct = field->registers ? MIN(estimate_distinct(field->registers), field->records)
                                         : g_hash_table_size(field->values),
            .is_exact = !field->registers,
            .top = top_values(field, top),
        };
        g_array_append_val(list, count);
    }
    g_array_sort(list, commonest_field_first);
    return list;
}
