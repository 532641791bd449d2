/* MyBatis's log as runnable SQL. The writer settles each statement or says why not; the files in
 * mybatis/ read the lines, pair them, divide the values, mask, and write SQL. */
#include "core/format/format.h"
#include "core/format/formats/mybatis/pairing.h"
#include "rules/file/keys.h"
#include "rules/route/mask.h"

struct writer {
    enum sql_dialect dialect;
    struct sql_masker *masker; /* NULL without masks */
    struct statements *statements;
    struct parameters *parameters;
    GPtrArray *candidates; /* struct statement *, oldest first, for the present Parameters */
    GString *sql, *unit;
    uint64_t records; /* that the unit accounts for */
};

static void mybatis_encode(const struct output_record *record, GString *out)
{
    events_encode(record->text, record->fields, out);
}

static void *writer_new(const struct rule *rule)
{
    struct writer *writer = g_new0(struct writer, 1);
    writer->dialect = rule->dialect;
    writer->masker = sql_masker_new(rule->set, rule->dialect);
    writer->statements = statements_new(rule->dialect, writer->masker);
    writer->sql = g_string_new(NULL);
    writer->parameters = parameters_new();
    writer->candidates = g_ptr_array_new();
    writer->unit = g_string_new(NULL);
    return writer;
}

static void writer_free(void *state)
{
    struct writer *writer = state;
    statements_free(writer->statements);
    parameters_free(writer->parameters);
    g_ptr_array_unref(writer->candidates);
    g_string_free(writer->unit, true);
    g_string_free(writer->sql, true);
    sql_masker_free(writer->masker);
    g_free(writer);
}

static void put_unit(struct writer *writer, const struct unit_output *out)
{
    out->put(out->context, bytes_in(writer->unit), writer->records);
    buffer_clear(writer->unit);
    writer->records = 0;
}

static void account_for(struct writer *writer, struct statement *statement)
{
    writer->records += statement->records;
    statement->records = 0;
}

static void begin_unsettled(struct writer *writer, const char *reason,
                            const struct unit_output *out)
{
    g_string_append_printf(writer->unit, "-- UNSETTLED: %s\n", reason);
    report_tally(out->report, TALLY_UNSETTLED_SQL, 1);
}

static void quote_statement(struct writer *writer, struct statement *statement)
{
    sql_append_comment(writer->unit, statement->event.text);
    account_for(writer, statement);
}

/* Forgets a statement, and writes it if that has not happened yet. */
static void retire(struct writer *writer, struct statement *statement,
                   const struct unit_output *out)
{
    if (!statement->executed && !statement->doubts) {
        begin_unsettled(writer, "no Parameters line followed", out);
        quote_statement(writer, statement);
        put_unit(writer, out);
    }
    statements_remove(writer->statements, statement);
}

/* A thread runs one statement at a time, so one that still waits has failed. Without the thread's
 * name, several may be under way. */
static bool is_outdated(const struct statement *earlier, const struct statement *statement)
{
    const struct event *old = &earlier->event, *event = &statement->event;
    if (earlier->executed)
        return bytes_equal(old->body, event->body) && strcmp(old->ids, event->ids) == 0;
    return event->names_thread && strcmp(old->numbers, event->numbers) == 0;
}

static struct statement *prepare(struct writer *writer, const struct event *event,
                                 const struct unit_output *out)
{
    struct statement *statement = statements_add(writer->statements, event), *surplus;
    const GList *link = statements_of(writer->statements, event->caller);
    while (link->data != statement) {
        struct statement *earlier = link->data;
        link = link->next;
        if (is_outdated(earlier, statement))
            retire(writer, earlier, out);
    }
    while ((surplus = statements_surplus(writer->statements, event->caller)))
        retire(writer, surplus, out);
    return statement;
}

static void quote_text(struct writer *writer, struct bytes text)
{
    sql_append_comment(writer->unit,
                       writer->masker ? sql_masker_apply_to_text(writer->masker, text) : text);
}

