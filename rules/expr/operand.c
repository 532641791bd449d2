#include "rules/expr/operand.h"

#include "rules/base/error.h"

static const struct timestamp epoch = { .known = true };

bool term_is_time(const struct term *term)
{
    return term->kind != TERM_ROUTE && field_is_time(term->field) && !field_is_group(term->field);
}

static bool init_pattern(struct operand *operand, const char *source, unsigned flags,
                         size_t *error_offset, GError **error)
{
    g_autoptr(GError) cause = NULL;
    operand->kind = OPERAND_PATTERN;
    operand->pattern = pattern_compile(source, flags, error_offset, &cause);
    return operand->pattern || fail(error, ERROR_USAGE,
                                    "%s; put the pattern in quotes, and \\ before a character "
                                    "that stands for itself",
                                    cause->message);
}

static bool init_caseless(struct operand *operand, GError **error)
{
    g_autofree char *escaped = pattern_escape(operand->text);
    g_autofree char *source = g_strconcat("\\A", escaped, "\\z", NULL);
    return init_pattern(operand, source, PATTERN_CASELESS, NULL, error);
}

static bool init_time(struct operand *operand, GError **error)
{
    /* --since looks for the day in the log, but a condition sees only its own record. */
    if (operand->text.data[strspn(operand->text.data, "0123456789")] == ':' &&
        operand->text.len <= strlen("00:00:00.000"))
        return fail(error, ERROR_USAGE,
                    "a condition needs the date too, as in '2024-03-07 %s'; --since and --until "
                    "take a time of day alone",
                    operand->text.data);
    struct decimal age;
    operand->kind = duration_parse(operand->text, NULL, &age) ? OPERAND_AGE : OPERAND_TIME;
    return timestamp_parse_bound(operand->text.data, NULL, epoch, &operand->time, error);
}

void operand_set_zone(struct operand *operand, GTimeZone *zone)
{
    if (operand->kind == OPERAND_TIME)
        timestamp_parse_bound(operand->text.data, zone, epoch, &operand->time, NULL);
}

static bool init_level(struct operand *operand, enum operand_use use, GError **error)
{
    operand->kind = OPERAND_LEVEL;
    operand->level = log_level_parse(operand->text);
    if (operand->level)
        return true;
    return use == USE_ORDER ? fail(error, ERROR_USAGE,
                                   "\"%s\" is no level with an order; write trace, debug, info, "
                                   "warn, error or fatal",
                                   operand->text.data)
                            : init_caseless(operand, error);
}

static bool init_quantity(struct operand *operand, const struct term *term)
{
    operand->has_duration = duration_parse(operand->text, term->unit, &operand->duration);
    if (number_parse(operand->text, &operand->number))
        operand->kind = OPERAND_NUMBER;
    else if (operand->has_duration)
        operand->kind = OPERAND_DURATION;
    return operand->kind != OPERAND_TEXT;
}

/* Nobody who writes size > 10MB or severity >= warn means the order of the alphabet. */
static bool check_word_for_order(struct bytes word, GError **error)
{
    struct number number;
    size_t len = number_read(word, &number);
    if (len && (g_ascii_isalpha(word.data[len]) || strchr("%,_", word.data[len])))
        return fail(error, ERROR_USAGE,
                    "%s is no number or duration; write one such as 1500, 250ms or 1m30s, or put "
                    "it in quotes to compare it as text",
                    word.data);
    return !is_log_level(word) ||
           fail(error, ERROR_USAGE,
                "only the field `level` is ordered by level, whatever the log calls it; write "
                "that, or put %s in quotes to compare it as text",
                word.data);
}

static bool init_range(struct operand *operand, GError **error)
{
    operand->kind = OPERAND_RANGE;
    return address_range_parse(operand->text, &operand->range) ||
           fail(error, ERROR_USAGE,
                "`in` takes a list in brackets, such as (a, b), or a range of addresses, such as "
                "10.0.0.0/8 or 2001:db8::/32");
}

/* 10.0.0.0/33 is a mistake, not a text. */
static bool begins_as_range(struct bytes text)
{
    struct address_range range;
    size_t len = strcspn(text.data, "/");
    return address_range_parse(bytes_slice(text, 0, len), &range) && len < text.len &&
           g_ascii_isdigit(text.data[len + 1]);
}

