/* Cuts a message into words and variables, going by the shape of each alone. */
#include "core/suggest/sample.h"
#include "rules/time/parts.h"

enum {
    MAX_TOKENS = 80,
    MAX_WORD_LENGTH = 64,
    MIN_HEX_LENGTH = 8,       /* no word this long is spelled with a to f alone */
    MAX_EXTENSION_LENGTH = 3, /* .com, .exe */
    MAX_IDEOGRAPHS_IN_WORD = 3,
    MIN_STEM_LENGTH = 4, /* the `_init` that makes jk2_init a name and not an id */
};

#define BREAKS ",;:=()[]{}<>\"'`|"
#define VALUE_BREAKS ",;)]}>\"'`|"

struct lexer {
    struct sample_line *line;
    struct bytes text; /* the line, up to the message's end */
    size_t at;
    bool seen_word;
};

static char char_at(const struct lexer *lexer, size_t at)
{
    return at < lexer->text.len ? lexer->text.data[at] : '\0';
}

enum glyph { GLYPH_PLAIN, GLYPH_BREAK, GLYPH_IDEOGRAPH, GLYPH_UNPRINTABLE };

static enum glyph glyph_at(struct bytes text, size_t at, size_t *len)
{
    char byte = text.data[at];
    *len = 1;
    if (g_ascii_isgraph(byte))
        return GLYPH_PLAIN;
    if (byte == ' ' || byte == '\t')
        return GLYPH_BREAK;
    gunichar c = g_utf8_get_char_validated(text.data + at, (gssize)(text.len - at));
    if (!g_unichar_validate(c))
        return GLYPH_UNPRINTABLE;
    *len = (size_t)g_unichar_to_utf8(c, NULL);
    if (!g_unichar_isgraph(c) || g_unichar_isspace(c))
        return GLYPH_UNPRINTABLE;
    if (!g_unichar_isalnum(c) && !g_unichar_ismark(c))
        return GLYPH_BREAK;
    return g_unichar_iswide(c) ? GLYPH_IDEOGRAPH : GLYPH_PLAIN;
}

static bool is_one_of(struct bytes word, const char *const *list)
{
    for (; *list; list++)
        if (strlen(*list) == word.len && g_ascii_strncasecmp(*list, word.data, word.len) == 0)
            return true;
    return false;
}

static bool is_unit(struct bytes word)
{
    static const char *const units[] = {
        "b",    "kb",     "mb",      "gb",     "tb",      "kib",          "mib",   "gib", "tib",
        "byte", "bytes",  "ns",      "us",     "ms",      "milliseconds", "s",     "sec", "secs",
        "min",  "second", "seconds", "minute", "minutes", "hour",         "hours", NULL,
    };
    return is_one_of(word, units);
}

/* host.example.org, setup.exe */
static bool has_extension(struct bytes word)
{
    size_t letters = 0;
    while (letters < word.len && g_ascii_islower(word.data[word.len - 1 - letters]))
        letters++;
    return letters >= 2 && letters <= MAX_EXTENSION_LENGTH && letters < word.len &&
           word.data[word.len - 1 - letters] == '.';
}

static bool looks_variable(struct bytes word)
{
    size_t numbers = 0, since_digit = 0, hex = 0, slashes = 0, others = 0;
    for (size_t at = 0, len; at < word.len; at += len) {
        char c = word.data[at];
        if (glyph_at(word, at, &len) == GLYPH_UNPRINTABLE || c == '\\' || c == '@')
            return true;
        numbers += is_digit(c) && (at == 0 || since_digit);
        since_digit = is_digit(c) ? 0 : since_digit + 1;
        hex += g_ascii_isxdigit(c) != 0;
        slashes += c == '/';
        others += !g_ascii_isalnum(c) && c != '_';
    }
    if (word.len > MAX_WORD_LENGTH || (hex == word.len && (numbers || hex >= MIN_HEX_LENGTH)))
        return true;
    if (numbers)
        return numbers > 1 || others || is_digit(word.data[0]) || since_digit < MIN_STEM_LENGTH;
    return slashes > 1 || word.data[0] == '/' || has_extension(word);
}

