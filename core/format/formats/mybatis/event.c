#include "core/format/formats/mybatis/event.h"

#include "core/base/writable.h"
#include "core/format/formats/mybatis/prefix.h"
#include "rules/field/record.h"

/* The `==>  Preparing:` or `====> Parameters:` in a text. */
struct marker {
    enum event_kind kind;
    size_t start, arrow_end, end;
};

static size_t skip_all(struct bytes text, size_t at, char c)
{
    while (at < text.len && text.data[at] == c)
        at++;
    return at;
}

static struct marker marker_at(struct bytes text, size_t start)
{
    size_t tip = skip_all(text, start, '=');
    if (tip - start < 2 || tip == text.len || text.data[tip] != '>')
        return (struct marker){ .kind = EVENT_OTHER };
    size_t word = skip_all(text, tip + 1, ' ');
    struct bytes rest = bytes_slice(text, word, text.len);
    if (bytes_start_with(rest, "Preparing:"))
        return (struct marker){ EVENT_PREPARING, start, tip + 1, word + strlen("Preparing:") };
    if (bytes_start_with(rest, "Executing:"))
        return (struct marker){ EVENT_EXECUTING, start, tip + 1, word + strlen("Executing:") };
    if (bytes_start_with(rest, "Parameters:"))
        return (struct marker){ EVENT_PARAMETERS, start, tip + 1, word + strlen("Parameters:") };
    return (struct marker){ .kind = EVENT_OTHER };
}

static struct marker first_marker(struct bytes text)
{
    const char *arrow;
    for (size_t at = 0; (arrow = memmem(text.data + at, text.len - at, "==", 2));) {
        at = arrow - text.data;
        if (at && arrow[-1] == '<') { /* a line of results, which may hold any text */
            at += bytes_first_line(bytes_slice(text, at, text.len)).len;
            continue;
        }
        struct marker marker = marker_at(text, at);
        if (marker.kind != EVENT_OTHER)
            return marker;
        at = skip_all(text, at, '=');
    }
    return (struct marker){ .kind = EVENT_OTHER };
}

static void encode_event(struct bytes text, struct marker marker, GString *out)
{
    struct bytes prefix = bytes_slice(text, 0, marker.start);
    writable_put_vint(out, marker.kind);
    writable_put_text(out, text);
    writable_put_vint(out, marker.start);
    writable_put_vint(out, marker.end + (marker.end < text.len && text.data[marker.end] == ' '));
    bool names_thread =
        prefix_append_parts(prefix, bytes_slice(text, marker.start, marker.arrow_end), out);
    writable_put_vint(out, names_thread);
}

/* Where the next line that MyBatis printed without a prefix begins, or else the end plus one. */
static size_t next_bare_line(struct bytes record, size_t at)
{
    for (;;) {
        at += bytes_first_line(bytes_slice(record, at, record.len)).len + 1;
        if (at > record.len)
            return at;
        struct bytes rest = bytes_slice(record, at, record.len);
        if (bytes_start_with(rest, "<==") || marker_at(rest, 0).kind != EVENT_OTHER)
            return at;
    }
}

/* The text may be a rule's `value`, or come from a state file, and then needs fields of its own. */
static struct fields *fields_for(struct bytes text, size_t prefix_len, struct fields *given)
{
    static GPrivate spare = G_PRIVATE_INIT((GDestroyNotify)fields_free);
    if (given && given->text.len >= prefix_len &&
        memcmp(given->text.data, text.data, prefix_len) == 0)
        return given;
    if (!g_private_get(&spare))
        g_private_set(&spare, fields_new(NULL));
    fields_load(g_private_get(&spare), text);
    return g_private_get(&spare);
}

void events_encode(struct bytes record, struct fields *fields, GString *out)
{
    struct marker first = first_marker(record);
    /* Under a prefix, a later line that looks like MyBatis's own is part of a value. */
    if (first.kind == EVENT_OTHER || (first.start && record.data[first.start - 1] != '\n')) {
        if (prefix_quotes_arrow(bytes_slice(record, 0, first.start),
                                fields_for(record, first.start, fields)))
            first.kind = EVENT_QUOTATION;
        encode_event(record, first, out);
        return;
    }
    for (size_t at = 0, next; at <= record.len; at = next) {
        next = next_bare_line(record, at);
        struct bytes text = bytes_slice(record, at, next - 1);
        encode_event(text, marker_at(text, 0), out);
    }
}

static bool take_string(struct bytes *in, const char **string)
{
    struct bytes taken;
    *string = in->data;
    return writable_take_bytes(in, strnlen(in->data, in->len) + 1, &taken);
}

bool event_take(struct bytes *encoded, struct event *event)
{
    int64_t kind, prefix_end, body_start, names_thread;
    if (!writable_take_vint(encoded, &kind) || !writable_take_text(encoded, &event->text) ||
        !writable_take_vint(encoded, &prefix_end) || !writable_take_vint(encoded, &body_start) ||
        !take_string(encoded, &event->caller) || !take_string(encoded, &event->numbers) ||
        !take_string(encoded, &event->ids) || !writable_take_vint(encoded, &names_thread))
        return false;
    struct bytes text = event->text;
    event->kind = (enum event_kind)kind;
    event->prefix = bytes_slice(text, 0, MIN((size_t)prefix_end, text.len));
    event->body = bytes_slice(text, MIN((size_t)body_start, text.len), text.len);
    event->names_thread = names_thread;
    return true;
}
