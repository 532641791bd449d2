#include "rules/file/spelling.h"

#include "rules/field/words.h"
#include "rules/file/line.h"
#include "rules/pattern/pattern.h"

/* A walk over a value, a character at a time. */
struct walk {
    struct bytes text;
    struct bytes kept; /* what trimming would leave of it */
    bool is_utf8;      /* if not, every byte is a character */
    size_t at;
};

static struct walk walk_over(struct bytes text)
{
    return (struct walk){ text, without_edge_blanks(text),
                          g_utf8_validate_len(text.data, text.len, NULL), 0 };
}

static struct bytes ahead(const struct walk *walk)
{
    return bytes_slice(walk->text, walk->at, walk->text.len);
}

static struct bytes take_character(struct walk *walk)
{
    const char *start = walk->text.data + walk->at;
    size_t len = walk->is_utf8 ? (size_t)(g_utf8_next_char(start) - start) : 1;
    walk->at += len;
    return (struct bytes){ start, len };
}

/* Would the next character be lost from a line, or break it? */
static bool is_fragile(const struct walk *walk)
{
    const char *next = walk->text.data + walk->at;
    return next < walk->kept.data || next >= walk->kept.data + walk->kept.len ||
           (g_ascii_iscntrl(*next) && *next != '\t') || (!walk->is_utf8 && *next & 0x80);
}

static bool survives(struct bytes text)
{
    for (struct walk walk = walk_over(text); walk.at < text.len; take_character(&walk))
        if (is_fragile(&walk))
            return false;
    return true;
}

static void append_byte_escapes(GString *out, struct bytes character)
{
    static const char controls[] = "\n\r\t", letters[] = "nrt";
    for (size_t i = 0; i < character.len; i++) {
        const char *control = character.data[i] ? strchr(controls, character.data[i]) : NULL;
        if (control)
            g_string_append_printf(out, "\\%c", letters[control - controls]);
        else
            g_string_append_printf(out, "\\x%02x", (unsigned char)character.data[i]);
    }
}

/* The reverse of append_unescaped. Between quotes, the edges are safe. */
static void append_escaped(GString *out, struct bytes text, bool is_quoted)
{
    struct walk walk = walk_over(text);
    if (is_quoted)
        walk.kept = text;
    while (walk.at < text.len) {
        char next = text.data[walk.at];
        if (is_fragile(&walk) || next == '\t') {
            append_byte_escapes(out, take_character(&walk));
            continue;
        }
        if (next == '\\' || (next == '"' && is_quoted))
            g_string_append_c(out, '\\');
        bytes_append(out, take_character(&walk));
    }
}

/* As much of PCRE2's syntax as decides what a blank means. */
struct pattern_walk {
    struct walk walk;
    bool in_quote;      /* \Q */
    size_t class_start; /* of the members of the open [class], or 0 */
    bool extended;      /* (?x) */
    GString *outer;     /* `extended` outside each open group, as bytes */
};

static void append_pattern_escape(GString *out, struct bytes character)
{
    if (character.len > 1)
        g_string_append_printf(out, "\\x{%x}", g_utf8_get_char(character.data));
    else
        append_byte_escapes(out, character);
}

/* Follows (?x), (?-x:, (?^) and plain groups. text comes after the parenthesis. */
static void open_group(struct pattern_walk *state, struct bytes text)
{
    bool extended = state->extended, turns_on = true;
    size_t i = 1;
    for (; bytes_start_with(text, "?") && i < text.len && strchr("imnsxJU^-", text.data[i]); i++) {
        turns_on &= text.data[i] != '-';
        if (text.data[i] == 'x' || text.data[i] == '^')
            extended = turns_on && text.data[i] == 'x';
    }
    char end = i < text.len ? text.data[i] : '\0';
    g_string_append_c(state->outer, end == ')' ? extended : state->extended);
    if (end == ')' || end == ':')
        state->extended = extended;
}

static void follow_brackets(struct pattern_walk *state, char character)
{
    struct walk *walk = &state->walk;
    if (state->class_start) {
        bool ends_posix_class =
            walk->at > 2 && walk->text.data[walk->at - 2] == ':' &&
            memmem(walk->text.data + state->class_start, walk->at - state->class_start, "[:", 2);
        if (character == ']' && walk->at - 1 > state->class_start && !ends_posix_class)
            state->class_start = 0;
    } else if (character == '[') {
        state->class_start = walk->at + bytes_start_with(ahead(walk), "^");
    } else if (character == '(') {
        open_group(state, ahead(walk));
    } else if (character == ')' && state->outer->len) {
        state->extended = state->outer->str[state->outer->len - 1];
        g_string_truncate(state->outer, state->outer->len - 1);
    }
}

static void spell_quoted_step(struct pattern_walk *state, GString *out)
{
    struct walk *walk = &state->walk;
    if (bytes_start_with(ahead(walk), "\\E")) {
        state->in_quote = false;
        walk->at += 2;
        g_string_append(out, "\\E");
    } else if (is_fragile(walk)) {
        g_string_append(out, "\\E");
        append_pattern_escape(out, take_character(walk));
        g_string_append(out, "\\Q");
    } else {
        bytes_append(out, take_character(walk));
    }
}

