#include "rules/field/term.h"

#include "rules/base/error.h"
#include "rules/field/words.h"
#include "rules/time/calendar.h"

enum { MAX_INTERVAL = 3660 * DAY, MIN_HEX_ID = 16, UUID_LENGTH = 36 };

struct term *term_of_field(struct field *field)
{
    struct term *term = g_new(struct term, 1);
    *term = (struct term){ .source = g_strdup(field_name(field)),
                           .field = field,
                           .unit = time_unit_of_name(bytes_of(field_name(field))) };
    return term;
}

void term_free(struct term *term)
{
    if (!term)
        return;
    g_free(term->source);
    field_free(term->field);
    g_free(term);
}

static char *read_name(const char **at, GError **error)
{
    if (is_quote(**at))
        return read_quoted(at, error);
    size_t len = bare_name_length(*at);
    if (!len)
        fail(error, ERROR_USAGE, "expected a field here, such as level or http.status");
    if (!len || !check_plain_quote(*at, error))
        return NULL;
    *at += len;
    return g_strndup(*at - len, len);
}

static bool parse_interval(const char *text, int64_t *seconds)
{
    struct decimal milliseconds;
    g_autoptr(GString) digits = g_string_new(NULL);
    guint64 whole = 0;
    if (!duration_parse(bytes_of(text), NULL, &milliseconds))
        return false;
    decimal_print(&milliseconds, digits);
    g_ascii_string_to_unsigned(digits->str, 10, 1, (guint64)MAX_INTERVAL * 1000, &whole, NULL);
    *seconds = (int64_t)whole / 1000;
    return whole && whole % 1000 == 0;
}

/* TERM_FIELD if the text does not begin with a function's name and bracket. */
static enum term_kind function_at(const char *at)
{
    if (g_ascii_strncasecmp(at, "time(", strlen("time(")) == 0)
        return TERM_INTERVAL;
    return g_ascii_strncasecmp(at, "route(", strlen("route(")) == 0 ? TERM_ROUTE : TERM_FIELD;
}

static struct term *read_function(const char **at, const struct field_scope *scope, GError **error)
{
    const char *start = *at, *inside = *at = skip_blanks(strchr(start, '(') + 1);
    enum term_kind kind = function_at(start);
    g_autofree char *argument = read_name(at, kind == TERM_ROUTE ? error : NULL);
    int64_t interval = 0;
    if (kind == TERM_INTERVAL && !(argument && parse_interval(argument, &interval))) {
        *at = inside;
        fail(error, ERROR_USAGE,
             "time() needs an interval of whole seconds, up to ten years: time(30s), time(5m), "
             "time(1h), time(1d)");
        return NULL;
    }
    if (!argument)
        return NULL;
    if (*(*at = skip_blanks(*at)) != ')') {
        fail(error, ERROR_USAGE, "expected ) here, as in route(path) or time(5m)");
        return NULL;
    }
    struct term *term = g_new(struct term, 1);
    *term = (struct term){ .kind = kind,
                           .source = g_strndup(start, ++*at - start),
                           .field = kind == TERM_ROUTE ? field_resolve(scope, argument)
                                                       : field_resolve(NULL, "time"),
                           .interval = interval };
    return term;
}

struct term *term_read(const char **at, const struct field_scope *scope, GError **error)
{
    if (function_at(*at) != TERM_FIELD)
        return read_function(at, scope, error);
    const char *start = *at;
    g_autofree char *name = read_name(at, error);
    if (!name)
        return NULL;
    if (**at == '(' && !is_quote(*start)) {
        *at = start;
        fail(error, ERROR_USAGE,
             "there is no function %s() here; write a field, time(5m) or route(path), and put a "
             "name with brackets in quotes",
             name);
        return NULL;
    }
    const char *inside = name;
    struct term *call = function_at(name) ? read_function(&inside, scope, NULL) : NULL;
    if (call && !*inside)
        return call;
    term_free(call);
    return term_of_field(field_resolve(scope, name));
}

struct term *term_compile(const char *source, const struct field_scope *scope, size_t *error_offset,
                          GError **error)
{
    /* With nothing to follow it, a name needs no quotes around its spaces and signs. */
    if (*source && !strpbrk(source, "(\"'"))
        return term_of_field(field_resolve(scope, source));
    const char *at = skip_blanks(source);
    struct term *term = term_read(&at, scope, error);
    if (term && *(at = skip_blanks(at))) {
        g_clear_pointer(&term, term_free);
        fail(error, ERROR_USAGE, "text follows the field; put all of its name in quotes");
    }
    if (!term && error_offset)
        *error_offset = at - source;
    return term;
}

bool term_interval_start(const struct term *term, struct fields *fields, int64_t *wall)
{
    struct timestamp time = fields_time(fields);
    if (!time.known)
        return false;
    /* 1970 began on a Thursday, and weeks begin on Monday. */
    int64_t origin = term->interval % (7 * DAY) ? 0 : 4 * DAY;
    *wall = fields_wall_clock(fields, time);
    *wall -= ((*wall - origin) % term->interval + term->interval) % term->interval;
    return true;
}

static bool is_id(struct bytes part)
{
    bool is_number = true, is_hex = true, is_uuid = part.len == UUID_LENGTH;
    for (size_t i = 0; i < part.len && (is_hex || is_uuid); i++) {
        bool is_digit = g_ascii_isxdigit(part.data[i]);
        is_number &= g_ascii_isdigit(part.data[i]);
        is_hex &= is_digit;
        is_uuid &= i == 8 || i == 13 || i == 18 || i == 23 ? part.data[i] == '-' : is_digit;
    }
    return part.len && (is_number || is_uuid || (is_hex && part.len >= MIN_HEX_ID));
}

static void append_route(GString *out, struct bytes path)
{
    const char *query = memchr(path.data, '?', path.len);
    path.len = query ? (size_t)(query - path.data) : path.len;
    size_t copied = 0;
    for (size_t start = 0, end = 0; start < path.len; start = ++end) {
        while (end < path.len && path.data[end] != '/')
            end++;
        if (is_id(bytes_slice(path, start, end))) {
            bytes_append(out, bytes_slice(path, copied, start));
            bytes_append(out, bytes_of(":id"));
            copied = end;
        }
    }
    bytes_append(out, bytes_slice(path, copied, path.len));
}

struct field_value term_function_value(const struct term *term, struct fields *fields,
                                       GString *scratch)
{
    buffer_clear(scratch);
    if (term->kind == TERM_ROUTE) {
        struct field_value path = field_value(term->field, fields);
        if (!path.text.data)
            return path;
        append_route(scratch, path.text);
        return (struct field_value){ bytes_in(scratch), path.source, JSON_NONE };
    }
    int64_t wall;
    if (!term_interval_start(term, fields, &wall))
        return (struct field_value){ 0 };
    fields_print_wall_clock(fields, wall, scratch);
    return (struct field_value){ bytes_in(scratch), FIELD_COMMON, JSON_NONE };
}

enum quantity_kind term_quantity(const struct term *term, struct bytes text, struct decimal *out)
{
    if ((!term->unit || time_unit_is_millisecond(term->unit)) && decimal_parse_short(text, out))
        return term->unit ? QUANTITY_DURATION : QUANTITY_NUMBER;
    struct number number;
    if (!term->unit && number_parse(text, &number))
        return number_to_decimal(&number, out) ? QUANTITY_NUMBER : QUANTITY_NONE;
    return duration_parse(text, term->unit, out) ? QUANTITY_DURATION : QUANTITY_NONE;
}
