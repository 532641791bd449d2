#include "rules/route/prefilter/fragments.h"

#include <stdlib.h>

enum { MAX_IN_A_CLASS = 5, MAX_IN_A_PRODUCT = 16, MAX_IN_A_SET = 1024 };

/* What is known of a part of a pattern. */
struct part {
    GPtrArray *exact;    /* every string that it can match; NULL if they are too many */
    GPtrArray *required; /* of arrays of strings, from each of which a match holds one */
};

struct parser {
    const char *at;
    bool utf, caseless;
    bool lost; /* met syntax that it does not know */
};

static GPtrArray *strings_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

static GPtrArray *strings_of(const char *text, size_t len)
{
    GPtrArray *strings = strings_new();
    g_ptr_array_add(strings, g_strndup(text, len));
    return strings;
}

static void strings_add_all(GPtrArray *to, const GPtrArray *from)
{
    for (guint i = 0; i < from->len; i++)
        g_ptr_array_add(to, g_strdup(from->pdata[i]));
}

static size_t shortest(const GPtrArray *strings)
{
    size_t len = SIZE_MAX;
    for (guint i = 0; i < strings->len; i++)
        len = MIN(len, strlen(strings->pdata[i]));
    return len;
}

static struct part part_new(GPtrArray *exact)
{
    return (struct part){ exact,
                          g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref) };
}

static struct part anything(void)
{
    return part_new(NULL);
}

static struct part nothing(void)
{
    return part_new(strings_of("", 0));
}

static struct part lose_track(struct parser *parser)
{
    parser->lost = true;
    return anything();
}

static void part_free(struct part part)
{
    g_clear_pointer(&part.exact, g_ptr_array_unref);
    g_ptr_array_unref(part.required);
}

/* Keeps only this of the part's exact strings: that one of them occurs. */
static void make_inexact(struct part *part)
{
    if (part->exact && shortest(part->exact) > 0)
        g_ptr_array_add(part->required, g_steal_pointer(&part->exact));
    g_clear_pointer(&part->exact, g_ptr_array_unref);
}

static bool is_dependable(const struct parser *parser, const char *character)
{
    if (g_ascii_iscntrl(*character))
        return *character == '\t';
    if (!parser->utf || !parser->caseless)
        return true;
    /* Unicode folds k with the kelvin sign and s with the long s. */
    gunichar code = g_utf8_get_char(character);
    return code < 0x80 ? !strchr("kKsS", *character)
                       : g_unichar_type(code) == G_UNICODE_OTHER_LETTER;
}

static struct part ascii_character(const struct parser *parser, char character)
{
    return is_dependable(parser, &character) ? part_new(strings_of(&character, 1)) : anything();
}

static struct part parse_character(struct parser *parser)
{
    const char *start = parser->at;
    parser->at = parser->utf ? g_utf8_next_char(start) : start + 1;
    return is_dependable(parser, start) ? part_new(strings_of(start, parser->at - start))
                                        : anything();
}

/* After the backslash. */
static struct part parse_escape(struct parser *parser)
{
    char letter = *parser->at;
    if (!letter)
        return lose_track(parser);
    if (!g_ascii_isalnum(letter))
        return parse_character(parser);
    const char *rest = ++parser->at;
    if (letter == 't')
        return ascii_character(parser, '\t');
    if (letter == 'x' && g_ascii_isxdigit(rest[0]) && g_ascii_isxdigit(rest[1])) {
        parser->at += 2;
        int code = g_ascii_xdigit_value(rest[0]) * 16 + g_ascii_xdigit_value(rest[1]);
        return code < 0x80 || !parser->utf ? ascii_character(parser, (char)code) : anything();
    }
    if (strchr("bBAzZK", letter))
        return nothing();
    if (strchr("dDwWsShHvVRXaefnr", letter) ||
        (letter >= '1' && letter <= '9' && !g_ascii_isdigit(*rest)))
        return anything();
    if (strchr("pPx", letter) && *rest == '{' && strchr(rest, '}')) {
        parser->at = strchr(rest, '}') + 1;
        return anything();
    }
    return lose_track(parser);
}