/* The `Fri` and `Jun` of a date. */
static bool names_a_date(const struct lexer *lexer, struct bytes word, size_t end)
{
    if (!g_ascii_isupper(word.data[0]) || (!month_named(word) && !is_weekday(word)))
        return false;
    struct cursor after = { lexer->text, end };
    take(&after, ',');
    take_gap(&after);
    return is_digit(peek(&after, 0)) ||
           month_named(bytes_slice(lexer->text, after.at, after.at + letters_ahead(&after)));
}

/* After `key=`, `key = ` or `"key":`, and any opening quote. */
static bool is_value_position(const struct lexer *lexer, size_t at)
{
    const char *text = lexer->text.data;
    size_t start = lexer->line->start;
    at -= at > start && is_among(text[at - 1], "\"'");
    bool spaced = at > start && text[at - 1] == ' ';
    at -= spaced;
    if (at < start + 2)
        return false;
    if (text[at - 1] == '=')
        return !spaced || text[at - 2] == ' ';
    return text[at - 1] == ':' && text[at - 2] == '"';
}

static bool follows_number(const struct lexer *lexer, size_t at)
{
    return at >= lexer->line->start + 2 && lexer->text.data[at - 1] == ' ' &&
           is_digit(lexer->text.data[at - 2]);
}

static enum token_role role_of(const struct lexer *lexer, size_t start, size_t end)
{
    static const char *const constants[] = { "true", "false", "null", "nil", "none", NULL };
    struct bytes word = bytes_slice(lexer->text, start, end);
    if (looks_variable(word) || names_a_date(lexer, word, end))
        return TOKEN_VARIABLE;
    if (is_value_position(lexer, start))
        return is_one_of(word, constants) ? TOKEN_VARIABLE : TOKEN_SETTING;
    if (follows_number(lexer, start) && is_unit(word))
        return TOKEN_UNIT;
    return lexer->line->has_label && start == lexer->line->start ? TOKEN_LABEL : TOKEN_WORD;
}

static void add_token(struct lexer *lexer, size_t start, size_t end, enum token_role role)
{
    struct token token = { (uint16_t)start, (uint16_t)end, (uint8_t)role };
    g_array_append_val(lexer->line->tokens, token);
    lexer->seen_word |= role == TOKEN_WORD;
}

/* A quoted text is one token, unless it opens the message, as the request of an access log does. */
static bool take_quoted(struct lexer *lexer)
{
    size_t start = lexer->at + 1;
    if (char_at(lexer, lexer->at) != '"' || !lexer->seen_word ||
        !is_among(lexer->text.data[lexer->at - 1], " =:([") || char_at(lexer, start) == ' ')
        return false;
    const char *close = memchr(lexer->text.data + start, '"', lexer->text.len - start);
    if (!close)
        return false;
    size_t end = (size_t)(close - lexer->text.data);
    bool is_phrase = memchr(lexer->text.data + start, ' ', end - start) || end - start <= 1;
    /* A quoted text that follows a value and has no key is a value too. */
    const struct token *last = token_at(lexer->line, lexer->line->tokens->len - 1);
    bool is_column = !token_is_fixed(last) && lexer->text.data[lexer->at - 1] == ' ' &&
                     char_at(lexer, end + 1) != ':';
    add_token(lexer, start, end,
              is_phrase || is_column ? TOKEN_VARIABLE : role_of(lexer, start, end));
    lexer->at = end + 1;
    return true;
}

/* MAC and IPv6 addresses, some parts of which would pass for words. */
static bool take_address(struct lexer *lexer)
{
    size_t end = lexer->at, colons = 0;
    for (char c; g_ascii_isxdigit(c = char_at(lexer, end)) || (c == ':' && end > lexer->at); end++)
        colons += c == ':';
    if (colons < 2 || g_ascii_isalpha(char_at(lexer, end)) || char_at(lexer, end) == '.')
        return false;
    add_token(lexer, lexer->at, end - (char_at(lexer, end - 1) == ':'), TOKEN_VARIABLE);
    lexer->at = end;
    return true;
}

/* \n and \" in the string of a field */
static bool is_escape(const struct lexer *lexer, size_t at)
{
    return lexer->line->in_field && char_at(lexer, at) == '\\' &&
           is_among(char_at(lexer, at + 1), "nrt\"");
}

