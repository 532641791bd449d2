#include "core/format/formats/mybatis/pairing.h"

/* Between these, a class is a hash of its name. Two that collide only leave a line in doubt. */
enum { TYPE_UNSEEN = 0, TYPE_VARIES = UINT8_MAX };

static uint8_t type_of(const struct sql_value *value)
{
    unsigned hash = 0;
    for (size_t i = 0; i < value->type.len; i++)
        hash = 31 * hash + (unsigned char)value->type.data[i];
    return value->kind == SQL_NULL ? TYPE_UNSEEN : 1 + hash % (TYPE_VARIES - 1);
}

static bool types_differ(uint8_t known, uint8_t given)
{
    return known != given && known != TYPE_UNSEEN && known != TYPE_VARIES && given != TYPE_UNSEEN;
}

void pairing_learn(struct statement *statement, const struct sql_value *values)
{
    for (size_t i = 0; i < statement->shape.placeholders; i++) {
        if (types_differ(statement->types[i], type_of(&values[i])))
            statement->types[i] = TYPE_VARIES;
        else if (statement->types[i] == TYPE_UNSEEN)
            statement->types[i] = type_of(&values[i]);
    }
}

static enum fit fit_of(const struct statement *statement, struct parameters *parameters)
{
    const struct sql_value *values;
    return parameters_divide(parameters, statement->shape.placeholders, &values);
}

/* Do the values fit it this well, and have the classes that its earlier values had? */
static bool is_rival(const struct statement *statement, struct parameters *parameters,
                     enum fit to_match)
{
    const struct sql_value *values;
    enum fit fit = parameters_divide(parameters, statement->shape.placeholders, &values);
    if (fit < to_match)
        return false;
    for (size_t i = 0; fit >= FIT_JOINED && i < statement->shape.placeholders; i++)
        if (types_differ(statement->types[i], type_of(&values[i])))
            return false;
    return true;
}

static bool waits_with_same_numbers(const struct statement *statement, const struct event *event)
{
    return !statement->executed && strcmp(statement->event.numbers, event->numbers) == 0;
}

/* The statements that one search looks at: those that wait, or those that have run. */
struct scope {
    const GList *first;
    const struct event *event;
    bool ids_tell, numbers_tell, executed;
};

static bool is_in_scope(const struct scope *scope, const struct statement *statement)
{
    return statement->executed == scope->executed &&
           (!scope->ids_tell || strcmp(statement->event.ids, scope->event->ids) == 0) &&
           (scope->executed || !scope->numbers_tell ||
            waits_with_same_numbers(statement, scope->event));
}

/* Adds those that fit best, and returns how well. */
static enum fit add_best(const struct scope *scope, struct parameters *parameters,
                         GPtrArray *candidates)
{
    enum fit best = FIT_NONE;
    for (const GList *link = scope->first; link; link = link->next) {
        if (!is_in_scope(scope, link->data))
            continue;
        enum fit fit = fit_of(link->data, parameters);
        if (fit > best)
            g_ptr_array_set_size(candidates, 0);
        if (fit >= best)
            g_ptr_array_add(candidates, link->data);
        best = MAX(best, fit);
    }
    return best;
}

static void add_rivals(const struct scope *scope, struct parameters *parameters, enum fit to_match,
                       GPtrArray *candidates)
{
    for (const GList *link = scope->first; link; link = link->next)
        if (is_in_scope(scope, link->data) && link->data != candidates->pdata[0] &&
            is_rival(link->data, parameters, to_match))
            g_ptr_array_add(candidates, link->data);
}

static struct statement *last_in_scope(const struct scope *scope)
{
    struct statement *last = NULL;
    for (const GList *link = scope->first; link; link = link->next)
        last = is_in_scope(scope, link->data) ? link->data : last;
    return last;
}

/* For a line that no Preparing waits for. */
static void find_used_again(const struct scope *scope, struct parameters *parameters,
                            GPtrArray *candidates)
{
    struct statement *last = last_in_scope(scope);
    if (!last)
        return;
    enum fit fit = fit_of(last, parameters);
    if (fit == FIT_NONE && add_best(scope, parameters, candidates) != FIT_NONE)
        return;
    g_ptr_array_set_size(candidates, 0);
    g_ptr_array_add(candidates, last);
    if (fit != FIT_NONE)
        add_rivals(scope, parameters, fit, candidates);
}

void pairing_find(const struct statements *statements, const struct event *event,
                  struct parameters *parameters, GPtrArray *candidates)
{
    struct scope scope = { .first = statements_of(statements, event->caller), .event = event };
    for (const GList *link = scope.first; link; link = link->next) {
        const struct statement *statement = link->data;
        scope.ids_tell |= strcmp(statement->event.ids, event->ids) == 0;
        scope.numbers_tell |= waits_with_same_numbers(statement, event);
    }
    g_ptr_array_set_size(candidates, 0);
    enum fit fit = add_best(&scope, parameters, candidates);
    scope.executed = true;
    if (!candidates->len) {
        find_used_again(&scope, parameters, candidates);
    } else if (fit == FIT_NONE && !event->names_thread && last_in_scope(&scope)) {
        /* What waits is another thread's. */
        g_ptr_array_set_size(candidates, 0);
        find_used_again(&scope, parameters, candidates);
    } else if (fit == FIT_JOINED) {
        /* What waits may have failed before it got values. */
        add_rivals(&scope, parameters, FIT_EXACT, candidates);
    }
}
