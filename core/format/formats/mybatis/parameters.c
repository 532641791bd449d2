#include "core/format/formats/mybatis/parameters.h"

#include "rules/route/mask.h"

/* What stands between two ", ". A value is one piece, or several of which the last is open. */
struct piece {
    enum {
        PIECE_MIDDLE,  /* cannot end a value */
        PIECE_CLOSED,  /* a whole value, or else the middle of one: null, a number, a date */
        PIECE_OPEN,    /* ends with (String), so it can end a value that began earlier */
        PIECE_UNKNOWN, /* ends with what may be a class, or just a word in brackets */
    } role;
    enum sql_kind kind;
    struct bytes text; /* without the type */
    struct bytes type;
};

struct parameters {
    GArray *pieces, *values;
};

struct parameters *parameters_new(void)
{
    struct parameters *parameters = g_new(struct parameters, 1);
    parameters->pieces = g_array_new(false, false, sizeof(struct piece));
    parameters->values = g_array_new(false, false, sizeof(struct sql_value));
    return parameters;
}

void parameters_free(struct parameters *parameters)
{
    g_array_unref(parameters->pieces);
    g_array_unref(parameters->values);
    g_free(parameters);
}

static bool is_among(struct bytes word, const char *const *words)
{
    for (; *words; words++)
        if (bytes_equal(word, bytes_of(*words)))
            return true;
    return false;
}
#define IS_AMONG(word, ...) is_among(word, (const char *const[]){ __VA_ARGS__, NULL })

static bool take_one_of(struct bytes *text, const char *set)
{
    if (!text->len || !text->data[0] || !strchr(set, text->data[0]))
        return false;
    *text = bytes_slice(*text, 1, text->len);
    return true;
}

static bool take_run_of(struct bytes *text, const char *set)
{
    size_t len = text->len;
    while (take_one_of(text, set))
        continue;
    return text->len < len;
}

/* As Java prints one: -12, 0.5, 1.0E-7, 1E+3. */
static bool is_number(struct bytes text)
{
    static const char digits[] = "0123456789";
    take_one_of(&text, "-");
    if (!take_run_of(&text, digits) || (take_one_of(&text, ".") && !take_run_of(&text, digits)))
        return false;
    if (!take_one_of(&text, "eE"))
        return !text.len;
    take_one_of(&text, "+-");
    return take_run_of(&text, digits) && !text.len;
}

/* What Object.toString gives: java.io.StringReader@6d06d69c, [B@1b6d3586. */
static bool is_reference(struct bytes text)
{
    const char *at = memrchr(text.data, '@', text.len);
    if (!at || memchr(text.data, ' ', text.len))
        return false;
    struct bytes hash = bytes_slice(text, at + 1 - text.data, text.len);
    return take_run_of(&hash, "0123456789abcdef") && !hash.len;
}

/* Takes the "(Type)" off the end of *text. An anonymous class has an empty name. */
static bool take_type(struct bytes *text, struct bytes *type)
{
    if (!text->len || text->data[text->len - 1] != ')')
        return false;
    size_t end = text->len - 1, start = end;
    for (; start && text->data[start - 1] != '('; start--) {
        char c = text->data[start - 1];
        if (!g_ascii_isalnum(c) && c != '_' && c != '$' && c != '[' && c != ']')
            return false;
    }
    if (!start)
        return false;
    *type = bytes_slice(*text, start, end);
    text->len = start - 1;
    return !type->len || g_ascii_isupper(type->data[0]) || type->data[type->len - 1] == ']';
}

static bool is_number_type(struct bytes type)
{
    return IS_AMONG(type, "Long", "Integer", "BigDecimal", "Double", "Float", "Short", "Byte",
                    "BigInteger");
}

static struct piece classify(struct bytes text)
{
    struct bytes type = { 0 };
    const struct piece middle = { PIECE_MIDDLE, SQL_STRING, text, type };
    if (IS_AMONG(text, "null"))
        return (struct piece){ PIECE_CLOSED, SQL_NULL, text, type };
    if (!take_type(&text, &type))
        return middle;
    if (IS_AMONG(type, "String", "Character"))
        return (struct piece){ PIECE_OPEN, SQL_STRING, text, type };
    if (memmem(text.data, text.len, MASK_TEXT, strlen(MASK_TEXT)) &&
        (is_number_type(type) || IS_AMONG(type, "Boolean")))
        return (struct piece){ PIECE_CLOSED, SQL_STRING, text, type };
    if (is_number_type(type)) {
        if (IS_AMONG(text, "NaN", "Infinity", "-Infinity"))
            return (struct piece){ PIECE_CLOSED, SQL_UNLOGGED, text, type };
        return is_number(text) ? (struct piece){ PIECE_CLOSED, SQL_NUMBER, text, type } : middle;
    }
    if (IS_AMONG(type, "Boolean"))
        return IS_AMONG(text, "true", "false")
                   ? (struct piece){ PIECE_CLOSED, SQL_BOOLEAN, text, type }
                   : middle;
    if (IS_AMONG(type, "Timestamp", "Date", "Time", "LocalDate", "LocalDateTime", "LocalTime",
                 "OffsetDateTime", "OffsetTime", "ZonedDateTime", "Instant", "UUID"))
        return (struct piece){ PIECE_CLOSED, SQL_STRING, text, type };
    if (is_reference(text))
        return (struct piece){ PIECE_CLOSED, SQL_UNLOGGED, text, type };
    return (struct piece){ PIECE_UNKNOWN, SQL_STRING, text, type };
}

