#include "core/live/state_format.h"

#include "core/live/fingerprint.h"
#include "rules/base/error.h"

#include <inttypes.h>
#include <stdio.h>

#define MAGIC "logsplit-state "
#define FIRST_LINE MAGIC "2\n"
#define FIRST_LINE_1 MAGIC "1\n" /* version 2 only added kinds of entry */

enum { CHECKSUM_WIDTH = 17 }; /* with the space after it */

static const struct {
    const char *name, *type;
} kinds[] = {
    [ENTRY_READING] = { "reading ", "(ayu)" },
    [ENTRY_ROOT] = { "root ", "ay" },
    [ENTRY_INPUT] = { "input ", "(ay(ayayay)u(ttx)(tttt)(tttt)xxbbbtmv)" },
    [ENTRY_WRITERS] = { "writers ", "v" },
    [ENTRY_OUTPUT] = { "output ", "(ayttt)" },
    [ENTRY_END] = { "end ", "b" },
    [ENTRY_CREATE] = { "create ", "ay" },
    [ENTRY_WRITE] = { "write ", "(ayttay)" },
    [ENTRY_FILES] = { "files ", "(ayayaay)" },
    [ENTRY_UPGRADED] = { "upgraded ", "x" },
    [ENTRY_ENCODING] = { "encoding ", "(ayay)" },
};

void state_format_begin(GString *text, uint64_t *chain)
{
    g_string_append(text, FIRST_LINE);
    *chain = checksum_add(0, bytes_of(FIRST_LINE));
}

void state_format_add(GString *text, uint64_t *chain, enum entry_kind kind, GVariant *value)
{
    g_autoptr(GVariant) held = g_variant_ref_sink(value);
    g_autoptr(GString) body = g_variant_print_string(held, g_string_new(kinds[kind].name), false);
    *chain = checksum_add(*chain, bytes_in(body));
    g_string_append_printf(text, "%016" PRIx64 " %s\n", *chain, body->str);
}

static bool parse_line(struct bytes line, uint64_t *chain, struct state_entry *entry)
{
    if (line.len < CHECKSUM_WIDTH)
        return false;
    struct bytes body = bytes_slice(line, CHECKSUM_WIDTH, line.len);
    char wanted[CHECKSUM_WIDTH + 1];
    *chain = checksum_add(*chain, body);
    snprintf(wanted, sizeof wanted, "%016" PRIx64 " ", *chain);
    if (!bytes_start_with(line, wanted) || !g_utf8_validate_len(body.data, body.len, NULL))
        return false;
    for (entry->kind = 0; entry->kind < G_N_ELEMENTS(kinds); entry->kind++) {
        if (bytes_start_with(body, kinds[entry->kind].name)) {
            size_t skipped = strlen(kinds[entry->kind].name);
            g_autofree char *value = g_strndup(body.data + skipped, body.len - skipped);
            entry->value =
                g_variant_parse(G_VARIANT_TYPE(kinds[entry->kind].type), value, NULL, NULL, NULL);
            return entry->value != NULL;
        }
    }
    return false;
}

/* A kill leaves the start of a line; a power cut may leave NULs in place of the last lines. */
static bool is_torn(struct bytes line, bool has_end)
{
    size_t digits = 0;
    while (digits < line.len && g_ascii_isxdigit(line.data[digits]))
        digits++;
    return memchr(line.data, '\0', line.len) ||
           (!has_end && digits == MIN(line.len, CHECKSUM_WIDTH - 1));
}

static bool check_version(struct bytes text, GError **error)
{
    if (bytes_start_with(text, FIRST_LINE) || bytes_start_with(text, FIRST_LINE_1))
        return true;
    if (text.len == 0)
        return fail(error, ERROR_FAILED, "it is empty");
    if (bytes_start_with(text, MAGIC) && memchr(text.data, '\n', text.len))
        return fail(error, ERROR_FAILED, "its version is not one that this logsplit knows");
    return fail(error, ERROR_FAILED, "it does not begin as a state file does");
}

static void clear_entry(void *entry)
{
    g_variant_unref(((struct state_entry *)entry)->value);
}

GArray *state_format_parse(struct bytes text, GError **error)
{
    if (!check_version(text, error))
        return NULL;
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct state_entry));
    g_array_set_clear_func(entries, clear_entry);
    uint64_t chain = checksum_add(0, bytes_slice(text, 0, strlen(FIRST_LINE)));
    bool ended = false, has_journal = false;
    for (size_t at = strlen(FIRST_LINE); at < text.len;) {
        struct bytes line = bytes_first_line(bytes_slice(text, at, text.len));
        at += line.len + 1;
        if (has_journal && is_torn(line, at <= text.len))
            break;
        struct state_entry entry;
        if (at > text.len || !parse_line(line, &chain, &entry)) {
            fail(error, ERROR_FAILED, "line %u is damaged", entries->len + 2);
            return NULL;
        }
        g_array_append_val(entries, entry);
        if (entry.kind == ENTRY_END) {
            ended = true;
            has_journal = g_variant_get_boolean(entry.value);
        }
    }
    if (ended)
        return g_steal_pointer(&entries);
    fail(error, ERROR_FAILED, "its end is missing");
    return NULL;
}