static void spell_pattern_step(struct pattern_walk *state, GString *out)
{
    struct walk *walk = &state->walk;
    struct bytes rest = ahead(walk);
    bool ignores_blanks = state->extended && !state->class_start;
    bool is_escaped = rest.data[0] == '\\' && rest.len > 1;
    walk->at += is_escaped;

    if (ignores_blanks && rest.data[0] == '#' && !g_str_has_suffix(out->str, "(?") &&
        !survives(rest)) {
        walk->at += bytes_first_line(rest).len; /* the comment would swallow the next lines */
    } else if (ignores_blanks && g_ascii_isspace(rest.data[0])) {
        g_string_append_c(out, ' ');
        walk->at++;
    } else if (is_fragile(walk)) {
        append_pattern_escape(out, take_character(walk));
    } else if (is_escaped) {
        g_string_append_c(out, '\\');
        bytes_append(out, take_character(walk));
        state->in_quote = rest.data[1] == 'Q';
    } else {
        bytes_append(out, take_character(walk));
        follow_brackets(state, rest.data[0]);
    }
}

static void spell_pattern(struct bytes pattern, GString *out)
{
    if (survives(pattern)) {
        bytes_append(out, pattern.len ? pattern : bytes_of("(?:)"));
        return;
    }
    g_autoptr(GString) outer = g_string_new(NULL);
    struct pattern_walk state = { .walk = walk_over(pattern), .outer = outer };
    while (state.walk.at < pattern.len)
        (state.in_quote ? spell_quoted_step : spell_pattern_step)(&state, out);
}

static void spell_json_test(struct bytes test, GString *out)
{
    struct bytes path, pattern;
    split_json_test(test, &path, &pattern);
    struct bytes head = without_edge_blanks(bytes_slice(test, 0, pattern.data - test.data));
    if (survives(head))
        bytes_append(out, head);
    else
        append_escaped(out, head, false);
    if (pattern.len) {
        g_string_append_c(out, ' ');
        spell_pattern(pattern, out);
    }
}

/* A condition has no escapes. A line break is a blank, except in quotes: there it ends the value,
 * which then has a quote that is not closed. */
static void spell_condition(struct bytes condition, GString *out)
{
    condition = without_edge_blanks(condition);
    char quote = 0, before = ' ';
    for (size_t i = 0; i < condition.len; before = condition.data[i++]) {
        char byte = condition.data[i];
        bool breaks = byte == '\n' || byte == '\r';
        if (breaks && quote)
            return;
        if (quote ? byte == quote : is_quote(byte) && !g_ascii_isalnum(before))
            quote = quote ? 0 : byte;
        g_string_append_c(out, breaks ? ' ' : byte);
    }
}

static enum rule_key spell_text(enum rule_key key, struct bytes text, GString *out)
{
    if (text.len && survives(text)) {
        bytes_append(out, text);
        return key;
    }
    if (key == RULEKEY_CONTAINS) {
        g_autofree char *pattern = pattern_escape(text);
        spell_pattern(bytes_of(pattern), out);
        return RULEKEY_MATCH;
    }
    append_escaped(out, text, false);
    return key == RULEKEY_EXAMPLE ? RULEKEY_ESCAPED_EXAMPLE : RULEKEY_ESCAPED_COUNTER_EXAMPLE;
}

static bool needs_quotes(struct bytes text)
{
    return !text.len || !survives(text) || opening_quote_length(text) ||
           memchr(text.data, '#', text.len) || memchr(text.data, ';', text.len);
}

enum rule_key spell_value(enum rule_key key, struct bytes value, GString *out)
{
    enum value_kind kind = rule_keys[key].kind;
    if (kind == VALUE_TEXT)
        return spell_text(key, value, out);
    if (kind == VALUE_PATTERN) {
        spell_pattern(value, out);
    } else if (kind == VALUE_JSON_TEST) {
        spell_json_test(value, out);
    } else if (kind == VALUE_CONDITION || kind == VALUE_COLUMNS) {
        spell_condition(value, out);
    } else if (kind == VALUE_ESCAPED_TEXT && !survives(value)) {
        g_autoptr(GString) meant = g_string_new(NULL);
        append_unescaped(meant, value);
        append_escaped(out, bytes_in(meant), false);
    } else if (kind != VALUE_ESCAPED_TEXT && needs_quotes(value)) {
        g_string_append_c(out, '"');
        append_escaped(out, value, true);
        g_string_append_c(out, '"');
    } else {
        bytes_append(out, value);
    }
    return key;
}

void spell_rule_name(const char *name, GString *out)
{
    g_autofree char *plain = g_utf8_make_valid(name, -1);
    for (char *at = plain; *at; at++)
        if (g_ascii_iscntrl(*at) || *at == '[' || *at == ']')
            *at = *at == '[' ? '(' : *at == ']' ? ')' : ' ';
    struct bytes kept = without_edge_blanks(bytes_of(plain));
    spell_value(RULEKEY_TO, kept.len ? kept : bytes_of("rule"), out); /* quoted like a path */
}
