#include "core/suggest/outline.h"

#include "rules/pattern/pattern.h"

enum {
    MAX_WILDCARDS_IN_GAP = 4,
    MAX_EDGE_LENGTH = 6, /* of punctuation, kept beside a wildcard */
    MAX_OPEN_WILDCARDS = 3,
};

#define ANYTHING ".*" /* no literal holds this: its star would be escaped */

/* What one line has between two fixed words. */
struct gap {
    const struct sample_line *line;
    size_t start, end;               /* in the line */
    size_t first_token, token_limit; /* the variables */
};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool has_blank(struct bytes text)
{
    return memchr(text.data, ' ', text.len) || memchr(text.data, '\t', text.len);
}

static struct bytes gap_text(const struct gap *gap)
{
    return bytes_slice(gap->line->text, gap->start, gap->end);
}

/* Padding changes with the width of what it pads, so any run of blanks stands for all. */
static void append_literal(GString *out, struct bytes text)
{
    for (size_t at = 0, end; at < text.len; at = end) {
        bool blank = is_blank(text.data[at]);
        for (end = at; end < text.len && is_blank(text.data[end]) == blank;)
            end++;
        if (blank) {
            g_string_append(out, end - at == 1 && text.data[at] == ' ' ? " " : "\\s+");
        } else {
            g_autofree char *escaped = pattern_escape(bytes_slice(text, at, end));
            g_string_append(out, escaped);
        }
    }
}

static const char *wildcard_for(struct bytes value)
{
    size_t digits = 0;
    while (digits < value.len && g_ascii_isdigit(value.data[digits]))
        digits++;
    if (digits && digits == value.len)
        return "\\d+";
    for (size_t i = 0; i < value.len; i++)
        if (g_ascii_isspace(value.data[i]) || value.data[i] == '\v')
            return ANYTHING;
    return value.len ? "\\S+" : ANYTHING;
}

/* In a list without spaces, \S+ would run over the items that follow, and have to come back. */
static const char *wildcard_within(struct bytes text, size_t start, size_t end)
{
    struct bytes value = bytes_slice(text, start, end);
    const char *usual = wildcard_for(value);
    if (end == text.len || memchr(value.data, text.data[end], value.len))
        return usual;
    if (text.data[end] == '"' && start > 0 && text.data[start - 1] == '"')
        return "[^\"]*";
    bool is_item = text.data[end] == ',' && end + 1 < text.len && !is_blank(text.data[end + 1]);
    return is_item && strcmp(usual, "\\S+") == 0 ? "[^,]+" : usual;
}

/* The gap of one line: its punctuation, and a wildcard for each value. */
static bool spell_gap(GString *out, const struct gap *gap)
{
    struct bytes text = gap->line->text;
    size_t at = gap->start, wildcards = 0;
    g_string_truncate(out, 0);
    for (size_t i = gap->first_token; i < gap->token_limit; i++) {
        const struct token *token = token_at(gap->line, i);
        size_t start = token->start, end = token->end;
        /* `bytes` and `ms` help the reader; KB turns into MB. */
        if (token->role == TOKEN_UNIT && text.data[end - 1] != 'B')
            continue;
        while (i + 1 < gap->token_limit &&
               !has_blank(bytes_slice(text, end, token_at(gap->line, i + 1)->start)))
            end = token_at(gap->line, ++i)->end;
        append_literal(out, bytes_slice(text, at, start));
        g_string_append(out, wildcard_within(text, start, end));
        at = end;
        wildcards++;
    }
    append_literal(out, bytes_slice(text, at, gap->end));
    return wildcards <= MAX_WILDCARDS_IN_GAP;
}

/* For gaps that are spelled differently: the punctuation that all begin and end with, around one
 * wildcard. */
static char *blur_gaps(const struct gap *gaps, size_t count)
{
    struct bytes model = gap_text(&gaps[0]);
    size_t before = MAX_EDGE_LENGTH, after = MAX_EDGE_LENGTH;
    for (size_t i = 0; i < count; i++) {
        struct bytes text = gap_text(&gaps[i]);
        size_t same = 0;
        while (same < MIN(before, text.len) && text.data[same] == model.data[same] &&
               (g_ascii_ispunct(text.data[same]) || text.data[same] == ' ') &&
               !is_secret_at(gaps[i].line, gaps[i].start + same))
            same++;
        before = same;
    }
    for (size_t i = 0; i < count; i++) {
        struct bytes text = gap_text(&gaps[i]);
        size_t same = 0;
        for (char c; same < MIN(after, text.len - before); same++) {
            c = text.data[text.len - 1 - same];
            if (c != model.data[model.len - 1 - same] || !(g_ascii_ispunct(c) || c == ' ') ||
                is_secret_at(gaps[i].line, gaps[i].end - 1 - same))
                break;
        }
        after = same;
    }
    bool is_one_value = true;
    for (size_t i = 0; i < count && is_one_value; i++) {
        struct bytes text = gap_text(&gaps[i]);
        is_one_value =
            strcmp(wildcard_for(bytes_slice(text, before, text.len - after)), ANYTHING) != 0;
    }
    GString *out = g_string_new(NULL);
    append_literal(out, bytes_slice(model, 0, before));
    g_string_append(out, is_one_value ? "\\S+" : ANYTHING);
    append_literal(out, bytes_slice(model, model.len - after, model.len));
    return g_string_free(out, FALSE);
}

