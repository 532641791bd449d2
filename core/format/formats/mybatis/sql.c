#include "core/format/formats/mybatis/sql.h"

#include "core/format/formats/mybatis/sql_token.h"
#include "rules/route/mask.h"

/* The words with which a statement can go on, or which need it to. */
static const char key_words[] =
    " ALL AND AS ASC BETWEEN BY CASCADE CASE COLLATE CROSS DELETE DESC DISTINCT ELSE END ESCAPE"
    " EXCEPT EXISTS FETCH FOR FROM FULL GROUP HAVING ILIKE IN INNER INSERT INTERSECT INTO IS ISNULL"
    " JOIN LEFT LIKE LIMIT LOCK MINUS NATURAL NOT NOTNULL NOWAIT NULL NULLS OFFSET ON OR ORDER "
    "OUTER"
    " REGEXP RETURNING RIGHT RLIKE SELECT SET SKIP TABLE THEN UNION UPDATE USING VALUE VALUES WHEN"
    " WHERE WITH XOR ";

static bool holds(struct bytes text, const char *part)
{
    return memmem(text.data, text.len, part, strlen(part));
}

static struct bytes trimmed(struct bytes text)
{
    while (text.len && g_ascii_isspace(text.data[0]))
        text = bytes_slice(text, 1, text.len);
    while (text.len && g_ascii_isspace(text.data[text.len - 1]))
        text.len--;
    return text;
}

static struct bytes first_word(struct bytes text)
{
    size_t len = 0;
    while (len < text.len && sql_is_name_byte(text.data[len]))
        len++;
    return bytes_slice(text, 0, len);
}

/* Words and the signs of a sentence, none of which a statement can go on with. */
static bool is_mere_prose(struct bytes text)
{
    for (size_t at = 0; at < text.len;) {
        struct bytes word = first_word(bytes_slice(text, at, text.len));
        char c = text.data[at];
        bool joins_letters = (c == '-' || c == '\'') && at && at + 1 < text.len &&
                             g_ascii_isalpha(text.data[at - 1]) &&
                             g_ascii_isalpha(text.data[at + 1]);
        if (word.len ? sql_is_one_of(word, key_words) : !joins_letters && !strchr(" \t.:!?;", c))
            return false;
        at += MAX(word.len, 1);
    }
    return true;
}

static bool can_end_statement(struct bytes token)
{
    if (sql_is_one_of(token, key_words))
        return sql_is_one_of(token, " ASC DESC END NULL NOWAIT CASCADE ");
    return token.len > 1 || (token.len && !strchr(",(=<>+-*/|&%.", token.data[0]));
}

/* MyBatis logs a statement on one line, so a `--` comment in its middle takes in all that followed.
 * Run like that, a DELETE would lose its WHERE. The count of values speaks for the text up to the
 * comment's last `?`, unless that belongs to a second comment. */
static bool may_hide_code(struct bytes comment, struct bytes token_before)
{
    const char *mark = memrchr(comment.data, '?', comment.len);
    if (mark && !holds(comment, "--") && !holds(comment, "#"))
        comment = bytes_slice(comment, mark - comment.data, comment.len);
    return !can_end_statement(token_before) || !is_mere_prose(comment);
}

/* A record takes in whatever else was printed before the next one. */
static bool may_be_stray_line(struct bytes line)
{
    line = trimmed(line);
    return line.len && !strchr("),;", line.data[0]) &&
           (!sql_is_one_of(first_word(line), key_words) ||
            sql_is_one_of(first_word(line), " DELETE INSERT SELECT UPDATE WITH "));
}

/* With no dialect it may be MySQL's comment; `#temp` and `#>` are other databases' code. */
static bool may_begin_comment(struct bytes sql, enum sql_dialect dialect)
{
    return dialect == DIALECT_UNSET && sql.data[0] == '#' &&
           (sql.len == 1 || sql.data[1] == ' ' || (unsigned char)sql.data[1] > 0x7f);
}

bool sql_is_masked(struct bytes sql, enum sql_dialect dialect)
{
    if (!holds(sql, MASK_TEXT))
        return false;
    while (sql.len && !bytes_start_with(sql, MASK_TEXT))
        sql = bytes_slice(sql, sql_first_token(sql, dialect).len, sql.len);
    return sql.len;
}

