/* From the text of a condition to its tree. */
#include "rules/expr/tree.h"

#include "rules/base/error.h"
#include "rules/field/words.h"

struct parser {
    const char *at; /* on failure, the mistake */
    const struct field_scope *scope;
    unsigned flags, depth;
    struct condition *condition;
    GError **error;
};

/* Longer signs come before those that begin them. */
static const struct comparison_sign {
    const char *text;
    enum operand_use use;
    unsigned orders;
    bool negated;
} signs[] = {
    { "==", USE_EQUALITY, ORDER_EQUAL, false },
    { "=", USE_EQUALITY, ORDER_EQUAL, false },
    { "!=", USE_EQUALITY, ORDER_EQUAL, true },
    { "<=", USE_ORDER, ORDER_LESS | ORDER_EQUAL, false },
    { "<", USE_ORDER, ORDER_LESS, false },
    { ">=", USE_ORDER, ORDER_GREATER | ORDER_EQUAL, false },
    { ">", USE_ORDER, ORDER_GREATER, false },
    { "~", USE_PATTERN, ORDER_EQUAL, false },
    { "!~", USE_PATTERN, ORDER_EQUAL, true },
};

static void *refuse(struct parser *parser, const char *reason)
{
    fail(parser->error, ERROR_USAGE, "%s", reason);
    return NULL;
}

static bool take_sign(struct parser *parser, const char *sign)
{
    parser->at = skip_blanks(parser->at);
    bool is_there = strncmp(parser->at, sign, strlen(sign)) == 0;
    parser->at += is_there ? strlen(sign) : 0;
    return is_there;
}

static bool is_word(const char *at, const char *word)
{
    return bare_name_length(at) == strlen(word) && g_ascii_strncasecmp(at, word, strlen(word)) == 0;
}

static bool take_word(struct parser *parser, const char *word)
{
    parser->at = skip_blanks(parser->at);
    bool is_there = is_word(parser->at, word);
    parser->at += is_there ? strlen(word) : 0;
    return is_there;
}

static const struct comparison_sign *sign_at(const char *at)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (strncmp(at, signs[i].text, strlen(signs[i].text)) == 0)
            return &signs[i];
    return NULL;
}

/* Before a comparison's sign, `not` and `has` are the names of fields. */
static bool take_prefix(struct parser *parser, const char *word)
{
    parser->at = skip_blanks(parser->at);
    return is_word(parser->at, word) && !sign_at(skip_blanks(parser->at + strlen(word))) &&
           take_word(parser, word);
}

static void node_free(void *freed)
{
    struct node *node = freed;
    g_clear_pointer(&node->operands, g_array_unref);
    g_free(node->lacks_unit);
    g_free(node->unlike);
    g_free(node);
}

static struct node *node_new(struct parser *parser, enum node_kind kind, struct node *first)
{
    struct node *node = g_new(struct node, 1);
    *node = (struct node){ .kind = kind, .first = first };
    g_ptr_array_add(parser->condition->nodes, node);
    return node;
}

static struct node *parse_term(struct parser *parser, enum node_kind kind)
{
    parser->at = skip_blanks(parser->at);
    struct term *term = term_read(&parser->at, parser->scope, parser->error);
    if (!term)
        return NULL;
    g_ptr_array_add(parser->condition->terms, term);
    struct node *node = node_new(parser, kind, NULL);
    node->term = term;
    return node;
}

/* Brackets that the value opens itself are a part of it, as in ^/(a|b). */
static size_t bare_value_length(const char *start, bool is_member)
{
    const char *at = start;
    for (unsigned open = 0; *at && skip_blanks(at) == at; at++) {
        bool joins = (*at == '&' || *at == '|') && at[1] == *at;
        if (!open && (joins || *at == ')' || (is_member && *at == ',')))
            break;
        if (*at == '\\' && at[1] && strchr("()", at[1]))
            at++;
        else
            open += (*at == '(') - (*at == ')');
    }
    return at - start;
}

static char *read_bare_value(struct parser *parser, bool is_member)
{
    size_t len = bare_value_length(parser->at, is_member);
    if (!len)
        return refuse(parser, "expected a value here; write \"\" for an empty one");
    if (strchr("=<>~", *parser->at))
        return refuse(parser, "there is no such operator; write one of = != < <= > >= ~ !~, and "
                              "put a value that begins with a sign in quotes");
    if (!check_plain_quote(parser->at, parser->error))
        return NULL;
    char *value = g_strndup(parser->at, len);
    parser->at += len;
    parser->condition->looks_like_pattern |= strpbrk(value, "\\[(*+?|^$") != NULL;
    return value;
}

