#include "rules/expr/columns.h"

#include "rules/base/error.h"
#include "rules/field/words.h"

enum { MAX_PERCENT_DECIMALS = 9 };

struct parser {
    const char *at; /* on failure, the mistake */
    const struct field_scope *scope;
    struct columns *columns;
    GError **error;
};

static const struct {
    const char *name;
    struct column column;
} functions[] = {
    { "count", { .aggregate = AGGREGATE_COUNT } },
    { "distinct", { .aggregate = AGGREGATE_DISTINCT } },
    { "sum", { .aggregate = AGGREGATE_SUM } },
    { "min", { .aggregate = AGGREGATE_MIN } },
    { "max", { .aggregate = AGGREGATE_MAX } },
    { "mean", { .aggregate = AGGREGATE_MEAN } },
    { "median", { .aggregate = AGGREGATE_PERCENTILE, .part = 50, .whole = 100 } },
};

static bool refuse(const struct parser *parser, const char *reason)
{
    fail(parser->error, ERROR_USAGE, "%s", reason);
    return false;
}

static bool is_word(const char *at, const char *word)
{
    return bare_name_length(at) == strlen(word) && g_ascii_strncasecmp(at, word, strlen(word)) == 0;
}

static bool take_sign(struct parser *parser, char sign)
{
    parser->at = skip_blanks(parser->at);
    bool is_there = *parser->at == sign;
    parser->at += is_there;
    return is_there;
}

static bool read_percent(const char *digits, const char *end, struct column *column)
{
    const char *point = digits + strspn(digits, "0123456789");
    if (point == digits || point - digits > 3 || end - point > 1 + MAX_PERCENT_DECIMALS)
        return false;
    *column = (struct column){ .aggregate = AGGREGATE_PERCENTILE, .whole = 100 };
    for (const char *at = digits; at < end; at++) {
        if (at == point && *at == '.' && at + 1 < end)
            continue;
        if (!g_ascii_isdigit(*at))
            return false;
        column->part = column->part * 10 + (*at - '0');
        column->whole *= at > point ? 10 : 1;
    }
    return column->part <= column->whole;
}

static bool read_function_name(const struct parser *parser, size_t len, struct column *column)
{
    const char *name = parser->at;
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (is_word(name, functions[i].name)) {
            *column = functions[i].column;
            return true;
        }
    }
    if (g_ascii_tolower(name[0]) == 'p' && g_ascii_isdigit(name[1]))
        return read_percent(name + 1, name + len, column) ||
               refuse(parser, "a percentile runs from p0 to p100, with up to 9 decimals after a "
                              "point, as in p99.9(took)");
    return fail(parser->error, ERROR_USAGE,
                "there is no function %.*s(); write count, distinct, sum, min, max, mean, median, "
                "p99 or the like, time or route, and put a name with brackets in quotes",
                (int)len, name);
}

static bool terms_equal(const struct term *a, const struct term *b)
{
    return a->kind == b->kind && a->interval == b->interval &&
           g_str_equal(field_name(a->field), field_name(b->field));
}

static bool parse_plain(struct parser *parser, struct column *column)
{
    struct columns *columns = parser->columns;
    struct term *term = term_read(&parser->at, parser->scope, parser->error);
    if (!term)
        return false;
    /* The aggregates' terms move up to make room. */
    for (struct column *earlier = columns->all; earlier < column; earlier++)
        earlier->term += earlier->aggregate > AGGREGATE_RECORDS;
    column->term = columns->plain_count++;
    g_ptr_array_insert(columns->terms, (int)column->term, term);
    column->name = g_strdup(term->source);
    return true;
}

static bool parse_argument(struct parser *parser, struct column *column)
{
    struct columns *columns = parser->columns;
    parser->at = skip_blanks(parser->at);
    struct term *term = term_read(&parser->at, parser->scope, parser->error);
    if (!term)
        return false;
    column->term = columns->plain_count;
    while (column->term < columns->terms->len &&
           !terms_equal(columns_term(columns, column->term), term))
        column->term++;
    if (column->term < columns->terms->len)
        term_free(term);
    else
        g_ptr_array_add(columns->terms, term);
    return true;
}

static bool parse_aggregate(struct parser *parser, size_t name_len, struct column *column)
{
    const char *start = parser->at;
    if (!read_function_name(parser, name_len, column))
        return false;
    parser->at += name_len;
    take_sign(parser, '(');
    if (column->aggregate == AGGREGATE_COUNT && (take_sign(parser, '*') || *parser->at == ')'))
        column->aggregate = AGGREGATE_RECORDS;
    else if (!parse_argument(parser, column))
        return false;
    if (!take_sign(parser, ')'))
        return refuse(parser, "expected ) here; an aggregate takes one field, as in sum(bytes)");
    column->name = g_strndup(start, parser->at - start);
    return true;
}

