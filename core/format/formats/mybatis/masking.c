#include "core/format/formats/mybatis/masking.h"

#include "core/format/formats/mybatis/columns.h"

enum { MAX_KNOWN_NAMES = 10000, MAX_NAME_LENGTH = 128 };

struct sql_masker {
    struct masker *masker;
    enum sql_dialect dialect;
    GHashTable *names; /* to whether any value is a secret under that name */
    GArray *expressions, *items;
    GByteArray *is_secret; /* by expression */
    GString *trial, *half_masked, *masked;
};

struct sql_masker *sql_masker_new(const struct ruleset *rules, enum sql_dialect dialect)
{
    if (!rules || !rules->mask_count)
        return NULL;
    struct sql_masker *masker = g_new(struct sql_masker, 1);
    *masker = (struct sql_masker){
        .masker = masker_new(rules),
        .dialect = dialect,
        .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .expressions = g_array_new(false, false, sizeof(struct sql_expression)),
        .items = g_array_new(false, false, sizeof(struct sql_item)),
        .is_secret = g_byte_array_new(),
        .trial = g_string_new(NULL),
        .half_masked = g_string_new(NULL),
        .masked = g_string_new(NULL),
    };
    return masker;
}

void sql_masker_free(struct sql_masker *masker)
{
    if (!masker)
        return;
    masker_free(masker->masker);
    g_hash_table_unref(masker->names);
    g_array_unref(masker->expressions);
    g_array_unref(masker->items);
    g_byte_array_unref(masker->is_secret);
    g_string_free(masker->trial, true);
    g_string_free(masker->half_masked, true);
    g_string_free(masker->masked, true);
    g_free(masker);
}

/* A mask finds its own stars again, which is no reason to hide more. */
static bool is_masked_already(struct bytes text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!strchr("*'\",;) ", text.data[i]))
            return false;
    return true;
}

static bool masks_value(struct sql_masker *masker, struct bytes name, const char *sign,
                        struct bytes value)
{
    buffer_clear(masker->trial);
    bytes_append(masker->trial, bytes_slice(name, 0, MIN(name.len, MAX_NAME_LENGTH)));
    g_string_append(masker->trial, sign);
    size_t start = masker->trial->len;
    bytes_append(masker->trial, value);
    const GArray *secrets = masker_find(masker->masker, bytes_in(masker->trial));
    for (guint i = 0; secrets && i < secrets->len; i++) {
        struct span span = g_array_index(secrets, struct span, i);
        if (span.until > start && !is_masked_already(bytes_slice(
                                      bytes_in(masker->trial), MAX(span.from, start), span.until)))
            return true;
    }
    return !secrets;
}

static bool is_secret_name(struct sql_masker *masker, struct bytes name)
{
    g_autofree char *key = g_strndup(name.data, MIN(name.len, MAX_NAME_LENGTH));
    void *known;
    if (g_hash_table_lookup_extended(masker->names, key, NULL, &known))
        return known;
    bool is_secret = masks_value(masker, name, " = ", bytes_of("'x'")) ||
                     masks_value(masker, name, "=", bytes_of("x"));
    if (g_hash_table_size(masker->names) == MAX_KNOWN_NAMES)
        g_hash_table_remove_all(masker->names);
    g_hash_table_insert(masker->names, g_steal_pointer(&key), GINT_TO_POINTER(is_secret));
    return is_secret;
}

static const struct sql_item *item_at(const struct sql_masker *masker, size_t index)
{
    return &g_array_index(masker->items, struct sql_item, index);
}

/* An expression with a secret name keeps secret all that is in it. */
static void find_secret_expressions(struct sql_masker *masker, struct bytes sql)
{
    sql_find_columns(sql, masker->dialect, masker->expressions, masker->items);
    size_t count = masker->expressions->len;
    uint8_t *is_secret = memset(g_byte_array_set_size(masker->is_secret, count)->data, 0, count);
    for (size_t i = 0; i < masker->items->len; i++) {
        const struct sql_item *item = item_at(masker, i);
        if (item->kind == ITEM_NAME && item->text.len && is_secret_name(masker, item->text))
            is_secret[item->expression] = true;
    }
    for (size_t i = 0; i < count; i++)
        is_secret[i] |=
            is_secret[g_array_index(masker->expressions, struct sql_expression, i).outer];
}