static struct part parse_class_member(struct parser *parser)
{
    const char *at = parser->at;
    /* PCRE2 refuses [.x.] and [=x=], so in a pattern that compiled [. and [= are plain members. */
    if (g_str_has_prefix(at, "[:")) {
        at += 2 + strspn(at + 2, "^abcdefghijklmnopqrstuvwxyz");
        if (!g_str_has_prefix(at, ":]"))
            return lose_track(parser);
        parser->at = at + 2;
        return anything();
    }
    if (at[0] != '\\')
        return parse_character(parser);
    parser->at++;
    struct part member = parse_escape(parser);
    if (member.exact && shortest(member.exact) == 0) /* here \b is a backspace */
        make_inexact(&member);
    return member;
}

/* Adds the characters from first to last, or gives up on listing the class. */
static void add_range(const struct parser *parser, struct part *class, struct part first,
                      struct part last)
{
    if (!class->exact)
        return;
    bool listed = first.exact && last.exact;
    if (listed && first.exact == last.exact) {
        strings_add_all(class->exact, first.exact);
    } else if (listed) {
        const char *low = first.exact->pdata[0], *high = last.exact->pdata[0];
        listed = g_str_is_ascii(low) && g_str_is_ascii(high);
        for (char character = *low; listed && character <= *high; character++) {
            listed = is_dependable(parser, &character);
            g_ptr_array_add(class->exact, g_strndup(&character, 1));
        }
    }
    if (!listed || class->exact->len > MAX_IN_A_CLASS)
        g_clear_pointer(&class->exact, g_ptr_array_unref);
}

/* After the opening bracket. */
static struct part parse_class(struct parser *parser)
{
    bool negated = *parser->at == '^';
    parser->at += negated;
    struct part class = part_new(negated ? NULL : strings_new());
    while (*parser->at && !parser->lost) {
        struct part first = parse_class_member(parser);
        if (parser->at[0] == '-' && parser->at[1] && parser->at[1] != ']') {
            parser->at++;
            struct part last = parse_class_member(parser);
            add_range(parser, &class, first, last);
            part_free(last);
        } else {
            add_range(parser, &class, first, first);
        }
        part_free(first);
        if (*parser->at == ']') {
            parser->at++;
            return class;
        }
    }
    part_free(class);
    return lose_track(parser);
}

static bool skip(struct parser *parser, const char *text)
{
    bool there = strncmp(parser->at, text, strlen(text)) == 0;
    parser->at += there ? strlen(text) : 0;
    return there;
}

/* Skips what stands between `(?` and the contents of a named group or one with options. One `i`
 * makes all the fragments caseless, which can only add nominations. */
static void skip_group_heading(struct parser *parser)
{
    if (skip(parser, "<") || skip(parser, "P<") || skip(parser, "'")) {
        parser->at += strcspn(parser->at, ">'");
        parser->at += *parser->at != '\0';
    } else if (!skip(parser, ">") && !skip(parser, "|")) {
        size_t len = strspn(parser->at, "imnsJU-^");
        parser->caseless |= memchr(parser->at, 'i', len) != NULL;
        parser->at += len;
        parser->lost |= !skip(parser, ":") && *parser->at != ')';
    }
}

static struct part parse_alternatives(struct parser *parser);

/* After the opening parenthesis. */
static struct part parse_group(struct parser *parser)
{
    if (*parser->at == '*')
        return lose_track(parser);
    bool demands = skip(parser, "?=") || skip(parser, "?<=");
    bool forbids = !demands && (skip(parser, "?!") || skip(parser, "?<!"));
    parser->lost |= g_str_has_prefix(parser->at, "?<*");
    if (!demands && !forbids && skip(parser, "?"))
        skip_group_heading(parser);

    struct part inside = parse_alternatives(parser);
    parser->lost |= !skip(parser, ")");
    if (demands || forbids) {
        make_inexact(&inside);
        inside.exact = strings_of("", 0);
    }
    if (forbids)
        g_ptr_array_set_size(inside.required, 0);
    return inside;
}