struct sql_shape sql_inspect(struct bytes sql, enum sql_dialect dialect)
{
    struct sql_shape shape = { .flaw = memchr(sql.data, '\0', sql.len) ? "the SQL holds a NUL byte"
                                       : sql_is_masked(sql, dialect)   ? SQL_MASK_FLAW
                                                                       : NULL };
    sql = trimmed(sql);
    bool is_one_line = bytes_first_line(sql).len == sql.len, has_stray_line = false;
    struct bytes last_code = { 0 };
    for (struct token token; sql.len; sql = bytes_slice(sql, token.len, sql.len)) {
        token = sql_first_token(sql, dialect);
        if (token.kind == TOKEN_PLACEHOLDER) {
            shape.placeholders++;
            has_stray_line = false;
        } else if (token.kind == TOKEN_UNCLOSED) {
            shape.flaw = "a quote or comment in the SQL is not closed; the line is cut, or it "
                         "needs another `dialect`";
        } else if (sql.data[0] == '\n') {
            has_stray_line |= may_be_stray_line(bytes_first_line(bytes_slice(sql, 1, sql.len)));
        } else if (is_one_line && !shape.flaw &&
                   (token.kind == TOKEN_LINE_COMMENT || may_begin_comment(sql, dialect))) {
            struct bytes comment = bytes_slice(sql, sql.data[0] == '#' ? 1 : 2, sql.len);
            shape.has_mark_in_comment = holds(comment, "?") && !is_mere_prose(comment);
            if (may_hide_code(comment, last_code))
                shape.flaw = SQL_COMMENT_FLAW;
            is_one_line = false; /* the rest has been judged */
        }
        if (token.kind == TOKEN_CODE || token.kind == TOKEN_STRING ||
            token.kind == TOKEN_PLACEHOLDER)
            last_code = bytes_slice(sql, 0, token.len);
    }
    if (!shape.flaw && has_stray_line)
        shape.flaw = "the lines after the SQL may be other output";
    if (!shape.flaw && !last_code.len)
        shape.flaw = "there is no SQL";
    return shape;
}

/* In GBK, Big5 and Shift JIS the second byte of a character can be a backslash. */
static bool may_swallow_backslash(struct bytes text)
{
    for (size_t i = 1; i < text.len; i++)
        if (text.data[i] == '\\' && (unsigned char)text.data[i - 1] > 0x7f)
            return !g_utf8_validate_len(text.data, text.len, NULL);
    return false;
}

const char *sql_statement_flaw(struct bytes sql, enum sql_dialect dialect)
{
    bool in_mysql_comment = false;
    if (dialect == DIALECT_STANDARD || (!holds(sql, "\\") && !holds(sql, "#")))
        return NULL;
    for (struct token token; sql.len; sql = bytes_slice(sql, token.len, sql.len)) {
        token = sql_first_token(sql, dialect);
        struct bytes text = bytes_slice(sql, 0, token.len);
        in_mysql_comment = sql.data[0] == '#' || (in_mysql_comment && sql.data[0] != '\n');
        if (sql.data[0] != '\'' && sql.data[0] != '"')
            continue;
        if (may_swallow_backslash(text))
            return "a byte that is not UTF-8 stands before a backslash; set `encoding`";
        struct token in_mysql = sql_first_token(sql, DIALECT_MYSQL);
        if (dialect == DIALECT_UNSET && (in_mysql.kind != token.kind || in_mysql.len != token.len ||
                                         (in_mysql_comment && holds(text, "\n"))))
            return "a string ends at different places in MySQL and in standard SQL; set `dialect`";
    }
    return NULL;
}

const char *sql_value_flaw(struct sql_value value, enum sql_dialect dialect)
{
    if (value.kind == SQL_UNLOGGED)
        return "a value is binary data, a stream, an object or not a number";
    if (dialect != DIALECT_MYSQL && memchr(value.text.data, '\0', value.text.len))
        return "a value holds a NUL byte, which standard SQL cannot write";
    return NULL;
}