/* Where a byte of a value stands in the source, in which its quotes are doubled. */
static const char *place_in_value(const char *start, size_t offset)
{
    const char *at = start + is_quote(*start);
    for (; offset; offset--)
        at += 1 + (is_quote(*start) && *at == *start);
    return at;
}

static bool parse_operand(struct parser *parser, struct node *node, enum operand_use use)
{
    const char *start = parser->at = skip_blanks(parser->at);
    char *text = is_quote(*start) ? read_quoted(&parser->at, parser->error)
                                  : read_bare_value(parser, use == USE_MEMBER);
    if (!text)
        return false;
    struct operand operand;
    size_t offset;
    bool ok = operand_init(&operand, text, is_quote(*start), use, node->term, parser->flags,
                           &offset, parser->error);
    g_array_append_val(node->operands, operand);
    if (!ok)
        parser->at = place_in_value(start, offset);
    return ok;
}

static int rank_in_list(const struct operand *operand)
{
    return operand->kind == OPERAND_TEXT ? 0 : operand->kind == OPERAND_NUMBER ? 1 : 2;
}

static int by_kind_and_value(const void *a, const void *b)
{
    const struct operand *left = a, *right = b;
    if (left->kind != right->kind || rank_in_list(left) == 2)
        return rank_in_list(left) - rank_in_list(right);
    return left->kind == OPERAND_TEXT ? bytes_compare(left->text, right->text)
                                      : number_compare(&left->number, &right->number);
}

/* A list may hold thousands of ids. */
static void sort_members(struct node *node)
{
    g_array_sort(node->operands, by_kind_and_value);
    for (guint i = 0; i < node->operands->len; i++) {
        const struct operand *operand = &g_array_index(node->operands, struct operand, i);
        node->sorted_texts += operand->kind == OPERAND_TEXT;
        /* One that is too large for a duration would break the order among durations. */
        node->sorted_numbers += operand->kind == OPERAND_NUMBER && !node->term->unit;
    }
}

static struct node *parse_members(struct parser *parser, struct node *node)
{
    node->orders = ORDER_EQUAL;
    if (!take_sign(parser, "("))
        return parse_operand(parser, node, USE_RANGE) ? node : NULL;
    do {
        if (!parse_operand(parser, node, USE_MEMBER))
            return NULL;
    } while (take_sign(parser, ","));
    sort_members(node);
    return take_sign(parser, ")")
               ? node
               : refuse(parser, "expected a comma or ) here; put a value with spaces in quotes");
}

static void word_warnings(struct node *node, struct bytes comparison)
{
    static const char *const mismatches[] = {
        [OPERAND_WORD] = "is a number or a duration; put the value in quotes to compare it as text",
        [OPERAND_NUMBER] = "is no plain number; to compare durations, give a unit, as in 500ms",
        [OPERAND_DURATION] = "is no duration",
        [OPERAND_LEVEL] = "is a word without an order; name it with =",
    };
    enum operand_kind kind = g_array_index(node->operands, struct operand, 0).kind;
    g_autofree char *opening =
        g_strdup_printf("`%.*s` was false for records whose %s", (int)comparison.len,
                        comparison.data, node->term->source);
    if (kind < G_N_ELEMENTS(mismatches) && mismatches[kind])
        node->unlike = g_strjoin(" ", opening, mismatches[kind], NULL);
    if (kind == OPERAND_DURATION)
        node->lacks_unit = g_strconcat(
            opening, " is a number without a unit; compare it with a plain number", NULL);
}

static struct node *parse_comparison(struct parser *parser)
{
    const char *start = parser->at;
    struct node *node = parse_term(parser, NODE_COMPARISON);
    if (!node)
        return NULL;
    node->operands = g_array_new(FALSE, FALSE, sizeof(struct operand));
    g_array_set_clear_func(node->operands, operand_clear);
    const char *after_term = skip_blanks(parser->at);
    node->negated = take_word(parser, "not");
    if (take_word(parser, "in"))
        return parse_members(parser, node);

    const struct comparison_sign *sign = sign_at(parser->at = after_term);
    if (!sign && is_quote(*start) && !*after_term && parser->condition->terms->len == 1)
        return refuse(parser, "expected an operator here; if the quotes are around the whole "
                              "condition, take them off");
    if (!sign)
        return refuse(parser, "expected an operator here: = != < <= > >= ~ !~ or in. Write has "
                              "FIELD for a field that is there, FIELD in (a, b) for several "
                              "values, and @record ~ WORD for text anywhere");
    parser->at += strlen(sign->text);
    node->orders = sign->orders;
    node->negated = sign->negated;
    if (!parse_operand(parser, node, sign->use))
        return NULL;
    if (sign->use == USE_ORDER)
        word_warnings(node, (struct bytes){ start, parser->at - start });
    return node;
}