static struct part parse_atom(struct parser *parser)
{
    if (skip(parser, "\\"))
        return parse_escape(parser);
    if (skip(parser, "["))
        return parse_class(parser);
    if (skip(parser, "("))
        return parse_group(parser);
    if (skip(parser, "^") || skip(parser, "$"))
        return nothing();
    if (skip(parser, "."))
        return anything();
    return strchr("*+?", *parser->at) ? lose_track(parser) : parse_character(parser);
}

enum repetition { ONCE, AT_MOST_ONCE, AT_LEAST_ONCE, ANY_NUMBER };

static size_t braces_length(const char *at)
{
    size_t inside = *at == '{' ? strspn(at + 1, "0123456789, \t") : 0;
    return inside && at[inside + 1] == '}' ? inside + 2 : 0;
}

static enum repetition parse_repetition(struct parser *parser)
{
    enum repetition repetition;
    size_t braces = braces_length(parser->at);
    if (braces) {
        /* PCRE2 versions differ on whether {,3} and {1, 3} are text. */
        char *rest;
        repetition = strtoul(parser->at + 1, &rest, 10) ? AT_LEAST_ONCE : ANY_NUMBER;
        rest += *rest == ',';
        parser->lost |= !g_ascii_isdigit(parser->at[1]) || rest[strspn(rest, "0123456789")] != '}';
        parser->at += braces;
    } else if (skip(parser, "?")) {
        repetition = AT_MOST_ONCE;
    } else if (skip(parser, "+")) {
        repetition = AT_LEAST_ONCE;
    } else if (skip(parser, "*")) {
        repetition = ANY_NUMBER;
    } else {
        return ONCE;
    }
    if (!skip(parser, "?"))
        skip(parser, "+");
    parser->lost |= braces_length(parser->at) > 0;
    return repetition;
}

/* A sequence as it is read: part.exact holds the strings since the last break. */
struct sequence {
    struct part part;
    bool broken;
};

static void break_sequence(struct sequence *sequence)
{
    make_inexact(&sequence->part);
    sequence->part.exact = strings_of("", 0);
    sequence->broken = true;
}

static void extend(struct sequence *sequence, const GPtrArray *next)
{
    if (!next || (next->len > 1 && sequence->part.exact->len * next->len > MAX_IN_A_PRODUCT))
        break_sequence(sequence);
    if (!next)
        return;
    GPtrArray *before = sequence->part.exact, *product = strings_new();
    for (guint i = 0; i < before->len; i++)
        for (guint k = 0; k < next->len; k++)
            g_ptr_array_add(product, g_strconcat(before->pdata[i], next->pdata[k], NULL));
    g_ptr_array_unref(before);
    sequence->part.exact = product;
}

static struct part parse_sequence(struct parser *parser)
{
    struct sequence sequence = { nothing(), false };
    while (*parser->at && !strchr("|)", *parser->at) && !parser->lost) {
        struct part atom = parse_atom(parser);
        enum repetition repetition = parse_repetition(parser);
        if (repetition == AT_MOST_ONCE && atom.exact)
            g_ptr_array_add(atom.exact, g_strdup(""));
        extend(&sequence, repetition == ANY_NUMBER ? NULL : atom.exact);
        if (repetition == AT_LEAST_ONCE) { /* the first copy ends one run, the last starts one */
            break_sequence(&sequence);
            extend(&sequence, atom.exact);
        }
        if (repetition == ONCE || repetition == AT_LEAST_ONCE)
            for (guint i = 0; i < atom.required->len; i++)
                g_ptr_array_add(sequence.part.required, g_ptr_array_ref(atom.required->pdata[i]));
        part_free(atom);
    }
    if (sequence.broken)
        make_inexact(&sequence.part);
    return sequence.part;
}