/* The mysql client drops a raw NUL and the CR of a CRLF, and on Windows stops at Ctrl-Z. */
static const char *mysql_escape(char c)
{
    return c == '\\' ? "\\\\" : c == '\0' ? "\\0" : c == '\r' ? "\\r" : c == '\032' ? "\\Z" : NULL;
}

static void append_string(GString *out, struct bytes text, enum sql_dialect dialect)
{
    bool has_stray_byte =
        dialect == DIALECT_MYSQL && !g_utf8_validate_len(text.data, text.len, NULL);
    g_string_append_c(out, '\'');
    for (size_t i = 0; i < text.len; i++) {
        char c = text.data[i];
        const char *escape = c == '\'' ? "''" : dialect == DIALECT_MYSQL ? mysql_escape(c) : NULL;
        /* MySQL joins neighbouring strings, and no character takes a quote for its second byte. */
        if (escape && *escape == '\\' && has_stray_byte && i &&
            (unsigned char)text.data[i - 1] > 0x7f)
            g_string_append(out, "' '");
        if (escape)
            g_string_append(out, escape);
        else
            g_string_append_c(out, c);
    }
    g_string_append_c(out, '\'');
}

/* Would a value next to c run together with it, as in `LIMIT?`? */
static bool clings(char c)
{
    return sql_is_name_byte(c) || c == '\'';
}

static void append_value(GString *out, struct sql_value value, enum sql_dialect dialect)
{
    char before = out->len ? out->str[out->len - 1] : '\n';
    bool would_begin_comment = before == '-' && value.kind == SQL_NUMBER && *value.text.data == '-';
    if (clings(before) || would_begin_comment)
        g_string_append_c(out, ' ');
    if (value.kind == SQL_NULL)
        g_string_append(out, "NULL");
    else if (value.kind == SQL_BOOLEAN)
        g_string_append(out, *value.text.data == 't' ? "TRUE" : "FALSE");
    else if (value.kind == SQL_NUMBER)
        bytes_append(out, value.text);
    else
        append_string(out, value.text, dialect);
}

/* `{call p(?)}` is JDBC's spelling; a database wants it without the braces. */
static struct bytes without_call_braces(struct bytes sql)
{
    if (sql.len < 2 || sql.data[0] != '{' || sql.data[sql.len - 1] != '}')
        return sql;
    struct bytes inner = trimmed(bytes_slice(sql, 1, sql.len - 1));
    return inner.len > 4 && g_ascii_strncasecmp(inner.data, "call ", 5) == 0 ? inner : sql;
}

void sql_append_statement(GString *out, struct bytes sql, enum sql_dialect dialect,
                          const struct sql_value *values)
{
    bool is_ended = false, may_end_in_comment = false;
    struct token token = { TOKEN_SPACE, 0 };
    for (sql = without_call_braces(trimmed(sql)); sql.len;
         sql = bytes_slice(sql, token.len, sql.len)) {
        token = sql_first_token(sql, dialect);
        may_end_in_comment |= may_begin_comment(sql, dialect);
        if (token.kind == TOKEN_PLACEHOLDER && values) {
            append_value(out, *values++, dialect);
            if (sql.len > 1 && clings(sql.data[1]))
                g_string_append_c(out, ' ');
        } else {
            bytes_append(out, bytes_slice(sql, token.kind == TOKEN_QUESTION_MARK, token.len));
        }
        if (token.kind == TOKEN_CODE || token.kind == TOKEN_STRING ||
            token.kind == TOKEN_PLACEHOLDER)
            is_ended = sql.data[0] == ';';
    }
    if (!is_ended)
        g_string_append(out, token.kind == TOKEN_LINE_COMMENT || may_end_in_comment ? "\n;" : ";");
    g_string_append_c(out, '\n');
}

void sql_append_comment(GString *out, struct bytes text)
{
    g_string_append(out, "-- ");
    for (size_t i = 0; i < text.len; i++) {
        char c = text.data[i];
        if (c == '\n' || c == '\r') /* PostgreSQL ends a comment at either */
            g_string_append(out, "\n-- ");
        else if (c == '\0')
            g_string_append(out, "\\0");
        else
            g_string_append_c(out, c);
    }
    g_string_append_c(out, '\n');
}
