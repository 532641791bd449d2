/* Rendering templates. This runs once per record, and allocates only while buffers grow. */
#include "rules/template/template_pieces.h"

#include "rules/template/safe_name.h"

enum { REMEMBERED_TIMES = 64, PART_DIGITS = 5 };

/* The text of a piece for the instants from `from` on, for the piece's period. */
struct printed_time {
    const struct piece *piece;
    struct timestamp from;
    GString *text;
};

struct renderer {
    struct printed_time times[REMEMBERED_TIMES];
    GChecksum *hash;
    GString *scratch;
    char part[sizeof "r-4294967295"];
};

struct renderer *renderer_new(void)
{
    struct renderer *renderer = g_new0(struct renderer, 1);
    renderer->hash = g_checksum_new(G_CHECKSUM_SHA256);
    renderer->scratch = g_string_new(NULL);
    return renderer;
}

void renderer_free(struct renderer *renderer)
{
    if (!renderer)
        return;
    for (size_t i = 0; i < REMEMBERED_TIMES; i++)
        if (renderer->times[i].text)
            g_string_free(renderer->times[i].text, TRUE);
    g_checksum_free(renderer->hash);
    g_string_free(renderer->scratch, TRUE);
    g_free(renderer);
}

static bool still_holds(const struct printed_time *printed, const struct piece *piece,
                        struct timestamp time)
{
    if (printed->piece != piece || printed->from.utc_offset != time.utc_offset)
        return false;
    return piece->period ? (uint64_t)(time.seconds - printed->from.seconds) < piece->period
                         : timestamp_compare(time, printed->from) == 0;
}

static struct bytes time_text(struct renderer *renderer, const struct piece *piece,
                              struct timestamp time)
{
    /* The pieces of one template get adjacent cache slots, so they never evict each other. */
    struct printed_time *printed =
        &renderer->times[(uintptr_t)piece / sizeof *piece % REMEMBERED_TIMES];
    if (!still_holds(printed, piece, time)) {
        if (!printed->text)
            printed->text = g_string_new(NULL);
        buffer_clear(printed->text);
        timestamp_format(time, piece->text, printed->text);
        int64_t period = MAX(piece->period, 1);
        time.seconds -= ((time.seconds + time.utc_offset) % period + period) % period;
        printed->piece = piece;
        printed->from = time;
    }
    return bytes_in(printed->text);
}

static struct bytes part_text(struct renderer *renderer, unsigned part)
{
    char *end = renderer->part + sizeof renderer->part, *start = end;
    for (; part || end - start < PART_DIGITS; part /= 10)
        *--start = (char)('0' + part % 10);
    *--start = '-';
    *--start = 'r';
    return (struct bytes){ start, end - start };
}

static inline struct bytes group_text(const struct piece *piece, const struct bytes *groups)
{
    for (size_t i = 0; groups && i < piece->slot_count; i++)
        if (groups[piece->slots[i]].data)
            return groups[piece->slots[i]];
    return (struct bytes){ 0 };
}

/* How a path takes the text of a piece. */
enum trust { AS_IT_IS, AS_FOLDERS, AS_ONE_NAME };

static inline struct bytes piece_text(const struct piece *piece,
                                      const struct template_values *values,
                                      struct renderer *renderer, enum trust *trust)
{
    static const char index_mark = TEMPLATE_INDEX_MARK;
    *trust = AS_ONE_NAME;
    switch (piece->kind) {
    case PIECE_GROUP:
        return group_text(piece, values->groups);
    case PIECE_RECORD:
        return values->record;
    case PIECE_TERM:
    case PIECE_DIR:
        return term_value(piece->term, values->fields, renderer->scratch).text;
    case PIECE_FILE:
        return bytes_of(values->input->file);
    case PIECE_STEM:
        return bytes_of(values->input->stem);
    case PIECE_RULE:
        return bytes_of(values->rule);
    case PIECE_KEY:
        return values->key;
    case PIECE_PATH:
        *trust = AS_FOLDERS;
        return bytes_of(values->input->path);
    case PIECE_NOW:
    case PIECE_TIME: {
        struct timestamp time = piece->kind == PIECE_NOW ? values->now : values->time;
        *trust = time.known ? AS_FOLDERS : AS_IT_IS;
        return time.known ? time_text(renderer, piece, time) : bytes_of("@undated");
    }
    case PIECE_PART:
        *trust = AS_IT_IS;
        return part_text(renderer, values->part);
    case PIECE_INDEX:
        *trust = AS_IT_IS;
        return (struct bytes){ &index_mark, 1 };
    case PIECE_LITERAL:
        break;
    }
    *trust = AS_IT_IS;
    return (struct bytes){ piece->text, piece->len };
}

void template_render(const struct template *template, const struct template_values *values,
                     struct renderer *renderer, GString *out)
{
    struct path_builder path = path_begin(out, renderer->hash);
    for (size_t i = 0; i < template->piece_count; i++) {
        enum trust trust;
        struct bytes text = piece_text(&template->pieces[i], values, renderer, &trust);
        if (!template->is_path)
            bytes_append(out, text);
        else if (trust == AS_ONE_NAME)
            path_add_text(&path, text);
        else if (trust == AS_FOLDERS)
            path_add_folders(&path, text);
        else
            path_add_literal(&path, text);
    }
    if (template->is_path)
        path_end_name(&path);
}

/* Unlike `\n`, a picture needs no escaped backslash to keep two keys apart. */
static void append_within_cell(GString *out, struct bytes text)
{
    enum { CONTROL_PICTURES = 0x2400 };
    size_t done = 0;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.data[i];
        if (G_UNLIKELY((unsigned char)c <= '\r') && (c == '\t' || c == '\n' || c == '\r')) {
            bytes_append(out, bytes_slice(text, done, i));
            g_string_append_unichar(out, CONTROL_PICTURES + c);
            done = i + 1;
        }
    }
    bytes_append(out, bytes_slice(text, done, text.len));
}

static bool is_from_outside_record(const struct piece *piece, struct bytes text,
                                   struct bytes record)
{
    if (piece->kind == PIECE_GROUP || piece->kind == PIECE_TERM)
        return !bytes_include(record, text.data);
    return piece->kind == PIECE_DIR || piece->kind == PIECE_FILE || piece->kind == PIECE_STEM ||
           piece->kind == PIECE_PATH;
}

void template_render_cell(const struct template *template, const struct template_values *values,
                          struct renderer *renderer, GString *out)
{
    for (size_t i = 0; i < template->piece_count; i++) {
        enum trust trust;
        struct bytes text = piece_text(&template->pieces[i], values, renderer, &trust);
        if (text.len && is_from_outside_record(&template->pieces[i], text, values->record))
            append_within_cell(out, text);
        else
            bytes_append(out, text);
    }
}
