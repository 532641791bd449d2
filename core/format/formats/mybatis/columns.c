#include "core/format/formats/mybatis/columns.h"

#include "core/format/formats/mybatis/sql_token.h"

static const char clause_words[] = " AND FROM GROUP HAVING JOIN LIMIT OFFSET ON OR ORDER RETURNING"
                                   " SELECT SET UNION UPDATE VALUE VALUES WHERE ";

/* The statement, or what is within one pair of brackets. */
struct level {
    size_t outer, expression;
    size_t position;  /* in a row of values, or SIZE_MAX */
    guint first_name; /* of its list, in names */
};

struct reader {
    GArray *expressions, *items;
    GArray *levels;  /* struct level, around the present one */
    GArray *names;   /* struct bytes: the last name of each finished expression of those levels */
    GArray *closed;  /* the same for the brackets that have just closed */
    GArray *columns; /* the same for the list that rows of values now follow */
    struct level level;
    bool follows_name, follows_list;
};

static struct sql_expression *expression_at(const struct reader *reader, size_t index)
{
    return &g_array_index(reader->expressions, struct sql_expression, index);
}

static void add_item(struct reader *reader, struct sql_item item)
{
    item.expression = reader->level.expression;
    g_array_append_val(reader->items, item);
    struct sql_expression *expression = expression_at(reader, item.expression);
    if (item.kind == ITEM_NAME) {
        expression->column = expression->column.len ? expression->column : item.text;
        expression->last_name = item.text;
    }
}

static void begin_expression(struct reader *reader, size_t position)
{
    struct sql_expression expression = { .outer = reader->level.outer };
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
    g_array_append_val(reader->names, expression_at(reader, reader->level.expression)->last_name);
}

static void open_brackets(struct reader *reader)
{
    g_array_append_val(reader->levels, reader->level);
    reader->level =
        (struct level){ .outer = reader->level.expression, .first_name = reader->names->len };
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
    reader->level = g_array_index(reader->levels, struct level, reader->levels->len - 1);
    g_array_set_size(reader->levels, reader->levels->len - 1);
}

/* `(a, b) VALUES`, `(a, b) SELECT`, `(a, b) = (` and `(a, b) IN (`. */
static void notice_columns(struct reader *reader, struct bytes word)
{
    if (reader->follows_list && (sql_is_one_of(word, " VALUE VALUES SELECT ( ") ||
                                 (reader->closed->len > 1 && sql_is_one_of(word, " = IN "))))
        g_array_append_vals(g_array_set_size(reader->columns, 0), reader->closed->data,
                            reader->closed->len);
    else if (sql_is_one_of(word, " ; WHERE DUPLICATE CONFLICT "))
        g_array_set_size(reader->columns, 0);
}

static void read_code(struct reader *reader, struct bytes word)
{
    char first = word.data[0];
    bool is_name = false;
    notice_columns(reader, word);
    if (first == '(') {
        open_brackets(reader);
    } else if (first == ')' && reader->levels->len) {
        close_brackets(reader);
    } else if (first == ',') {
        size_t position = reader->level.position;
        end_list_member(reader);
        begin_expression(reader, position + (position != SIZE_MAX));
    } else if (first == ';' || (sql_is_one_of(word, clause_words) &&
                                (reader->follows_list || !sql_is_one_of(word, " VALUE ")))) {
        begin_expression(reader, sql_is_one_of(word, " SELECT ") ? 0 : SIZE_MAX);
    } else if (g_ascii_isdigit(first)) {
        add_item(reader, (struct sql_item){ .kind = ITEM_LITERAL, .text = word });
    } else if (first == '"' || first == '`') {
        add_item(reader, (struct sql_item){ .kind = ITEM_NAME,
                                            .text = bytes_slice(word, 1, word.len - 1) });
        is_name = true;
    } else if (sql_is_name_byte(first) && !sql_is_one_of(word, " IN ROW ")) {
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
