/* A borrowed run of bytes. It may hold NUL and invalid UTF-8, and has no terminator. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct bytes {
    const char *data; /* NULL means "absent", which differs from empty */
    size_t len;
};

static inline struct bytes bytes_of(const char *text)
{
    return (struct bytes){ text, strlen(text) };
}

/* Valid until the buffer next grows. */
static inline struct bytes bytes_in(const GString *buffer)
{
    return (struct bytes){ buffer->str, buffer->len };
}

static inline struct bytes bytes_slice(struct bytes whole, size_t from, size_t until)
{
    return (struct bytes){ whole.data + from, until - from };
}

static inline bool bytes_equal(struct bytes a, struct bytes b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}

/* As strcmp orders them. */
static inline int bytes_compare(struct bytes a, struct bytes b)
{
    int order = a.len && b.len ? memcmp(a.data, b.data, MIN(a.len, b.len)) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

static inline bool bytes_start_with(struct bytes text, const char *prefix)
{
    size_t len = strlen(prefix);
    return text.len >= len && memcmp(text.data, prefix, len) == 0;
}

/* Whether data lies in the memory of whole, as opposed to a copy of it. */
static inline bool bytes_include(struct bytes whole, const void *data)
{
    return (uintptr_t)data - (uintptr_t)whole.data < whole.len;
}

/* Up to the first LF, which is left out. */
static inline struct bytes bytes_first_line(struct bytes text)
{
    const char *end = memchr(text.data, '\n', text.len);
    return end ? (struct bytes){ text.data, (size_t)(end - text.data) } : text;
}

/* Up to 8 bytes as a number, the first one lowest. */
static inline uint64_t word_at(const char *data, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, data, size);
    return GUINT64_FROM_LE(word);
}

/* Holds the last 8 bytes, or all there are, by loads that overlap rather than loop. */
static inline uint64_t bytes_last_word(struct bytes text)
{
    const char *data = text.data;
    size_t len = text.len;
    if (len >= 8)
        return word_at(data + len - 8, 8);
    if (len >= 4)
        return word_at(data, 4) << 32 | word_at(data + len - 4, 4);
    return len ? word_at(data, 1) << 16 | word_at(data + len / 2, 1) << 8 |
                     word_at(data + len - 1, 1)
               : 0;
}

/* g_string_append_len without the call, for paths that run once per record. */
static inline void bytes_append(GString *buffer, struct bytes more)
{
    if (G_UNLIKELY(buffer->len + more.len >= buffer->allocated_len)) {
        g_string_append_len(buffer, more.data, (gssize)more.len);
    } else if (more.len) {
        memcpy(buffer->str + buffer->len, more.data, more.len);
        buffer->len += more.len;
        buffer->str[buffer->len] = '\0';
    }
}

/* Lengthens the buffer, and returns the new bytes for the caller to fill in. */
static inline char *buffer_extend(GString *buffer, size_t more)
{
    size_t len = buffer->len;
    if (G_UNLIKELY(len + more >= buffer->allocated_len))
        return g_string_set_size(buffer, len + more)->str + len;
    char *text = buffer->str;
    buffer->len = len + more;
    text[len + more] = '\0';
    return text + len;
}

/* mempcpy without the call for a short value. from may be absent. */
static inline char *bytes_copy(char *to, struct bytes from)
{
    size_t len = from.data ? from.len : 0;
    if (len > 16) {
        memcpy(to, from.data, len);
    } else if (len >= 8) {
        memcpy(to, from.data, 8);
        memcpy(to + len - 8, from.data + len - 8, 8);
    } else if (len >= 4) {
        memcpy(to, from.data, 4);
        memcpy(to + len - 4, from.data + len - 4, 4);
    } else if (len) {
        to[0] = from.data[0];
        to[len / 2] = from.data[len / 2];
        to[len - 1] = from.data[len - 1];
    }
    return to + len;
}

/* g_string_truncate(buffer, 0) without the call. */
static inline void buffer_clear(GString *buffer)
{
    buffer->len = 0;
    buffer->str[0] = '\0';
}