/* Adds the branch's most telling strings to *any, or clears that if the branch has none. */
static void add_branch(GPtrArray **any, struct part branch)
{
    make_inexact(&branch);
    const GPtrArray *best = NULL;
    for (guint i = 0; i < branch.required->len; i++)
        if (!best || shortest(branch.required->pdata[i]) > shortest(best))
            best = branch.required->pdata[i];
    if (*any && best && (*any)->len + best->len <= MAX_IN_A_SET)
        strings_add_all(*any, best);
    else
        g_clear_pointer(any, g_ptr_array_unref);
    part_free(branch);
}

static struct part parse_alternatives(struct parser *parser)
{
    struct part branch = parse_sequence(parser);
    if (*parser->at != '|')
        return branch;

    struct part whole = part_new(strings_new());
    GPtrArray *any = strings_new();
    for (;; branch = parse_sequence(parser)) {
        if (whole.exact && branch.exact && whole.exact->len < MAX_IN_A_PRODUCT)
            strings_add_all(whole.exact, branch.exact);
        else
            g_clear_pointer(&whole.exact, g_ptr_array_unref);
        add_branch(&any, branch);
        if (parser->lost || !skip(parser, "|"))
            break;
    }
    if (any)
        g_ptr_array_add(whole.required, any);
    return whole;
}

static struct part parse_literal(struct parser *parser)
{
    struct sequence sequence = { nothing(), false };
    while (*parser->at) {
        struct part character = parse_character(parser);
        extend(&sequence, character.exact);
        part_free(character);
    }
    return sequence.part;
}

static void clear_set(void *set)
{
    g_ptr_array_unref(((struct fragment_set *)set)->strings);
}

GArray *fragment_sets_new(void)
{
    GArray *sets = g_array_new(FALSE, FALSE, sizeof(struct fragment_set));
    g_array_set_clear_func(sets, clear_set);
    return sets;
}

/* Frees whole. */
static void add_parsed(GArray *sets, const struct parser *parser, struct part whole)
{
    make_inexact(&whole);
    for (guint i = 0; i < whole.required->len && !parser->lost && !*parser->at; i++) {
        struct fragment_set set = { g_ptr_array_ref(whole.required->pdata[i]), parser->caseless };
        g_array_append_val(sets, set);
    }
    part_free(whole);
}

void fragment_sets_add(GArray *sets, const struct pattern *pattern)
{
    struct parser parser = { .at = pattern_source(pattern),
                             .utf = pattern_works_on_characters(pattern),
                             .caseless = pattern_flags(pattern) & PATTERN_CASELESS };
    add_parsed(sets, &parser,
               pattern_flags(pattern) & PATTERN_LITERAL ? parse_literal(&parser)
                                                        : parse_alternatives(&parser));
}

void fragment_sets_add_text(GArray *sets, const char *text)
{
    struct parser parser = { .at = text };
    add_parsed(sets, &parser, parse_literal(&parser));
}

static const struct fragment_set *most_telling(const GArray *sets)
{
    const struct fragment_set *best = NULL;
    for (guint i = 0; i < sets->len; i++) {
        const struct fragment_set *set = &g_array_index(sets, struct fragment_set, i);
        best = !best || shortest(set->strings) > shortest(best->strings) ? set : best;
    }
    return best;
}

void fragment_sets_add_any(GArray *sets, const GPtrArray *branches)
{
    if (branches->len == 1) {
        const GArray *only = branches->pdata[0];
        for (guint i = 0; i < only->len; i++)
            g_ptr_array_ref(g_array_index(only, struct fragment_set, i).strings);
        g_array_append_vals(sets, only->data, only->len);
        return;
    }
    struct fragment_set any = { strings_new(), false };
    for (guint i = 0; i < branches->len; i++) {
        const struct fragment_set *best = most_telling(branches->pdata[i]);
        if (!best || any.strings->len + best->strings->len > MAX_IN_A_SET) {
            clear_set(&any);
            return;
        }
        strings_add_all(any.strings, best->strings);
        any.caseless |= best->caseless;
    }
    g_array_append_val(sets, any);
}

size_t fragment_set_shortest(const struct fragment_set *set)
{
    return shortest(set->strings);
}