static struct node *refuse_rest(struct parser *parser)
{
    if (*parser->at == ')')
        return refuse(parser, "this ) closes nothing; delete it, or put the value in quotes");
    if (*parser->at == '#' || *parser->at == ';')
        return refuse(parser, "a condition runs to the end of the line; move the comment to a "
                              "line of its own");
    return refuse(parser, "expected `and` or `or` here; put a value with spaces in quotes, and "
                          "double a quote within them");
}

static struct node *parse_chain(struct parser *parser, enum node_kind kind);
static struct node *parse_factor(struct parser *parser);

static struct node *parse_brackets(struct parser *parser)
{
    const char *opening = parser->at - 1;
    struct node *node = parse_chain(parser, NODE_OR);
    if (!node || take_sign(parser, ")"))
        return node;
    if (*parser->at)
        return refuse_rest(parser);
    parser->at = opening;
    return refuse(parser, "this ( is not closed; add )");
}

static struct node *parse_negation(struct parser *parser)
{
    struct node *inner = parse_factor(parser);
    return inner ? node_new(parser, NODE_NOT, inner) : NULL;
}

static struct node *parse_nested(struct parser *parser, struct node *(*parse)(struct parser *))
{
    if (++parser->depth > MAX_CONDITION_DEPTH) {
        fail(parser->error, ERROR_USAGE,
             "brackets and `not` are nested more than %d deep; split the condition among several "
             "`where` lines or rules",
             MAX_CONDITION_DEPTH);
        return NULL;
    }
    struct node *node = parse(parser);
    parser->depth--;
    return node;
}

static struct node *parse_has(struct parser *parser)
{
    bool has_brackets = take_sign(parser, "(");
    struct node *node = parse_term(parser, NODE_HAS);
    return !node || !has_brackets || take_sign(parser, ")")
               ? node
               : refuse(parser, "expected ) here; write has FIELD");
}

static struct node *parse_factor(struct parser *parser)
{
    if (take_sign(parser, "("))
        return parse_nested(parser, parse_brackets);
    if (take_sign(parser, "!") || take_prefix(parser, "not"))
        return parse_nested(parser, parse_negation);
    return take_prefix(parser, "has") ? parse_has(parser) : parse_comparison(parser);
}

static bool take_joint(struct parser *parser, enum node_kind kind)
{
    return take_word(parser, kind == NODE_OR ? "or" : "and") ||
           take_sign(parser, kind == NODE_OR ? "||" : "&&");
}

/* A chain is one node however long, so that only brackets make the tree deep. */
static struct node *parse_chain(struct parser *parser, enum node_kind kind)
{
    struct node *first = NULL, **link = &first;
    do {
        *link = kind == NODE_OR ? parse_chain(parser, NODE_AND) : parse_factor(parser);
        if (!*link)
            return NULL;
        link = &(*link)->next;
    } while (take_joint(parser, kind));
    return first->next ? node_new(parser, kind, first) : first;
}

static struct node *parse(struct parser *parser)
{
    if (strlen(parser->at) > MAX_CONDITION_LENGTH) {
        parser->at += MAX_CONDITION_LENGTH;
        fail(parser->error, ERROR_USAGE,
             "the condition is longer than %d bytes; split it among several rules",
             MAX_CONDITION_LENGTH);
        return NULL;
    }
    struct node *root = parse_chain(parser, NODE_OR);
    return root && *parser->at ? refuse_rest(parser) : root;
}

struct condition *condition_compile(const char *source, const struct field_scope *scope,
                                    unsigned flags, size_t *error_offset, GError **error)
{
    struct condition *condition = g_new(struct condition, 1);
    *condition = (struct condition){
        .source = g_strdup(source),
        .nodes = g_ptr_array_new_with_free_func(node_free),
        .terms = g_ptr_array_new_with_free_func((GDestroyNotify)term_free),
    };
    struct parser parser = {
        .at = source, .scope = scope, .flags = flags, .condition = condition, .error = error
    };
    if ((condition->root = parse(&parser)))
        return condition;
    if (error_offset)
        *error_offset = parser.at - source;
    condition_free(condition);
    return NULL;
}