static void quote_with_body(struct writer *writer, const struct event *event, struct bytes body)
{
    g_autoptr(GString) text =
        g_string_new_len(event->text.data, event->body.data - event->text.data);
    bytes_append(text, body);
    sql_append_comment(writer->unit, bytes_in(text));
}

/* Which value is the secret is not known, so all are hidden. */
static void quote_parameters(struct writer *writer, const struct event *event)
{
    for (guint i = 0; writer->masker && i < writer->candidates->len; i++) {
        const struct statement *statement = writer->candidates->pdata[i];
        if (sql_masker_expects_secret(writer->masker, statement->event.body)) {
            quote_with_body(writer, event, bytes_of(MASK_TEXT));
            return;
        }
    }
    quote_text(writer, event->text);
}

static bool candidates_agree(const GPtrArray *candidates)
{
    const struct statement *first = candidates->pdata[0];
    for (guint i = 1; i < candidates->len; i++)
        if (!bytes_equal(first->event.body, ((struct statement *)candidates->pdata[i])->event.body))
            return false;
    return true;
}

/* Candidates that wait go on waiting until there has been a Parameters line for each of them. */
static void doubt(struct writer *writer, const struct event *event, const struct unit_output *out)
{
    GPtrArray *candidates = writer->candidates;
    begin_unsettled(writer,
                    event->names_thread
                        ? "several statements fit these values, and MyBatis may have used any again"
                        : "several statements fit these values, and the log names no thread",
                    out);
    uint32_t waiting = 0;
    for (guint i = 0; i < candidates->len; i++) {
        struct statement *statement = candidates->pdata[i];
        waiting += !statement->executed;
        if (!statement->doubts++)
            quote_statement(writer, statement);
    }
    quote_parameters(writer, event);

    bool all_have_run = ((struct statement *)candidates->pdata[0])->doubts >= waiting;
    for (guint i = 0; all_have_run && i < candidates->len; i++)
        ((struct statement *)candidates->pdata[i])->executed = true;
}

/* Puts the statement into writer->sql, or says why it cannot be written. */
static const char *finish(struct writer *writer, struct bytes sql, const struct sql_value *values)
{
    buffer_clear(writer->sql);
    sql_append_statement(writer->sql, sql, writer->dialect, values);
    if (writer->masker) {
        struct bytes masked = sql_masker_apply(writer->masker, bytes_in(writer->sql));
        buffer_clear(writer->sql);
        bytes_append(writer->sql, masked);
        if (sql_is_masked(masked, writer->dialect))
            return SQL_MASK_FLAW;
    }
    return sql_statement_flaw(bytes_in(writer->sql), writer->dialect);
}

/* The same with the present parameters. */
static const char *settle(struct writer *writer, struct statement *statement)
{
    const struct sql_shape *shape = &statement->shape;
    if (shape->flaw)
        return shape->flaw;
    if (parameters_are_cut_off(writer->parameters))
        return "the values are cut off; if one holds a line end, set `multiline = yes`";
    const struct sql_value *values;
    enum fit fit = parameters_divide(writer->parameters, shape->placeholders, &values);
    if (fit == FIT_NONE)
        return "the number of values is not the number of placeholders";
    if (fit == FIT_AMBIGUOUS)
        return "the values can be divided among the placeholders in more than one way";
    if (fit == FIT_JOINED && shape->has_mark_in_comment)
        return SQL_COMMENT_FLAW;
    pairing_learn(statement, values);
    const char *flaw = NULL;
    for (size_t i = 0; !flaw && i < shape->placeholders; i++)
        flaw = sql_value_flaw(values[i], writer->dialect);
    if (flaw)
        return flaw;
    struct bytes sql = statement->event.body;
    if (writer->masker)
        values = sql_masker_apply_to_values(writer->masker, sql, values, shape->placeholders);
    return finish(writer, sql, values);
}

