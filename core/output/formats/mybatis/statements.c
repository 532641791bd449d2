#include "core/output/formats/mybatis/statements.h"

#include "core/output/formats/mybatis/sql.h"

enum { MOST_PER_CALLER = 32, MOST_STATEMENTS = 4096, MOST_BYTES = 8 << 20 };

/* The text of each Preparing, executed, doubts and records. */
#define SAVED_TYPE "(sa(aybuu))"
#define SAVED_VERSION "mybatis 1"

struct statements {
    enum sql_dialect dialect;
    GQueue by_age;
    GHashTable *by_caller; /* of GQueue; the links of both are part of the statements */
    size_t bytes;
};

struct statements *statements_new(enum sql_dialect dialect)
{
    struct statements *statements = g_new0(struct statements, 1);
    statements->dialect = dialect;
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

struct statement *statements_add(struct statements *statements, struct bytes encoded)
{
    struct statement *statement = g_malloc(sizeof *statement + encoded.len);
    *statement = (struct statement){
        .by_age.data = statement,
        .by_caller.data = statement,
        .size = sizeof *statement + encoded.len,
    };
    encoded.data = memcpy(statement->storage, encoded.data, encoded.len);
    event_take(&encoded, &statement->event);
    statement->dialect = sql_dialect_of(statement->event.body, statements->dialect);
    statement->flaw =
        sql_inspect(statement->event.body, statement->dialect, &statement->placeholders);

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
    if (queue && queue->length > MOST_PER_CALLER)
        return queue->head->data;
    /* The newest stays, however large it is. */
    bool full =
        all->length > MOST_STATEMENTS || (statements->bytes > MOST_BYTES && all->length > 1);
    return full ? all->head->data : NULL;
}

GVariant *statements_save(const struct statements *statements)
{
    GVariantBuilder list;
    g_variant_builder_init(&list, G_VARIANT_TYPE("a(aybuu)"));
    for (const GList *link = statements->by_age.head; link; link = link->next) {
        const struct statement *statement = link->data;
        struct bytes text = statement->event.text;
        g_variant_builder_add(
            &list, "(@aybuu)",
            g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, text.data, text.len, 1),
            statement->executed, statement->doubts, statement->records);
    }
    return g_variant_new(SAVED_TYPE, SAVED_VERSION, &list);
}

static void restore_statement(struct statements *statements, GVariant *saved)
{
    g_autoptr(GVariant) text = NULL;
    gboolean executed;
    uint32_t doubts, records;
    g_variant_get(saved, "(@aybuu)", &text, &executed, &doubts, &records);
    if (!g_variant_get_size(text))
        return;
    g_autoptr(GString) encoded = g_string_new(NULL);
    events_encode((struct bytes){ g_variant_get_data(text), g_variant_get_size(text) }, encoded);
    struct statement *statement = statements_add(statements, bytes_in(encoded));
    statement->executed = executed;
    statement->doubts = doubts;
    statement->records = records;
}

void statements_restore(struct statements *statements, GVariant *saved)
{
    if (!g_variant_is_of_type(saved, G_VARIANT_TYPE(SAVED_TYPE)))
        return;
    const char *version;
    g_autoptr(GVariant) list = NULL;
    g_variant_get(saved, "(&s@a(aybuu))", &version, &list);
    for (size_t i = 0; strcmp(version, SAVED_VERSION) == 0 && i < g_variant_n_children(list); i++) {
        g_autoptr(GVariant) item = g_variant_get_child_value(list, i);
        restore_statement(statements, item);
    }
}