bool sql_masker_expects_secret(struct sql_masker *masker, struct bytes sql)
{
    find_secret_expressions(masker, sql);
    for (size_t i = 0; i < masker->items->len; i++)
        if (item_at(masker, i)->kind == ITEM_PLACEHOLDER &&
            masker->is_secret->data[item_at(masker, i)->expression])
            return true;
    return false;
}

static bool is_secret_literal(struct sql_masker *masker, const struct sql_item *item)
{
    if (masker->is_secret->data[item->expression])
        return true;
    struct bytes column =
        g_array_index(masker->expressions, struct sql_expression, item->expression).column;
    struct bytes bare = item->text;
    if (bare.len > 1 && bare.data[0] == '\'')
        bare = bytes_slice(bare, 1, bare.len - 1);
    return column.len && (masks_value(masker, column, " = ", item->text) ||
                          masks_value(masker, column, "=", bare));
}

static void mask_by_columns(struct sql_masker *masker, struct bytes sql, GString *out)
{
    find_secret_expressions(masker, sql);
    size_t done = 0;
    for (size_t i = 0; i < masker->items->len; i++) {
        const struct sql_item *item = item_at(masker, i);
        if (item->kind != ITEM_LITERAL || !is_secret_literal(masker, item))
            continue;
        bytes_append(out, bytes_slice(sql, done, item->text.data - sql.data));
        g_string_append(out, "'" MASK_TEXT "'");
        done = item->text.data + item->text.len - sql.data;
    }
    bytes_append(out, bytes_slice(sql, done, sql.len));
}

/* A secret that touches literals takes them whole, and leaves the code between them, so that the
 * quotes stay balanced. */
static bool mask_in_place(struct sql_masker *masker, struct bytes sql, GString *out)
{
    const GArray *secrets = masker_find(masker->masker, sql);
    if (!secrets)
        return false;
    if (secrets->len)
        sql_find_columns(sql, masker->dialect, masker->expressions, masker->items);
    size_t done = 0, next = 0;
    for (guint i = 0; i < secrets->len; i++) {
        struct span span = g_array_index(secrets, struct span, i);
        if (is_masked_already(bytes_slice(sql, span.from, span.until)))
            continue;
        bool touches_value = span.from < done;
        for (; next < masker->items->len; next++) {
            const struct sql_item *item = item_at(masker, next);
            if (item->kind == ITEM_NAME)
                continue;
            size_t from = item->text.data - sql.data, until = from + item->text.len;
            if (from >= span.until)
                break;
            touches_value |= until > span.from;
            if (until > span.from && item->kind == ITEM_LITERAL) {
                bytes_append(out, bytes_slice(sql, done, from));
                g_string_append(out, "'" MASK_TEXT "'");
                done = until;
            }
        }
        if (!touches_value) {
            bytes_append(out, bytes_slice(sql, done, span.from));
            g_string_append(out, MASK_TEXT);
            done = span.until;
        }
    }
    bytes_append(out, bytes_slice(sql, done, sql.len));
    return true;
}

struct bytes sql_masker_apply(struct sql_masker *masker, struct bytes sql)
{
    buffer_clear(masker->half_masked);
    buffer_clear(masker->masked);
    if (!mask_in_place(masker, sql, masker->half_masked))
        return bytes_of(MASK_TEXT);
    mask_by_columns(masker, bytes_in(masker->half_masked), masker->masked);
    return bytes_in(masker->masked);
}

struct bytes sql_masker_apply_to_text(struct sql_masker *masker, struct bytes text)
{
    struct bytes masked = masker_apply(masker->masker, text, NULL);
    return masked.data ? masked : bytes_of(MASK_TEXT);
}