static void append_finished(struct writer *writer, struct bytes prefix)
{
    while (prefix.len && strchr(" \t-:|", prefix.data[prefix.len - 1]))
        prefix.len--;
    if (prefix.len)
        sql_append_comment(writer->unit, prefix);
    bytes_append(writer->unit, bytes_in(writer->sql));
}

static void execute_prepared(struct writer *writer, const struct event *event,
                             const struct unit_output *out)
{
    struct bytes other_lines = parameters_read(writer->parameters, event->body);
    pairing_find(writer->statements, event, writer->parameters, writer->candidates);
    if (!writer->candidates->len) {
        begin_unsettled(writer, "no Preparing line came before", out);
        quote_parameters(writer, event);
        return;
    }
    if (!candidates_agree(writer->candidates)) {
        doubt(writer, event, out);
        return;
    }

    struct statement *statement = writer->candidates->pdata[0];
    statement->executed = true;
    statements_touch(writer->statements, statement);
    const char *flaw = settle(writer, statement);
    if (flaw) {
        begin_unsettled(writer, flaw, out);
        quote_statement(writer, statement);
        quote_parameters(writer, event);
        return;
    }
    append_finished(writer, event->prefix);
    account_for(writer, statement);
    if (other_lines.len)
        quote_text(writer, other_lines);
}

static void execute_plain(struct writer *writer, const struct event *event,
                          const struct unit_output *out)
{
    struct sql_shape shape = sql_inspect(event->body, writer->dialect);
    const char *flaw = shape.flaw           ? shape.flaw
                       : shape.placeholders ? "the SQL has a `?`, and was run without values"
                                            : finish(writer, event->body, NULL);
    if (!flaw) {
        append_finished(writer, event->prefix);
        return;
    }
    begin_unsettled(writer, flaw, out);
    quote_with_body(writer, event,
                    writer->masker ? sql_masker_apply(writer->masker, event->body) : event->body);
}

static void writer_write(void *state, struct bytes encoded, const struct unit_output *out)
{
    struct writer *writer = state;
    struct event event;
    /* The first event stands for the record. */
    for (uint32_t records = 1; event_take(&encoded, &event); records = 0) {
        if (event.kind == EVENT_PREPARING) {
            prepare(writer, &event, out)->records = records;
            continue;
        }
        writer->records = records;
        if (event.kind == EVENT_PARAMETERS) {
            execute_prepared(writer, &event, out);
        } else if (event.kind == EVENT_EXECUTING) {
            execute_plain(writer, &event, out);
        } else {
            if (event.kind == EVENT_QUOTATION)
                begin_unsettled(writer, EVENT_QUOTATION_FLAW, out);
            quote_text(writer, event.text);
        }
        put_unit(writer, out);
    }
}

static void writer_flush(void *state, bool final, const struct unit_output *out)
{
    struct writer *writer = state;
    const GList *oldest;
    while (final && (oldest = statements_all(writer->statements)))
        retire(writer, oldest->data, out);
}

static size_t writer_buffered(const void *state G_GNUC_UNUSED)
{
    return 0;
}

static GVariant *writer_save(const void *state)
{
    return statements_save(((const struct writer *)state)->statements);
}

static void writer_restore(void *state, GVariant *saved)
{
    statements_restore(((struct writer *)state)->statements, saved);
}

const struct output_format mybatis_format = {
    .name = "mybatis",
    .help = "runnable SQL from MyBatis's Preparing and Parameters lines",
    .traits = CHOICE_WRITES_SQL,
    .encode = mybatis_encode,
    .writer = &(const struct record_writer){ .new = writer_new,
                                             .free = writer_free,
                                             .write = writer_write,
                                             .flush = writer_flush,
                                             .buffered = writer_buffered,
                                             .save = writer_save,
                                             .restore = writer_restore },
};