static size_t end_of_word(const struct lexer *lexer)
{
    const char *breaks = is_value_position(lexer, lexer->at) ? VALUE_BREAKS : BREAKS;
    size_t end = lexer->at;
    for (size_t len; end < lexer->text.len; end += len) {
        char c = lexer->text.data[end], next = char_at(lexer, end + 1);
        enum glyph glyph = glyph_at(lexer->text, end, &len);
        if (g_ascii_isalnum(c))
            continue;
        bool is_path = (c == '/' && end == lexer->at) ||
                       (c == ':' && next == '/' && char_at(lexer, end + 2) == '/');
        if (is_path)
            breaks = VALUE_BREAKS;
        if (c == '\'' && g_ascii_isalpha(next) && g_ascii_isalpha(lexer->text.data[end - 1]))
            continue;
        if (glyph == GLYPH_BREAK || glyph == GLYPH_IDEOGRAPH || is_among(c, breaks) ||
            (c == '.' && next == '.') || is_escape(lexer, end))
            break;
    }
    return end;
}

static void take_word(struct lexer *lexer)
{
    size_t start = lexer->at, end = end_of_word(lexer);
    lexer->at = MAX(end, start + 1);
    while (end > start && is_among(lexer->text.data[end - 1], ".:!?*-"))
        end--;
    size_t first = start;
    while (first < end && g_ascii_ispunct(lexer->text.data[first]))
        first++;
    if (first < end)
        add_token(lexer, start, end, role_of(lexer, start, end));
    else if (end > start && lexer->text.data[start] == '/') /* the shortest path */
        add_token(lexer, start, end, TOKEN_VARIABLE);
}

/* A few ideographs that stand apart, or any number as a value, are a word. In a longer run each is
 * a token, since nothing marks where their words end. */
static void take_ideographs(struct lexer *lexer)
{
    size_t end = lexer->at, count = 0, len;
    for (; end < lexer->text.len && glyph_at(lexer->text, end, &len) == GLYPH_IDEOGRAPH; end += len)
        count++;
    if (count <= MAX_IDEOGRAPHS_IN_WORD || is_value_position(lexer, lexer->at)) {
        add_token(lexer, lexer->at, end, role_of(lexer, lexer->at, end));
        lexer->at = end;
    }
    for (; lexer->at < end && lexer->line->tokens->len < MAX_TOKENS; lexer->at += len) {
        glyph_at(lexer->text, lexer->at, &len);
        add_token(lexer, lexer->at, lexer->at + len, TOKEN_WORD);
    }
}

static void take_next(struct lexer *lexer)
{
    size_t len;
    enum glyph glyph = glyph_at(lexer->text, lexer->at, &len);
    if (take_quoted(lexer) || take_address(lexer))
        return;
    if (glyph == GLYPH_IDEOGRAPH)
        take_ideographs(lexer);
    else if (is_escape(lexer, lexer->at))
        lexer->at += 2;
    else if (glyph == GLYPH_BREAK || is_among(lexer->text.data[lexer->at], BREAKS ".*"))
        lexer->at += len;
    else
        take_word(lexer);
}

/* Makes one variable of a secret and the tokens that it touches, whatever their shape. */
static void cover_secret(struct sample_line *line, struct span secret)
{
    guint first = 0, end;
    while (first < line->tokens->len && token_at(line, first)->end <= secret.from)
        first++;
    for (end = first; end < line->tokens->len && token_at(line, end)->start < secret.until; end++) {
        secret.from = MIN(secret.from, token_at(line, end)->start);
        secret.until = MAX(secret.until, token_at(line, end)->end);
    }
    struct token token = { (uint16_t)secret.from, (uint16_t)secret.until, TOKEN_VARIABLE };
    if (end > first)
        g_array_remove_range(line->tokens, first, end - first);
    g_array_insert_val(line->tokens, first, token);
}

void tokenise_message(struct sample_line *line)
{
    struct lexer lexer = { line, bytes_slice(line->text, 0, line->end), line->start, false };
    g_array_set_size(line->tokens, 0);
    while (lexer.at < line->end && line->tokens->len < MAX_TOKENS)
        take_next(&lexer);
    for (guint i = 0; i < line->secrets->len; i++) {
        struct span secret = g_array_index(line->secrets, struct span, i);
        secret.from = MAX(secret.from, line->start);
        secret.until = MIN(secret.until, MIN(lexer.at, line->end));
        if (secret.from < secret.until)
            cover_secret(line, secret);
    }
    line->has_more = lexer.at < line->end || (line->was_cut && line->end == line->text.len);
}