static char *pattern_for_gaps(const struct gap *gaps, size_t count)
{
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) other = g_string_new(NULL);
    bool agree = spell_gap(first, &gaps[0]);
    for (size_t i = 1; i < count && agree; i++)
        if (!bytes_equal(gap_text(&gaps[i]), gap_text(&gaps[0])))
            agree = spell_gap(other, &gaps[i]) && g_string_equal(first, other);
    return agree ? g_strdup(first->str) : blur_gaps(gaps, count);
}

/* Stretches a gap, whose start is set, to the next fixed word or the end of the message. */
static void extend_gap(struct gap *gap)
{
    const struct sample_line *line = gap->line;
    gap->token_limit = gap->first_token;
    while (gap->token_limit < line->tokens->len &&
           !token_is_fixed(token_at(line, gap->token_limit)))
        gap->token_limit++;
    if (gap->token_limit < line->tokens->len) {
        gap->end = token_at(line, gap->token_limit)->start;
        return;
    }
    size_t least = line->tokens->len ? token_at(line, line->tokens->len - 1)->end : gap->start;
    gap->end = line->has_more ? least : line->end;
    while (gap->end > least && !line->in_field && is_blank(line->text.data[gap->end - 1]))
        gap->end--;
}

/* The end of the header, by which a message is told from the same words inside a longer one. */
static void spell_header_end(GString *out, const struct sample_line *line)
{
    const char *text = line->text.data;
    size_t end = line->start;
    while (end > 0 && is_blank(text[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && end - start < 2 && g_ascii_ispunct(text[start - 1]))
        start--;
    if (end == 0) {
        g_string_assign(out, line->start ? "^\\s*" : "^");
        return;
    }
    g_string_assign(out, start < end                      ? ""
                         : g_ascii_isdigit(text[end - 1]) ? "\\d"
                         : g_ascii_isupper(text[end - 1]) ? "[A-Z]"
                                                          : ".");
    append_literal(out, bytes_slice(line->text, start, line->start));
}

static char *opening_of(const struct kind *kind, const struct outline *outline)
{
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) other = g_string_new(NULL);
    spell_header_end(first, kind_line(kind, 0));
    bool agree = true;
    for (size_t i = 1; i < kind->lines->len && agree; i++) {
        spell_header_end(other, kind_line(kind, i));
        agree = g_string_equal(first, other);
    }
    const char *gap = outline->gaps->pdata[0], *wildcard = g_strrstr(gap, ANYTHING);
    if (wildcard)
        return g_strdup(wildcard + strlen(ANYTHING));
    if (agree)
        return g_strconcat(first->str, gap, NULL);
    /* A pattern that began with \S+ would be tried at every byte of a long word. */
    wildcard = g_strrstr(gap, "\\S+");
    return g_strdup(wildcard ? wildcard + strlen("\\S+") : gap);
}

static const char *spell_message_end(const struct sample_line *line)
{
    if (line->in_field && line->end < line->text.len)
        return line->text.data[line->end] == '"' ? "\"" : "(?!\\S)";
    return line->end > 0 && is_blank(line->text.data[line->end - 1]) ? "\\s*$" : "$";
}

static char *closing_of(const struct kind *kind, const struct outline *outline)
{
    const char *gap = outline->gaps->pdata[outline->words->len], *wildcard = strstr(gap, ANYTHING);
    const char *end = spell_message_end(kind_line(kind, 0));
    for (size_t i = 0; i < kind->lines->len && !wildcard; i++) {
        const struct sample_line *line = kind_line(kind, i);
        const char *other = spell_message_end(line);
        bool differs = strcmp(other, end) != 0;
        if (line->has_more || (differs && (line->in_field || kind_line(kind, 0)->in_field)))
            return g_strdup("");
        end = differs ? "\\s*$" : end;
    }
    return wildcard ? g_strndup(gap, (size_t)(wildcard - gap)) : g_strconcat(gap, end, NULL);
}

struct outline *outline_new(const struct kind *kind)
{
    struct outline *outline = g_new(struct outline, 1);
    outline->words = g_ptr_array_new_with_free_func(g_free);
    outline->gaps = g_ptr_array_new_with_free_func(g_free);
    size_t count = kind->lines->len;
    g_assert(count > 0);
    struct gap *gaps = g_new(struct gap, count);
    for (size_t i = 0; i < count; i++)
        gaps[i] = (struct gap){ kind_line(kind, i), .start = kind_line(kind, i)->start };
    for (;;) {
        for (size_t i = 0; i < count; i++)
            extend_gap(&gaps[i]);
        g_ptr_array_add(outline->gaps, pattern_for_gaps(gaps, count));
        if (gaps[0].token_limit == gaps[0].line->tokens->len)
            break;
        struct bytes word = token_text(gaps[0].line, token_at(gaps[0].line, gaps[0].token_limit));
        g_ptr_array_add(outline->words, g_strndup(word.data, word.len));
        for (size_t i = 0; i < count; i++) {
            gaps[i].start = token_at(gaps[i].line, gaps[i].token_limit)->end;
            gaps[i].first_token = gaps[i].token_limit + 1;
        }
    }
    g_free(gaps);
    outline->has_label =
        outline->words->len && token_at(kind_line(kind, 0), 0)->role == TOKEN_LABEL;
    outline->opening = opening_of(kind, outline);
    outline->closing = closing_of(kind, outline);
    return outline;
}

void outline_free(struct outline *outline)
{
    g_ptr_array_unref(outline->words);
    g_ptr_array_unref(outline->gaps);
    g_free(outline->opening);
    g_free(outline->closing);
    g_free(outline);
}

char *outline_exact_pattern(const struct outline *outline)
{
    GString *pattern = g_string_new("^");
    for (size_t word = 0; word <= outline->words->len; word++) {
        g_string_append(pattern, outline->gaps->pdata[word]);
        if (word < outline->words->len)
            append_literal(pattern, bytes_of(outline->words->pdata[word]));
    }
    g_string_append(pattern, "\\s*$");
    return g_string_free(pattern, strstr(pattern->str, ANYTHING) != NULL);
}

/* Spells a first or last space as \s, because a rule file trims its values. */
static char *without_edge_spaces(GString *pattern)
{
    if (pattern->len && pattern->str[pattern->len - 1] == ' ')
        g_string_append(g_string_truncate(pattern, pattern->len - 1), "\\s");
    if (pattern->str[0] == ' ')
        g_string_prepend(g_string_erase(pattern, 0, 1), "\\s");
    return g_string_free(pattern, FALSE);
}

/* The bracket or sign that belongs to the word before or after a gap, so that a pattern does not
 * seem broken off. */
static const char *edge_of(const char *gap, gboolean (*has)(const char *, const char *),
                           const char *const *signs)
{
    while (*signs && !has(gap, *signs))
        signs++;
    return *signs ? *signs : "";
}

char *outline_pattern(const struct outline *outline, struct selection selection)
{
    static const char *const openers[] = { "\\(", "\\[", "\"", NULL };
    static const char *const closers[] = { "\\(\\)", "\\)", "\\]", "=", "\"", NULL };
    GString *pattern =
        g_string_new(selection.opens ? outline->opening
                                     : edge_of(outline->gaps->pdata[0], g_str_has_suffix, openers));
    if (outline->words->len == 0) { /* the one gap is in both the opening and the closing */
        size_t gap = strlen(outline->gaps->pdata[0]), closing = strlen(outline->closing);
        bool is_whole = !strstr(outline->gaps->pdata[0], ANYTHING) && closing >= gap;
        g_string_append(pattern, is_whole ? outline->closing + gap : "");
        return without_edge_spaces(pattern);
    }
    size_t open_wildcards = 0, word = 0;
    for (; word < selection.until; word++) {
        if (word >= selection.head && word < selection.tail)
            continue;
        bool skipped = word == selection.tail && selection.tail > selection.head;
        const char *gap = word == 0 ? "" : skipped ? ANYTHING : outline->gaps->pdata[word];
        /* Limit the `.*` in a pattern, because each multiplies its backtracking. */
        if (strstr(gap, ANYTHING) && ++open_wildcards > MAX_OPEN_WILDCARDS)
            break;
        g_string_append(pattern, gap);
        append_literal(pattern, bytes_of(outline->words->pdata[word]));
    }
    if (selection.closes && word == outline->words->len)
        g_string_append(pattern, outline->closing);
    else if (word == selection.until)
        g_string_append(pattern, edge_of(outline->gaps->pdata[word], g_str_has_prefix, closers));
    return without_edge_spaces(pattern);
}
