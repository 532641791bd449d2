#include "core/format/formats/mybatis/columns.h"

#include "core/format/formats/mybatis/sql_token.h"

#define CLAUSE_WORDS                                                                               \
    " AND FROM GROUP HAVING JOIN LIMIT OFFSET ON OR ORDER RETURNING SELECT SET UNION UPDATE "      \
    "VALUE VALUES WHERE "

/* All that read_code looks for, so that one search tells a name from them. */
static const char key_words[] =
    CLAUSE_WORDS "; BEGIN BETWEEN CALL CONFLICT DUPLICATE EXEC EXECUTE IN INSERT INTO ROW ";

/* The statement, or what is within one pair of brackets. */
struct level {
    size_t outer, expression;
    size_t position;  /* in a row of values, or SIZE_MAX */
    guint first_name; /* of its list, in names */
    bool is_call, outer_has_name;
    size_t name_count; /* in the present expression so far, without those of functions */
    bool has_named_argument;
};

struct reader {
    GArray *expressions, *items;
    GArray *levels;  /* struct level, around the present one */
    GArray *names;   /* struct bytes: the last name of each finished expression of those levels */
    GArray *closed;  /* the same for the brackets that have just closed */
    GArray *columns; /* the same for the list that rows of values now follow */
    struct level level;
    bool follows_name, follows_list;
    bool awaits_rows, awaits_and, is_by_position;
};

static struct sql_expression *expression_at(const struct reader *reader, size_t index)
{
    return &g_array_index(reader->expressions, struct sql_expression, index);
}

static void add_item(struct reader *reader, struct sql_item item)
{
    item.expression = reader->level.expression;
    item.is_by_position = reader->is_by_position;
    item.follows_column = reader->level.name_count || reader->level.outer_has_name;
    g_array_append_val(reader->items, item);
    struct sql_expression *expression = expression_at(reader, item.expression);
    if (item.kind == ITEM_NAME) {
        expression->column = expression->column.len ? expression->column : item.text;
        expression->last_name = item.text;
        reader->level.name_count++;
    }
}

static void begin_expression(struct reader *reader, size_t position)
{
    struct sql_expression expression = { .outer = reader->level.outer,
                                         .is_argument = reader->level.is_call };
    reader->level.name_count = 0;
    reader->level.expression = reader->expressions->len;
    reader->level.position = position;
    g_array_append_val(reader->expressions, expression);
    if (position < reader->columns->len)
        add_item(reader, (struct sql_item){
                             .kind = ITEM_NAME,
                             .text = g_array_index(reader->columns, struct bytes, position) });
}

static void end_list_member(struct reader *reader)
{
    reader->level.has_named_argument |= reader->level.name_count > 0;
    g_array_append_val(reader->names, expression_at(reader, reader->level.expression)->last_name);
}

static void open_brackets(struct reader *reader)
{
    reader->level.name_count -= reader->follows_name;
    g_array_append_val(reader->levels, reader->level);
    reader->level = (struct level){
        .outer = reader->level.expression,
        .first_name = reader->names->len,
        .is_call = reader->follows_name,
        .outer_has_name = reader->level.name_count || reader->level.outer_has_name,
    };
    begin_expression(reader, reader->follows_name ? SIZE_MAX : 0);
}

static void close_brackets(struct reader *reader)
{
    end_list_member(reader);
    guint first = reader->level.first_name;
    g_array_append_vals(g_array_set_size(reader->closed, 0),
                        &g_array_index(reader->names, struct bytes, first),
                        reader->names->len - first);
    g_array_set_size(reader->names, first);
    bool has_name = reader->level.has_named_argument;
    reader->level = g_array_index(reader->levels, struct level, reader->levels->len - 1);
    reader->level.name_count += has_name;
    g_array_set_size(reader->levels, reader->levels->len - 1);
}

/* `(a, b) VALUES`, `(a, b) SELECT`, `(a, b) = (` and `(a, b) IN (`. */
static void notice_columns(struct reader *reader, struct bytes word)
{
    if (reader->follows_list && (sql_is_one_of(word, " VALUE VALUES SELECT ( ") ||
                                 (reader->closed->len > 1 && sql_is_one_of(word, " = IN "))))
        g_array_append_vals(g_array_set_size(reader->columns, 0), reader->closed->data,
                            reader->closed->len);
}

