#include "rules/template/safe_name.h"

#include "rules/template/template.h"

enum {
    INDEX_DIGITS = 10, /* bytes that the number of {index} may take */
    HASH_BYTES = 16,
    MAX_ENDING_LENGTH = 64,
};

/* Encoding never gives a `%` without two hex digits, so no whole name equals a shortened one. */
static const char cut_mark[] = "%~";

static const bool needs_a_look[256] = {
    [0 ... 0x1f] = true, ['%'] = true, ['/'] = true, ['\\'] = true, [0x7f ... 0xff] = true,
};

static void append_hex(GString *out, unsigned char byte)
{
    static const char digits[] = "0123456789ABCDEF";
    bytes_append(out, (struct bytes){ (char[]){ digits[byte >> 4], digits[byte & 15] }, 2 });
}

static void append_encoded(GString *out, char byte)
{
    g_string_append_c(out, '%');
    append_hex(out, byte);
}

/* The length of the character, past ASCII and past the C1 controls, that text begins with, or 0. */
static size_t printable_length(struct bytes text)
{
    gunichar character = g_utf8_get_char_validated(text.data, (gssize)text.len);
    return character >= 0xa0 && g_unichar_validate(character)
               ? (size_t)(g_utf8_next_char(text.data) - text.data)
               : 0;
}

static void append_inner_text(GString *out, struct bytes text)
{
    size_t copied = 0;
    for (size_t at = 0; at < text.len;) {
        if (G_LIKELY(!needs_a_look[(unsigned char)text.data[at]])) {
            at++;
            continue;
        }
        size_t len = printable_length(bytes_slice(text, at, text.len));
        if (!len) {
            bytes_append(out, bytes_slice(text, copied, at));
            append_encoded(out, text.data[at]);
            copied = at + 1;
        }
        at += MAX(len, 1);
    }
    bytes_append(out, bytes_slice(text, copied, text.len));
}

void path_add_text(struct path_builder *path, struct bytes text)
{
    GString *out = path->out;
    if (!text.len) {
        bytes_append(out, bytes_of("@empty"));
    } else {
        char first = text.data[0];
        bool begins_name = out->len == path->name_start;
        size_t start = 0, end = text.len;
        if (first == '@' || (begins_name && (first == '.' || first == '_' || first == '-')))
            append_encoded(out, text.data[start++]);
        while (start < end && first == ' ' && text.data[start] == ' ')
            append_encoded(out, text.data[start++]);
        while (end > start && text.data[end - 1] == ' ')
            end--;
        append_inner_text(out, bytes_slice(text, start, end));
        for (; end < text.len; end++)
            append_encoded(out, ' ');
    }
    path->ending_start = out->len;
}

/* Adds the names before the last `/` of text, and returns the rest. */
static inline struct bytes add_leading_names(struct path_builder *path, struct bytes text,
                                             bool is_literal)
{
    for (const char *slash; text.len && (slash = memchr(text.data, '/', text.len));) {
        struct bytes name = bytes_slice(text, 0, slash - text.data);
        if (is_literal)
            bytes_append(path->out, name);
        else if (name.len)
            path_add_text(path, name);
        path_end_name(path);
        g_string_append_c(path->out, '/');
        path->name_start = path->ending_start = path->out->len;
        text = bytes_slice(text, name.len + 1, text.len);
    }
    return text;
}

void path_add_folders(struct path_builder *path, struct bytes text)
{
    struct bytes last = add_leading_names(path, text, false);
    if (last.len || !text.len)
        path_add_text(path, last);
}

void path_add_literal(struct path_builder *path, struct bytes text)
{
    bytes_append(path->out, add_leading_names(path, text, true));
}

bool name_is_reserved(struct bytes name)
{
    return bytes_equal(name, bytes_of("_SUCCESS")) || bytes_start_with(name, "_temporary") ||
           bytes_equal(name, bytes_of("_undecided.log"));
}

static bool has_index(struct bytes text)
{
    return memchr(text.data, TEMPLATE_INDEX_MARK, text.len);
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Keeps the beginning and the literal ending, with a hash of the whole name between them. */
static void shorten(struct path_builder *path, struct bytes name, size_t room)
{
    uint8_t digest[32];
    size_t digest_len = sizeof digest;
    g_checksum_reset(path->hash);
    g_checksum_update(path->hash, (const guchar *)name.data, (gssize)name.len);
    g_checksum_get_digest(path->hash, digest, &digest_len);

    size_t ending = MAX(path->ending_start - path->name_start, name.len - MAX_ENDING_LENGTH);
    while (ending < name.len && continues_character(name.data[ending]))
        ending++;
    size_t ending_len = name.len - ending;
    char kept[MAX_ENDING_LENGTH];
    memcpy(kept, name.data + ending, ending_len);

    size_t head = room - ending_len - strlen(cut_mark) - 2 * HASH_BYTES - strlen("-\001");
    while (head > 2 && (continues_character(name.data[head]) || name.data[head - 1] == '%' ||
                        name.data[head - 2] == '%'))
        head--;
    bool loses_index = has_index(bytes_slice(name, head, ending));

    g_string_truncate(path->out, path->name_start + head);
    g_string_append(path->out, cut_mark);
    for (size_t i = 0; i < HASH_BYTES; i++)
        append_hex(path->out, digest[i]);
    if (loses_index)
        bytes_append(path->out, (struct bytes){ (char[]){ '-', TEMPLATE_INDEX_MARK }, 2 });
    bytes_append(path->out, (struct bytes){ kept, ending_len });
}

static struct bytes current_name(const struct path_builder *path)
{
    return bytes_slice(bytes_in(path->out), path->name_start, path->out->len);
}

void path_end_name(struct path_builder *path)
{
    struct bytes name = current_name(path);
    if (G_UNLIKELY(!name.len)) {
        path_add_text(path, name);
        return;
    }
    /* The whole name is checked, since log text can turn _{1} into _SUCCESS, or .{1} into `..`. */
    char first = name.data[0];
    if (G_UNLIKELY(first == '_' || first == '.') &&
        (bytes_equal(name, bytes_of(".")) || bytes_equal(name, bytes_of("..")) ||
         (path->name_start == path->path_start && name_is_reserved(name)))) {
        g_string_erase(path->out, (gssize)path->name_start, 1);
        g_string_insert(path->out, (gssize)path->name_start, first == '_' ? "%5F" : "%2E");
        path->ending_start += 2;
        name = current_name(path);
    }
    if (G_UNLIKELY(name.len > MAX_NAME_LENGTH - INDEX_DIGITS)) {
        size_t room = MAX_NAME_LENGTH - (has_index(name) ? INDEX_DIGITS - 1 : 0);
        if (name.len > room)
            shorten(path, name, room);
    }
}
