#include "rules/file/line.h"

static struct bytes from(struct bytes text, size_t start)
{
    return bytes_slice(text, start, text.len);
}

static struct bytes after_blanks(struct bytes text)
{
    for (size_t len; (len = blank_length(text));)
        text = from(text, len);
    return text;
}

struct bytes without_edge_blanks(struct bytes text)
{
    text = after_blanks(text);
    while (text.len) {
        const char *last = g_utf8_find_prev_char(text.data, text.data + text.len);
        size_t start = last ? (size_t)(last - text.data) : 0;
        if (start + blank_length(from(text, start)) != text.len)
            break;
        text.len = start;
    }
    return text;
}

void append_unescaped(GString *out, struct bytes text)
{
    static const char letters[] = "nrt\"\\", meanings[] = "\n\r\t\"\\";
    for (size_t i = 0; i < text.len; i++) {
        const char *at = text.data + i;
        bool escapes = *at == '\\' && i + 1 < text.len && at[1];
        const char *letter = escapes ? strchr(letters, at[1]) : NULL;
        if (letter) {
            g_string_append_c(out, meanings[letter - letters]);
            i++;
        } else if (escapes && at[1] == 'x' && i + 3 < text.len && g_ascii_isxdigit(at[2]) &&
                   g_ascii_isxdigit(at[3])) {
            g_string_append_c(out, g_ascii_xdigit_value(at[2]) << 4 | g_ascii_xdigit_value(at[3]));
            i += 3;
        } else {
            g_string_append_c(out, *at);
        }
    }
}

void split_json_test(struct bytes test, struct bytes *path, struct bytes *pattern)
{
    test = after_blanks(test);
    const char *closing =
        bytes_start_with(test, "\"") ? memchr(test.data + 1, '"', test.len - 1) : NULL;
    size_t end = closing ? (size_t)(closing - test.data) : 0;
    while (!closing && end < test.len && !blank_length(from(test, end)))
        end++;
    *path = bytes_slice(test, closing != NULL, end);
    *pattern = after_blanks(from(test, end + (closing != NULL)));
}

static void note_problem(struct file_line *line, const char *at, const char *problem)
{
    if (line->problem)
        return;
    line->problem = problem;
    line->problem_at = at - line->text.data;
}

static void check_characters(struct file_line *line, struct bytes part)
{
    const char *escape = memchr(part.data, '\033', part.len), *invalid;
    if (escape)
        note_problem(line, escape, "a terminal's colour code was copied along; take it out");
    if (!g_utf8_validate_len(part.data, part.len, &invalid))
        note_problem(line, invalid,
                     "this is not UTF-8; save the rules as UTF-8, and name the log's own encoding "
                     "with the key `encoding`");
}

static bool starts_comment(struct bytes text)
{
    return bytes_start_with(text, "#") || bytes_start_with(text, ";");
}

static bool is_empty_or_comment(struct bytes text)
{
    text = after_blanks(text);
    return !text.len || starts_comment(text);
}

static void take_plain(struct file_line *line, struct bytes text)
{
    line->spelled = text;
    line->value_start = text.data - line->text.data;
    line->value = g_strndup(text.data, text.len);
}

static void take_quoted(struct file_line *line, struct bytes text)
{
    const struct quotes *pair = quotes_of(text);
    bool has_escapes = *pair->opening == '"';
    size_t start = strlen(pair->opening), end = start;
    while (end < text.len && !bytes_start_with(from(text, end), pair->closing))
        end += has_escapes && text.data[end] == '\\' ? 2 : 1;
    size_t rest = end + strlen(pair->closing);
    if (rest > text.len)
        note_problem(line, text.data, "this quote is not closed; close it at the end of the value");
    else if (!is_empty_or_comment(from(text, rest)))
        note_problem(line, text.data + rest,
                     "text follows the closing quote; if the quotes belong to the value, put all "
                     "of it in quotes of the other kind");
    if (line->problem) {
        take_plain(line, text);
        return;
    }

    GString *value = g_string_new(NULL);
    (has_escapes ? append_unescaped : bytes_append)(value, bytes_slice(text, start, end));
    if (strlen(value->str) < value->len)
        note_problem(line, text.data, "a value cannot hold \\x00; take it out");
    line->spelled = bytes_slice(text, 0, rest);
    line->value_start = text.data + start - line->text.data;
    line->value = g_string_free(value, FALSE);
}

/* text is all that follows the `=`. */
static struct bytes before_comment(struct bytes text)
{
    struct bytes value = without_edge_blanks(text);
    if (value.len == 1) /* separator = ; */
        return value;
    for (size_t i = 0; i < text.len; i++) {
        size_t blank = blank_length(from(text, i));
        if (blank && starts_comment(from(text, i + blank)))
            return without_edge_blanks(bytes_slice(text, 0, i));
    }
    return value;
}