static struct bytes without_end_space(struct bytes text)
{
    while (text.len && g_ascii_isspace(text.data[text.len - 1]))
        text.len--;
    return text;
}

static bool ends_like_a_value(struct bytes text)
{
    struct bytes type;
    return IS_AMONG(text, "null") ||
           (text.len >= 6 && IS_AMONG(bytes_slice(text, text.len - 6, text.len), ", null")) ||
           (take_type(&text, &type) && type.len);
}

/* A multi-line record may go on with whatever else was printed before the next one. */
static struct bytes list_in(struct bytes body)
{
    struct bytes list = without_end_space(body);
    while (list.len && !ends_like_a_value(list)) {
        const char *line_end = memrchr(list.data, '\n', list.len);
        if (!line_end)
            return without_end_space(body);
        list = without_end_space(bytes_slice(list, 0, line_end - list.data));
    }
    return list;
}

struct bytes parameters_read(struct parameters *parameters, struct bytes body)
{
    struct bytes list = list_in(body), rest = bytes_slice(body, list.len, body.len);
    g_array_set_size(parameters->pieces, 0);
    for (size_t at = 0; list.len && at <= list.len;) {
        const char *comma = memmem(list.data + at, list.len - at, ", ", 2);
        size_t end = comma ? (size_t)(comma - list.data) : list.len;
        struct piece piece = classify(bytes_slice(list, at, end));
        g_array_append_val(parameters->pieces, piece);
        at = end + 2;
    }
    take_run_of(&rest, " \t\r\n");
    return rest;
}

bool parameters_are_cut_off(const struct parameters *parameters)
{
    const GArray *pieces = parameters->pieces;
    return pieces->len && g_array_index(pieces, struct piece, pieces->len - 1).role == PIECE_MIDDLE;
}

static bool is_open(const struct piece *piece, bool trusts_unknown)
{
    return piece->role == PIECE_OPEN || (piece->role == PIECE_UNKNOWN && trusts_unknown);
}

/* Divides wherever a value can end. Returns how many values there are up to the last open one, or
 * -1 if pieces are left over. */
static ssize_t divide_finely(struct parameters *parameters, bool trusts_unknown)
{
    ssize_t joinable = 0;
    const char *start = NULL; /* of a value that has not ended yet */
    g_array_set_size(parameters->values, 0);
    for (guint i = 0; i < parameters->pieces->len; i++) {
        const struct piece *piece = &g_array_index(parameters->pieces, struct piece, i);
        bool open = is_open(piece, trusts_unknown),
             ends = open || (piece->role == PIECE_CLOSED && !start);
        start = start ? start : piece->text.data;
        if (!ends)
            continue;
        struct sql_value value = { piece->kind,
                                   { start, piece->text.data + piece->text.len - start },
                                   piece->type };
        g_array_append_val(parameters->values, value);
        joinable = open ? parameters->values->len : joinable;
        start = NULL;
    }
    return start ? -1 : joinable;
}

/* Does any value of the finest division end in an open piece, from the second to the last but one
 * of those that can be joined? */
static bool has_inner_open_value(const struct parameters *parameters, size_t joinable,
                                 bool trusts_unknown)
{
    const struct sql_value *values = (const struct sql_value *)parameters->values->data;
    const char *from = values[1].text.data, *until = values[joinable - 1].text.data;
    for (guint i = 0; i < parameters->pieces->len; i++) {
        const struct piece *piece = &g_array_index(parameters->pieces, struct piece, i);
        if (piece->text.data >= from && piece->text.data < until && is_open(piece, trusts_unknown))
            return true;
    }
    return false;
}

/* Every other division comes from the finest by joining runs of values that end in an open one.
 * Joining all that can be joined leaves no choice. Otherwise the last open value can take in those
 * before it, and there is a second way exactly if another open value can take in one of its own. */
static enum fit divide(struct parameters *parameters, size_t count, bool trusts_unknown)
{
    ssize_t joinable = divide_finely(parameters, trusts_unknown);
    ssize_t excess = (ssize_t)parameters->values->len - (ssize_t)count;
    if (joinable >= 0 && excess == 0)
        return FIT_EXACT;
    if (excess < 0 || excess >= joinable)
        return FIT_NONE;
    if (excess < joinable - 1 && has_inner_open_value(parameters, joinable, trusts_unknown))
        return FIT_AMBIGUOUS;

    struct sql_value *last = &g_array_index(parameters->values, struct sql_value, joinable - 1);
    const char *start = last[-excess].text.data;
    last->text = (struct bytes){ start, last->text.data + last->text.len - start };
    g_array_remove_range(parameters->values, joinable - 1 - excess, excess);
    return FIT_JOINED;
}

enum fit parameters_divide(struct parameters *parameters, size_t count,
                           const struct sql_value **values)
{
    /* "Acme (UK), Ltd(String)" is one value, unless the count can only be met with a class UK. */
    enum fit fit = divide(parameters, count, false);
    if (fit == FIT_NONE)
        fit = divide(parameters, count, true);
    *values = (const struct sql_value *)parameters->values->data;
    return fit;
}
