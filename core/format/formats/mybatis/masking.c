#include "core/format/formats/mybatis/masking.h"

#include "core/format/formats/mybatis/columns.h"

enum { MAX_KNOWN_NAMES = 10000, MAX_NAME_LENGTH = 128, MAX_PREPARED_BYTES = 1 << 20 };

/* What is known of a statement with placeholders. */
struct prepared {
    GString *masked;
    GByteArray *lacks_column; /* by placeholder */
};

struct sql_masker {
    struct masker *masker;
    enum sql_dialect dialect;
    GHashTable *names;    /* to whether any value is a secret under that name */
    GHashTable *prepared; /* from SQL, as GBytes, to struct prepared */
    size_t prepared_bytes;
    bool hides_without_column;
    GArray *expressions, *items, *values;
    GByteArray *is_secret; /* by expression */
    GString *trial, *half_masked, *masked;
};

static void prepared_free(void *data)
{
    struct prepared *prepared = data;
    g_string_free(prepared->masked, true);
    g_byte_array_unref(prepared->lacks_column);
    g_free(prepared);
}

struct sql_masker *sql_masker_new(const struct ruleset *rules, enum sql_dialect dialect)
{
    if (!rules || !rules->mask_count)
        return NULL;
    struct sql_masker *masker = g_new(struct sql_masker, 1);
    *masker = (struct sql_masker){
        .masker = masker_new(rules),
        .dialect = dialect,
        .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .prepared = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                          (GDestroyNotify)g_bytes_unref, prepared_free),
        .values = g_array_new(false, false, sizeof(struct sql_value)),
        .expressions = g_array_new(false, false, sizeof(struct sql_expression)),
        .items = g_array_new(false, false, sizeof(struct sql_item)),
        .is_secret = g_byte_array_new(),
        .trial = g_string_new(NULL),
        .half_masked = g_string_new(NULL),
        .masked = g_string_new(NULL),
    };
    masker->hides_without_column = masker_hides_parameters(masker->masker);
    return masker;
}

void sql_masker_free(struct sql_masker *masker)
{
    if (!masker)
        return;
    masker_free(masker->masker);
    g_hash_table_unref(masker->names);
    g_hash_table_unref(masker->prepared);
    g_array_unref(masker->values);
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
    const struct sql_expression *expressions = (const void *)masker->expressions->data;
    for (size_t i = count; i-- > 0;) /* as in `lower(password) = ?` */
        is_secret[expressions[i].outer] |= is_secret[i] && expressions[i].is_argument;
    for (size_t i = 0; i < count; i++)
        is_secret[i] |= is_secret[expressions[i].outer];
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

/* Only a date, and perhaps its time, is known by its shape to be no secret. */
static bool may_be_secret(struct bytes string)
{
    static const char shape[] = "0000-00-00 00:00:00.000000000";
    if (string.len < strlen("0000-00-00") || string.len > strlen(shape))
        return string.len > 0;
    for (size_t i = 0; i < string.len; i++)
        if (shape[i] == '0'
                ? !g_ascii_isdigit(string.data[i])
                : string.data[i] != shape[i] && !(shape[i] == ' ' && string.data[i] == 'T'))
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
    if (masker->hides_without_column && item->is_by_position &&
        !g_ascii_isdigit(item->text.data[0]))
        return may_be_secret(bare);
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

static const struct prepared *prepared_for(struct sql_masker *masker, struct bytes sql)
{
    g_autoptr(GBytes) key = g_bytes_new_static(sql.data, sql.len);
    struct prepared *prepared = g_hash_table_lookup(masker->prepared, key);
    if (prepared)
        return prepared;
    prepared = g_new(struct prepared, 1);
    *prepared = (struct prepared){ g_string_new(NULL), g_byte_array_new() };
    bytes_append(prepared->masked, sql_masker_apply(masker, sql));
    sql_find_columns(sql, masker->dialect, masker->expressions, masker->items);
    for (size_t i = 0; i < masker->items->len; i++) {
        const struct sql_item *item = item_at(masker, i);
        uint8_t lacks_column = item->is_by_position || !item->follows_column;
        if (item->kind == ITEM_PLACEHOLDER)
            g_byte_array_append(prepared->lacks_column, &lacks_column, 1);
    }
    if (masker->prepared_bytes > MAX_PREPARED_BYTES) {
        g_hash_table_remove_all(masker->prepared);
        masker->prepared_bytes = 0;
    }
    masker->prepared_bytes += sql.len + prepared->masked->allocated_len;
    g_hash_table_insert(masker->prepared, g_bytes_new(sql.data, sql.len), prepared);
    return prepared;
}

struct bytes sql_masker_apply_to_prepared(struct sql_masker *masker, struct bytes sql)
{
    return bytes_in(prepared_for(masker, sql)->masked);
}

const struct sql_value *sql_masker_apply_to_values(struct sql_masker *masker, struct bytes sql,
                                                   const struct sql_value *values, size_t count)
{
    if (!masker->hides_without_column || !count)
        return values;
    const GByteArray *lacks_column = prepared_for(masker, sql)->lacks_column;
    g_array_append_vals(g_array_set_size(masker->values, 0), values, count);
    struct sql_value *copies = (void *)masker->values->data;
    for (size_t i = 0; i < count; i++)
        if ((i >= lacks_column->len || lacks_column->data[i]) && copies[i].kind == SQL_STRING &&
            may_be_secret(copies[i].text))
            copies[i].text = bytes_of(MASK_TEXT);
    return copies;
}

struct bytes sql_masker_apply_to_text(struct sql_masker *masker, struct bytes text)
{
    struct bytes masked = masker_apply(masker->masker, text, NULL);
    return masked.data ? masked : bytes_of(MASK_TEXT);
}
