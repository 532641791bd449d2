#include "core/format/formats/mybatis/statements.h"

enum { MAX_PER_CALLER = 256, MAX_STATEMENTS = 4096, MAX_BYTES = 8 << 20 };

/* The text of each Preparing, executed, doubts and records; from version 2, its types as well. */
#define SAVED_TYPE_1 "(sa(aybuu))"
#define SAVED_TYPE "(sa(aybuuay))"
#define SAVED_VERSION "mybatis 2"

struct statements {
    enum sql_dialect dialect;
    struct sql_masker *masker;
    GQueue by_age;
    GHashTable *by_caller; /* of GQueue; the links of both are part of the statements */
    size_t bytes;
};

struct statements *statements_new(enum sql_dialect dialect, struct sql_masker *masker)
{
    struct statements *statements = g_new0(struct statements, 1);
    statements->dialect = dialect;
    statements->masker = masker;
    statements->by_caller = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return statements;
}

void statements_free(struct statements *statements)
{
    while (statements->by_age.head)
        statements_remove(statements, statements->by_age.head->data);
    g_hash_table_unref(statements->by_caller);
    g_free(statements);
}

static GQueue *queue_of(const struct statements *statements, const char *caller)
{
    return g_hash_table_lookup(statements->by_caller, caller);
}

static struct bytes store(char **place, struct bytes text)
{
    struct bytes stored = { *place, text.len };
    *place = mempcpy(*place, text.data, text.len);
    return stored;
}

static const char *store_string(char **place, const char *text)
{
    return store(place, (struct bytes){ text, strlen(text) + 1 }).data;
}

static struct statement *statement_new(const struct event *event, struct bytes sql,
                                       enum sql_dialect dialect)
{
    struct sql_shape shape = sql_inspect(sql, dialect);
    struct bytes head = bytes_slice(event->text, 0, event->body.data - event->text.data);
    size_t size = sizeof(struct statement) + head.len + sql.len + strlen(event->caller) + 1 +
                  strlen(event->numbers) + 1 + strlen(event->ids) + 1 + shape.placeholders;
    struct statement *statement = g_malloc0(size);
    *statement = (struct statement){ .event = *event,
                                     .shape = shape,
                                     .by_age.data = statement,
                                     .by_caller.data = statement,
                                     .size = size };
    char *place = statement->storage;
    statement->event.text = (struct bytes){ place, head.len + sql.len };
    statement->event.prefix.data = store(&place, head).data;
    statement->event.body = store(&place, sql);
    statement->event.caller = store_string(&place, event->caller);
    statement->event.numbers = store_string(&place, event->numbers);
    statement->event.ids = store_string(&place, event->ids);
    statement->types = (uint8_t *)place;
    return statement;
}

struct statement *statements_add(struct statements *statements, const struct event *preparing)
{
    struct bytes sql = statements->masker
                           ? sql_masker_apply_to_prepared(statements->masker, preparing->body)
                           : preparing->body;
    struct statement *statement = statement_new(preparing, sql, statements->dialect);
    GQueue *queue = queue_of(statements, statement->event.caller);
    if (!queue) {
        queue = g_new0(GQueue, 1);
        g_hash_table_insert(statements->by_caller, g_strdup(statement->event.caller), queue);
    }
    g_queue_push_tail_link(queue, &statement->by_caller);
    g_queue_push_tail_link(&statements->by_age, &statement->by_age);
    statements->bytes += statement->size;
    return statement;
}

void statements_remove(struct statements *statements, struct statement *statement)
{
    GQueue *queue = queue_of(statements, statement->event.caller);
    g_queue_unlink(queue, &statement->by_caller);
    if (!queue->length)
        g_hash_table_remove(statements->by_caller, statement->event.caller);
    g_queue_unlink(&statements->by_age, &statement->by_age);
    statements->bytes -= statement->size;
    g_free(statement);
}

static void move_to_tail(GQueue *queue, GList *link)
{
    g_queue_unlink(queue, link);
    g_queue_push_tail_link(queue, link);
}

void statements_touch(struct statements *statements, struct statement *statement)
{
    move_to_tail(queue_of(statements, statement->event.caller), &statement->by_caller);
    move_to_tail(&statements->by_age, &statement->by_age);
}

const GList *statements_all(const struct statements *statements)
{
    return statements->by_age.head;
}

const GList *statements_of(const struct statements *statements, const char *caller)
{
    const GQueue *queue = queue_of(statements, caller);
    return queue ? queue->head : NULL;
}

struct statement *statements_surplus(const struct statements *statements, const char *caller)
{
    const GQueue *queue = queue_of(statements, caller), *all = &statements->by_age;
    if (queue && queue->length > MAX_PER_CALLER)
        return queue->head->data;
    /* The newest stays, however large it is. */
    bool full = all->length > MAX_STATEMENTS || (statements->bytes > MAX_BYTES && all->length > 1);
    return full ? all->head->data : NULL;
}

static GVariant *byte_array(const void *data, size_t len)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, data, len, 1);
}

GVariant *statements_save(const struct statements *statements)
{
    GVariantBuilder list;
    g_variant_builder_init(&list, G_VARIANT_TYPE("a(aybuuay)"));
    for (const GList *link = statements->by_age.head; link; link = link->next) {
        const struct statement *statement = link->data;
        struct bytes text = statement->event.text;
        g_variant_builder_add(&list, "(@aybuu@ay)", byte_array(text.data, text.len),
                              statement->executed, statement->doubts, statement->records,
                              byte_array(statement->types, statement->shape.placeholders));
    }
    return g_variant_new(SAVED_TYPE, SAVED_VERSION, &list);
}

static void restore_statement(struct statements *statements, GVariant *saved)
{
    g_autoptr(GVariant) text = g_variant_get_child_value(saved, 0);
    if (!g_variant_get_size(text))
        return;
    g_autoptr(GString) encoded = g_string_new(NULL);
    events_encode((struct bytes){ g_variant_get_data(text), g_variant_get_size(text) }, NULL,
                  encoded);
    struct bytes events = bytes_in(encoded);
    struct event event;
    if (!event_take(&events, &event))
        return;
    struct statement *statement = statements_add(statements, &event);
    if (event.kind != EVENT_PREPARING)
        statement->shape.flaw = EVENT_QUOTATION_FLAW;
    gboolean executed;
    g_variant_get_child(saved, 1, "b", &executed);
    g_variant_get_child(saved, 2, "u", &statement->doubts);
    g_variant_get_child(saved, 3, "u", &statement->records);
    statement->executed = executed;
    g_autoptr(GVariant) types =
        g_variant_n_children(saved) > 4 ? g_variant_get_child_value(saved, 4) : NULL;
    if (types && g_variant_get_size(types) &&
        g_variant_get_size(types) == statement->shape.placeholders)
        memcpy(statement->types, g_variant_get_data(types), statement->shape.placeholders);
}

void statements_restore(struct statements *statements, GVariant *saved)
{
    if (!g_variant_is_of_type(saved, G_VARIANT_TYPE(SAVED_TYPE)) &&
        !g_variant_is_of_type(saved, G_VARIANT_TYPE(SAVED_TYPE_1)))
        return;
    g_autoptr(GVariant) list = g_variant_get_child_value(saved, 1);
    for (size_t i = 0; i < g_variant_n_children(list); i++) {
        g_autoptr(GVariant) item = g_variant_get_child_value(list, i);
        restore_statement(statements, item);
    }
}