static bool parse_name(struct parser *parser, struct column *column)
{
    parser->at = skip_blanks(parser->at);
    if (!is_word(parser->at, "as"))
        return true;
    const char *start = parser->at = skip_blanks(parser->at + strlen("as"));
    g_clear_pointer(&column->name, g_free);
    if (is_quote(*start))
        return (column->name = read_quoted(&parser->at, parser->error));
    if (!bare_name_length(start))
        return refuse(parser, "expected the column's name after `as`");
    if (!check_plain_quote(start, parser->error))
        return false;
    parser->at += bare_name_length(start);
    column->name = g_strndup(start, parser->at - start);
    return true;
}

static bool give_the_same(const struct columns *of_a, const struct column *a,
                          const struct columns *of_b, const struct column *b)
{
    return a->aggregate == b->aggregate && a->part == b->part && a->whole == b->whole &&
           (a->aggregate == AGGREGATE_RECORDS ||
            terms_equal(columns_term(of_a, a->term), columns_term(of_b, b->term)));
}

/* A reader that goes by names would lose one of the two. */
static bool hides_earlier(const struct columns *columns, const struct column *column)
{
    for (const struct column *earlier = columns->all; earlier < column; earlier++)
        if (g_strcmp0(earlier->name, column->name) == 0 &&
            !give_the_same(columns, earlier, columns, column))
            return true;
    return false;
}

static bool parse_column(struct parser *parser)
{
    struct columns *columns = parser->columns;
    const char *start = parser->at = skip_blanks(parser->at);
    if (columns->count == MAX_COLUMNS)
        return fail(parser->error, ERROR_USAGE,
                    "a table has at most %d columns; split it among several rules", MAX_COLUMNS);
    columns->all = g_renew(struct column, columns->all, ++columns->count);
    struct column *column = &columns->all[columns->count - 1];
    *column = (struct column){ 0 };

    size_t len = bare_name_length(start);
    bool is_aggregate = len && *skip_blanks(start + len) == '(' && !is_word(start, "time") &&
                        !is_word(start, "route");
    if (!(is_aggregate ? parse_aggregate(parser, len, column) : parse_plain(parser, column)) ||
        !parse_name(parser, column))
        return false;
    if (!hides_earlier(columns, column))
        return true;
    parser->at = start;
    return fail(parser->error, ERROR_USAGE,
                "two columns are named %s; give one of them another name with `as`", column->name);
}

static bool parse(struct parser *parser)
{
    do {
        if (!parse_column(parser))
            return false;
    } while (take_sign(parser, ','));
    if (*parser->at == '#' || *parser->at == ';')
        return refuse(parser, "commas part the columns, which run to the end of the line; move a "
                              "comment to a line of its own");
    return !*parser->at ||
           refuse(parser,
                  "expected a comma or `as` here; put a name with spaces or signs in quotes");
}

struct columns *columns_compile(const char *source, const struct field_scope *scope,
                                size_t *error_offset, GError **error)
{
    struct columns *columns = g_new(struct columns, 1);
    *columns =
        (struct columns){ .terms = g_ptr_array_new_with_free_func((GDestroyNotify)term_free) };
    struct parser parser = { source, scope, columns, error };
    if (parse(&parser))
        return columns;
    if (error_offset)
        *error_offset = parser.at - source;
    columns_free(columns);
    return NULL;
}

void columns_free(struct columns *columns)
{
    if (!columns)
        return;
    for (size_t i = 0; i < columns->count; i++)
        g_free(columns->all[i].name);
    g_free(columns->all);
    g_ptr_array_unref(columns->terms);
    g_free(columns);
}

bool columns_are_named_alike(const struct columns *a, const struct columns *b)
{
    if (a == b || !a || !b)
        return a == b;
    bool alike = a->count == b->count;
    for (size_t i = 0; alike && i < a->count; i++)
        alike = g_str_equal(a->all[i].name, b->all[i].name);
    return alike;
}

bool columns_equal(const struct columns *a, const struct columns *b)
{
    bool equal = columns_are_named_alike(a, b);
    for (size_t i = 0; equal && a != b && i < a->count; i++)
        equal = give_the_same(a, &a->all[i], b, &b->all[i]);
    return equal;
}

struct bytes columns_read(const struct columns *columns, struct fields *fields, GString *scratch,
                          GString *row)
{
    buffer_clear(row);
    for (size_t i = 0; i < columns->terms->len; i++) {
        struct field_value value = term_value(columns_term(columns, i), fields, scratch);
        cells_append(row, (struct cell){ value.text, value.json_type == JSON_NUMBER });
    }
    return bytes_in(row);
}

void columns_append_names(const struct columns *columns, GString *row)
{
    for (size_t i = 0; i < columns->count; i++)
        cells_append(row, (struct cell){ .text = bytes_of(columns->all[i].name) });
}