static size_t word_length(struct bytes text, bool has_spaces)
{
    size_t len = 0;
    while (len < text.len && (g_ascii_isalnum(text.data[len]) || text.data[len] == '-' ||
                              text.data[len] == '_' || (has_spaces && text.data[len] == ' ')))
        len++;
    return len;
}

static const char *why_no_entry(struct bytes word, struct bytes rest)
{
    if (bytes_start_with(rest, "＝"))
        return "this is a full-width equals sign; write =";
    if (bytes_start_with(rest, "【") || bytes_start_with(rest, "［"))
        return "this is a full-width bracket; write [ and ]";
    if (rule_key_named(word, SECTION_RULE) != RULEKEY_NONE)
        return "an equals sign must follow the key; write key = value";
    return "expected key = value, a [section] or a # comment; a value cannot go on in a second "
           "line";
}

static void read_entry(struct file_line *line, struct bytes text, enum section_kind section)
{
    size_t len = word_length(text, true);
    struct bytes word = without_edge_blanks(bytes_slice(text, 0, len));
    struct bytes rest = after_blanks(from(text, len));
    if (!len || !bytes_start_with(rest, "=")) {
        line->kind = LINE_UNREADABLE;
        check_characters(line, text);
        note_problem(line,
                     rule_key_named(word, SECTION_RULE) != RULEKEY_NONE ? rest.data : text.data,
                     why_no_entry(word, rest));
        return;
    }
    line->kind = LINE_ENTRY;
    line->word = word;
    line->key = rule_key_named(word, section);
    rest = from(rest, 1);
    if (line->key == RULEKEY_NONE || value_is_raw(rule_keys[line->key].kind))
        take_plain(line, after_blanks(rest));
    else if (quotes_of(after_blanks(rest)))
        take_quoted(line, after_blanks(rest));
    else
        take_plain(line, before_comment(rest));
}

static void read_header(struct file_line *line, struct bytes text)
{
    size_t end = 1;
    while (end < text.len && !(text.data[end] == ']' && is_empty_or_comment(from(text, end + 1))))
        end++;
    if (end == text.len) {
        const char *bracket = memchr(text.data, ']', text.len);
        note_problem(line, bracket ? bracket + 1 : text.data + end,
                     bracket ? "text follows the section's header; give each key a line of its own"
                             : "the section's header is not closed; add ]");
    }

    struct bytes inside = without_edge_blanks(bytes_slice(text, 1, end));
    line->kind = LINE_HEADER;
    line->word = bytes_slice(inside, 0, word_length(inside, false));
    struct bytes name = after_blanks(from(inside, line->word.len));
    (quotes_of(name) ? take_quoted : take_plain)(line, name);

    bool word_ends = !name.len || name.data > inside.data + line->word.len;
    for (enum section_kind kind = 0; word_ends && kind < SECTION_KIND_COUNT; kind++)
        if (line->word.len == strlen(section_names[kind]) &&
            g_ascii_strncasecmp(line->word.data, section_names[kind], line->word.len) == 0)
            line->section = kind;
}

struct file_line *file_line_new(struct bytes text, const char *end, enum section_kind section)
{
    struct file_line *line = g_atomic_rc_box_alloc(sizeof *line + text.len + 1);
    char *copy = (char *)(line + 1);
    memcpy(copy, text.data, text.len);
    copy[text.len] = '\0';
    *line = (struct file_line){
        .text = { copy, text.len }, .end = end, .section = SECTION_KIND_COUNT, .key = RULEKEY_NONE
    };

    if (strlen(copy) < text.len)
        note_problem(line, copy + strlen(copy),
                     "a NUL byte: this is UTF-16, or not text at all; save the rules as UTF-8");
    struct bytes content = without_edge_blanks(line->text);
    if (!content.len)
        line->kind = LINE_BLANK;
    else if (starts_comment(content))
        line->kind = LINE_COMMENT;
    else if (content.data[0] == '[')
        read_header(line, content);
    else
        read_entry(line, content, section);
    if (line->value) /* a comment may be in any encoding, because nothing reads it */
        check_characters(line, line->spelled);
    return line;
}

struct file_line *file_line_ref(struct file_line *line)
{
    return g_atomic_rc_box_acquire(line);
}

static void clear_line(void *line)
{
    g_free(((struct file_line *)line)->value);
}

void file_line_unref(void *line)
{
    g_atomic_rc_box_release_full(line, clear_line);
}

const char *encoding_glob(const char *value)
{
    value += strcspn(value, " \t");
    return value + strspn(value, " \t");
}