bool operand_init(struct operand *operand, char *text, bool is_quoted, enum operand_use use,
                  const struct term *term, unsigned pattern_flags, size_t *error_offset,
                  GError **error)
{
    *operand = (struct operand){ .text = bytes_of(text) };
    *error_offset = 0;
    if (use == USE_PATTERN)
        return init_pattern(operand, text, pattern_flags, error_offset, error);
    if (use == USE_RANGE || (use == USE_MEMBER && !is_quoted && begins_as_range(operand->text)))
        return init_range(operand, error);
    if (term_is_time(term))
        return init_time(operand, error);
    bool is_own_number = field_is_group(term->field) && g_ascii_isdigit(*text);
    if (term->kind == TERM_FIELD && field_is_level(term->field) && !is_own_number)
        return init_level(operand, use, error);
    if (!is_quoted && init_quantity(operand, term))
        return true;
    if (use != USE_ORDER)
        return !(pattern_flags & PATTERN_CASELESS) || init_caseless(operand, error);
    operand->kind = is_quoted ? OPERAND_TEXT : OPERAND_WORD;
    return is_quoted || check_word_for_order(operand->text, error);
}

void operand_clear(void *cleared)
{
    struct operand *operand = cleared;
    g_free((char *)operand->text.data);
    if (operand->kind == OPERAND_PATTERN)
        pattern_free(operand->pattern);
}

static enum order order_of(int64_t difference)
{
    return difference < 0 ? ORDER_LESS : difference > 0 ? ORDER_GREATER : ORDER_EQUAL;
}

static enum order compare_durations(const struct operand *operand, const struct term *term,
                                    struct bytes value)
{
    struct decimal duration;
    return operand->has_duration && duration_parse(value, term->unit, &duration)
               ? order_of(decimal_compare(&duration, &operand->duration))
               : ORDER_UNLIKE;
}

static enum order compare_with_pattern(const struct pattern *pattern, struct bytes value,
                                       struct matcher *matcher)
{
    matcher_aim(matcher, value);
    enum match_result result = matcher_find(matcher, pattern);
    return result == MATCH_YES ? ORDER_EQUAL : result == MATCH_NO ? ORDER_UNLIKE : ORDER_GAVE_UP;
}

enum order operand_compare(const struct operand *operand, const struct term *term,
                           struct bytes value, struct matcher *matcher)
{
    struct number number;
    struct decimal duration;
    enum log_level level;
    switch (operand->kind) {
    case OPERAND_TEXT:
        return order_of(bytes_compare(value, operand->text));
    case OPERAND_WORD:
        return number_parse(value, &number) || duration_parse(value, NULL, &duration)
                   ? ORDER_UNLIKE
                   : order_of(bytes_compare(value, operand->text));
    case OPERAND_NUMBER:
        return number_parse(value, &number) ? order_of(number_compare(&number, &operand->number))
                                            : compare_durations(operand, term, value);
    case OPERAND_DURATION:
        return compare_durations(operand, term, value);
    case OPERAND_LEVEL:
        level = log_level_parse(value);
        return level ? order_of((int)level - (int)operand->level) : ORDER_UNLIKE;
    case OPERAND_RANGE:
        return address_range_holds(&operand->range, value) ? ORDER_EQUAL : ORDER_UNLIKE;
    case OPERAND_PATTERN:
        return compare_with_pattern(operand->pattern, value, matcher);
    case OPERAND_TIME:
    case OPERAND_AGE:
        break;
    }
    return ORDER_UNLIKE;
}

enum order operand_compare_time(const struct operand *operand, const struct term *term,
                                struct fields *fields)
{
    struct timestamp bound = operand->time;
    if (operand->kind == OPERAND_AGE) {
        bound.seconds += fields_context(fields)->now.seconds;
        bound.nanoseconds = fields_context(fields)->now.nanoseconds;
    }
    int64_t start;
    if (term->kind != TERM_INTERVAL || !term_interval_start(term, fields, &start))
        return order_of(timestamp_compare(fields_time(fields), bound));
    int64_t seconds = start - fields_wall_clock(fields, bound);
    return order_of(seconds ? seconds : -bound.nanoseconds);
}