static void notice_key_word(struct reader *reader, struct bytes word)
{
    bool opens_statement = reader->level.name_count == 0 && reader->levels->len == 0;
    if (sql_is_one_of(word, " ; WHERE DUPLICATE CONFLICT ")) {
        g_array_set_size(reader->columns, 0);
        reader->is_by_position = reader->awaits_rows = false;
    } else if (sql_is_one_of(word, " INSERT INTO ")) {
        g_array_set_size(reader->columns, 0);
        reader->awaits_rows = true;
    } else if (reader->awaits_rows &&
               sql_is_one_of(word, reader->levels->len ? " VALUES SELECT "
                                                       : " VALUE VALUES SELECT SET ")) {
        reader->is_by_position = !reader->columns->len && !sql_is_one_of(word, " SET ");
        reader->awaits_rows = false;
    } else if (opens_statement && sql_is_one_of(word, " CALL EXEC EXECUTE BEGIN ")) {
        reader->is_by_position = true;
    } else if (sql_is_one_of(word, " BETWEEN ")) {
        reader->awaits_and = true;
    }
}

static void read_code(struct reader *reader, struct bytes word)
{
    char first = word.data[0];
    bool is_name = false;
    bool is_key_word = (word.len > 1 || first == ';') && sql_is_one_of(word, key_words);
    notice_columns(reader, word);
    if (is_key_word)
        notice_key_word(reader, word);
    if (first == '(') {
        open_brackets(reader);
    } else if (first == ')' && reader->levels->len) {
        close_brackets(reader);
    } else if (first == ',') {
        size_t position = reader->level.position;
        end_list_member(reader);
        begin_expression(reader, position + (position != SIZE_MAX));
    } else if (reader->awaits_and && sql_is_one_of(word, " AND ")) {
        reader->awaits_and = false;
    } else if (first == ';' || (is_key_word && sql_is_one_of(word, CLAUSE_WORDS) &&
                                (reader->follows_list || !sql_is_one_of(word, " VALUE ")))) {
        begin_expression(reader, sql_is_one_of(word, " SELECT ") ? 0 : SIZE_MAX);
    } else if (g_ascii_isdigit(first)) {
        add_item(reader, (struct sql_item){ .kind = ITEM_LITERAL, .text = word });
    } else if (first == '"' || first == '`') {
        add_item(reader, (struct sql_item){ .kind = ITEM_NAME,
                                            .text = bytes_slice(word, 1, word.len - 1) });
        is_name = true;
    } else if (sql_is_name_byte(first) && !(is_key_word && sql_is_one_of(word, " IN ROW "))) {
        add_item(reader, (struct sql_item){ .kind = ITEM_NAME, .text = word });
        is_name = true;
    }
    reader->follows_name = is_name;
    reader->follows_list = first == ')';
}

/* With its fraction and exponent, which are tokens of their own. */
static size_t number_length(struct bytes sql)
{
    size_t len = 1;
    while (len < sql.len &&
           (g_ascii_isalnum(sql.data[len]) || sql.data[len] == '.' || sql.data[len] == '_' ||
            (sql.data[len - 1] == 'E' && (sql.data[len] == '-' || sql.data[len] == '+'))))
        len++;
    return len;
}

void sql_find_columns(struct bytes sql, enum sql_dialect dialect, GArray *expressions,
                      GArray *items)
{
    g_autoptr(GArray) levels = g_array_new(false, false, sizeof(struct level));
    g_autoptr(GArray) names = g_array_new(false, false, sizeof(struct bytes));
    g_autoptr(GArray) closed = g_array_new(false, false, sizeof(struct bytes));
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct bytes));
    struct reader reader = { .expressions = g_array_set_size(expressions, 0),
                             .items = g_array_set_size(items, 0),
                             .levels = levels,
                             .names = names,
                             .closed = closed,
                             .columns = columns };
    begin_expression(&reader, SIZE_MAX); /* around all the others, and without names */
    begin_expression(&reader, SIZE_MAX);
    for (struct token token; sql.len; sql = bytes_slice(sql, token.len, sql.len)) {
        token = sql_first_token(sql, dialect);
        if (g_ascii_isdigit(sql.data[0]))
            token.len = number_length(sql);
        struct bytes text = bytes_slice(sql, 0, token.len);
        if (token.kind == TOKEN_CODE)
            read_code(&reader, text);
        else if (token.kind == TOKEN_PLACEHOLDER)
            add_item(&reader, (struct sql_item){ .kind = ITEM_PLACEHOLDER, .text = text });
        else if (token.kind == TOKEN_STRING || token.kind == TOKEN_UNCLOSED)
            add_item(&reader, (struct sql_item){ .kind = ITEM_LITERAL, .text = text });
    }
    for (size_t i = 0; i < expressions->len; i++) {
        struct sql_expression *expression = expression_at(&reader, i);
        if (!expression->column.len)
            expression->column = expression_at(&reader, expression->outer)->column;
    }
}
