/* MyBatis's log as runnable SQL. The writer pairs each Parameters with its Preparing; the files in
 * mybatis/ read the lines, divide the values, write SQL and remember statements. */
#include "core/output/format.h"
#include "core/output/formats/mybatis/sql.h"
#include "core/output/formats/mybatis/statements.h"
#include "rules/keys.h"

struct writer {
    struct statements *statements;
    struct parameters *parameters;
    GPtrArray *candidates; /* struct statement *, oldest first, for the present Parameters */
    GString *unit;
    uint64_t records; /* that the unit accounts for */
};

static void mybatis_encode(const struct output_record *record, GString *out)
{
    events_encode(record->text, out);
}

static void *writer_new(const struct rule *rule)
{
    struct writer *writer = g_new0(struct writer, 1);
    writer->statements = statements_new(rule->dialect);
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

static bool same_numbers(const struct statement *statement, const struct event *event)
{
    return strcmp(statement->event.numbers, event->numbers) == 0;
}

static struct statement *prepare(struct writer *writer, const struct event *event,
                                 struct bytes encoded, const struct unit_output *out)
{
    /* A thread runs one statement at a time. Without its name, several may be under way. */
    const GList *link = statements_of(writer->statements, event->caller);
    while (event->names_thread && link) {
        struct statement *earlier = link->data;
        link = link->next;
        if (same_numbers(earlier, event))
            retire(writer, earlier, out);
    }
    struct statement *statement = statements_add(writer->statements, encoded), *surplus;
    while ((surplus = statements_surplus(writer->statements, event->caller)))
        retire(writer, surplus, out);
    return statement;
}

/* Higher is likelier: by how the values fit, and then one that waits before one that has run. */
static unsigned likelihood(struct writer *writer, const struct statement *statement)
{
    const struct sql_value *values;
    enum fit fit = parameters_divide(writer->parameters, statement->placeholders, &values);
    return 2 * fit + !statement->executed;
}

static void find_candidates(struct writer *writer, const struct event *event)
{
    const GList *first = statements_of(writer->statements, event->caller);
    bool numbers_tell = false;
    for (const GList *link = first; link; link = link->next)
        numbers_tell |= same_numbers(link->data, event);

    unsigned best = 0;
    g_ptr_array_set_size(writer->candidates, 0);
    for (const GList *link = first; link; link = link->next) {
        struct statement *statement = link->data;
        if (numbers_tell && !same_numbers(statement, event))
            continue;
        unsigned rank = first->next ? likelihood(writer, statement) : 0;
        /* A batch goes on with the statement that ran last. */
        if (rank > best || (rank == best && statement->executed))
            g_ptr_array_set_size(writer->candidates, 0);
        if (rank >= best)
            g_ptr_array_add(writer->candidates, statement);
        best = MAX(best, rank);
    }
}

static bool candidates_agree(const GPtrArray *candidates)
{
    const struct statement *first = candidates->pdata[0];
    for (guint i = 1; i < candidates->len; i++)
        if (!bytes_equal(first->event.body, ((struct statement *)candidates->pdata[i])->event.body))
            return false;
    return true;
}

/* The candidates stay in doubt until there has been a Parameters line for each of them. */
static void doubt(struct writer *writer, const struct event *event, const struct unit_output *out)
{
    GPtrArray *candidates = writer->candidates;
    begin_unsettled(writer, "several statements fit these values, and the log names no thread",
                    out);
    for (guint i = 0; i < candidates->len; i++) {
        struct statement *statement = candidates->pdata[i];
        if (!statement->doubts++)
            quote_statement(writer, statement);
    }
    sql_append_comment(writer->unit, event->text);

    if (((struct statement *)candidates->pdata[0])->doubts >= candidates->len)
        for (guint i = 0; i < candidates->len; i++)
            statements_remove(writer->statements, candidates->pdata[i]);
}

/* Why the statement cannot be written with the present parameters, or NULL and their values. */
static const char *settle(struct writer *writer, const struct statement *statement,
                          const struct sql_value **values)
{
    if (statement->flaw)
        return statement->flaw;
    if (parameters_are_cut_off(writer->parameters))
        return "the values are cut off; if one holds a line end, set `multiline = yes`";
    enum fit fit = parameters_divide(writer->parameters, statement->placeholders, values);
    if (fit == FIT_NONE)
        return "the number of values is not the number of placeholders";
    if (fit == FIT_AMBIGUOUS)
        return "the values can be divided among the placeholders in more than one way";
    const char *flaw = NULL;
    for (size_t i = 0; !flaw && i < statement->placeholders; i++)
        flaw = sql_value_flaw((*values)[i], statement->dialect);
    return flaw;
}

static void append_heading(GString *out, struct bytes prefix)
{
    while (prefix.len && strchr(" \t-:|", prefix.data[prefix.len - 1]))
        prefix.len--;
    if (prefix.len)
        sql_append_comment(out, prefix);
}

static void execute(struct writer *writer, const struct event *event, const struct unit_output *out)
{
    struct bytes other_lines = parameters_read(writer->parameters, event->body);
    find_candidates(writer, event);
    if (!writer->candidates->len) {
        begin_unsettled(writer, "no Preparing line came before", out);
        sql_append_comment(writer->unit, event->text);
        return;
    }
    if (!candidates_agree(writer->candidates)) {
        doubt(writer, event, out);
        return;
    }

    struct statement *statement = writer->candidates->pdata[0];
    statement->executed = true;
    statements_touch(writer->statements, statement);
    const struct sql_value *values;
    const char *flaw = settle(writer, statement, &values);
    if (flaw) {
        begin_unsettled(writer, flaw, out);
        quote_statement(writer, statement);
        sql_append_comment(writer->unit, event->text);
        return;
    }
    append_heading(writer->unit, event->prefix);
    sql_append_statement(writer->unit, statement->event.body, statement->dialect, values);
    account_for(writer, statement);
    if (other_lines.len)
        sql_append_comment(writer->unit, other_lines);
}

static void writer_write(void *state, struct bytes encoded, const struct unit_output *out)
{
    struct writer *writer = state;
    struct event event;
    uint32_t records = 1; /* the first event stands for the record */
    for (const char *start = encoded.data; event_take(&encoded, &event); start = encoded.data) {
        if (event.kind == EVENT_PREPARING) {
            struct bytes own = { start, encoded.data - start };
            prepare(writer, &event, own, out)->records = records;
        } else {
            writer->records = records;
            if (event.kind == EVENT_PARAMETERS)
                execute(writer, &event, out);
            else
                sql_append_comment(writer->unit, event.text);
            put_unit(writer, out);
        }
        records = 0;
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
    .traits = TERM_WRITES_SQL,
    .encode = mybatis_encode,
    .writer = &(const struct record_writer){ .new = writer_new,
                                             .free = writer_free,
                                             .write = writer_write,
                                             .flush = writer_flush,
                                             .buffered = writer_buffered,
                                             .save = writer_save,
                                             .restore = writer_restore },
};
