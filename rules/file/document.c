/* A document's text and its sections. Values are in file/values.c and names in file/rule_names.c.
 */
#include "rules/file/sections.h"

#include "rules/file/spelling.h"

static const char bom[] = "\xef\xbb\xbf";

static struct section *section_new(void)
{
    struct section *section = g_new0(struct section, 1);
    section->block = g_ptr_array_new_with_free_func(file_line_unref);
    section->gap = g_ptr_array_new_with_free_func(file_line_unref);
    return section;
}

static void section_free(void *data)
{
    struct section *section = data;
    g_ptr_array_unref(section->block);
    g_ptr_array_unref(section->gap);
    g_free(section);
}

static struct section *section_at(const struct document *document, size_t index)
{
    return document->sections->pdata[index];
}

static size_t position_of(const struct document *document, const struct section *section)
{
    unsigned position = 0;
    g_ptr_array_find(document->sections, section, &position);
    return position;
}

static struct document *empty_document(const char *name)
{
    struct document *document = g_new0(struct document, 1);
    document->name = g_strdup(name);
    document->line_end = "\n";
    document->sections = g_ptr_array_new_with_free_func(section_free);
    document->rules = g_ptr_array_new();
    return document;
}

static void append_section(struct document *document, struct section *section)
{
    g_ptr_array_add(document->sections, section);
    if (section_is(section, SECTION_RULE))
        g_ptr_array_add(document->rules, section);
}

static void share_lines(GPtrArray *to, const GPtrArray *lines, size_t from)
{
    for (size_t i = from; i < lines->len; i++)
        g_ptr_array_add(to, file_line_ref(line_at(lines, i)));
}

static void move_lines(GPtrArray *to, GPtrArray *lines, size_t from)
{
    share_lines(to, lines, from);
    g_ptr_array_set_size(lines, (int)from);
}

/* Moves what follows the last key, from the first blank line on, into the gap. */
static void close_section(struct section *section)
{
    size_t end = section->block->len;
    for (size_t i = end; i-- > 0;) {
        enum file_line_kind kind = line_at(section->block, i)->kind;
        if (kind == LINE_BLANK)
            end = i;
        else if (kind != LINE_COMMENT)
            break;
    }
    move_lines(section->gap, section->block, end);
}

static struct section *open_section(struct section *previous, struct file_line *header)
{
    struct section *section = section_new();
    section->header = header;
    size_t start = previous->block->len;
    while (start && line_at(previous->block, start - 1)->kind == LINE_COMMENT)
        start--;
    if (start) /* a comment that opens the file describes the file, not this section */
        move_lines(section->block, previous->block, start);
    close_section(previous);
    return section;
}

static struct file_line *take_line(struct bytes *text, enum section_kind section)
{
    size_t len = 0;
    while (len < text->len && text->data[len] != '\n' && text->data[len] != '\r')
        len++;
    static const char *const ends[] = { "\r\n", "\n", "\r", "" };
    const char *const *end = ends;
    while (!bytes_start_with(bytes_slice(*text, len, text->len), *end))
        end++;
    struct file_line *line = file_line_new(bytes_slice(*text, 0, len), *end, section);
    *text = bytes_slice(*text, len + strlen(*end), text->len);
    return line;
}

struct document *document_new(const char *name, struct bytes text)
{
    struct document *document = empty_document(name);
    document->has_bom = text.data && bytes_start_with(text, bom);
    if (document->has_bom)
        text = bytes_slice(text, strlen(bom), text.len);

    struct section *section = section_new();
    append_section(document, section);
    while (text.len) {
        struct file_line *line = take_line(&text, kind_of_section(section));
        if (*line->end)
            document->line_end = line->end;
        if (line->kind == LINE_HEADER) {
            section = open_section(section, line);
            append_section(document, section);
        }
        g_ptr_array_add(section->block, line);
    }
    close_section(section);
    return document;
}

struct document *document_for_options(void)
{
    struct document *document = document_new("command line", bytes_of(""));
    document->holds_options = true;
    return document;
}

void document_read_all_fields(struct document *document)
{
    document->reads_all_fields = true;
}

void document_mark_preset(struct document *document)
{
    document->is_preset = true;
}

struct document *document_copy(const struct document *document)
{
    struct document *copy = empty_document(document->name);
    copy->holds_options = document->holds_options;
    copy->reads_all_fields = document->reads_all_fields;
    copy->is_preset = document->is_preset;
    copy->has_bom = document->has_bom;
    copy->line_end = document->line_end;
    for (size_t i = 0; i < document->sections->len; i++) {
        const struct section *original = section_at(document, i);
        struct section *section = section_new();
        section->header = original->header;
        share_lines(section->block, original->block, 0);
        share_lines(section->gap, original->gap, 0);
        append_section(copy, section);
    }
    return copy;
}

void document_free(struct document *document)
{
    if (!document)
        return;
    g_ptr_array_unref(document->rules);
    g_ptr_array_unref(document->sections);
    g_free(document->name);
    g_free(document);
}

GString *document_text(const struct document *document)
{
    GString *text = g_string_new(document->has_bom ? bom : "");
    bool lacks_end = false;
    for (size_t i = 0; i < 2 * (size_t)document->sections->len; i++) {
        const struct section *section = section_at(document, i / 2);
        const GPtrArray *lines = i % 2 ? section->gap : section->block;
        for (size_t j = 0; j < lines->len; j++) {
            const struct file_line *line = line_at(lines, j);
            if (lacks_end)
                g_string_append(text, document->line_end);
            bytes_append(text, line->text);
            g_string_append(text, line->end);
            lacks_end = !*line->end;
        }
    }
    return text;
}

char *document_description(const struct document *document)
{
    const GPtrArray *top = section_at(document, 0)->block;
    if (!top->len || line_at(top, 0)->kind != LINE_COMMENT)
        return g_strdup("");
    struct bytes comment = without_edge_blanks(line_at(top, 0)->text);
    size_t marks = strspn(comment.data, "#;");
    comment = without_edge_blanks(bytes_slice(comment, marks, comment.len));
    return g_strndup(comment.data, comment.len);
}

bool document_same_text(const struct document *a, const struct document *b)
{
    g_autoptr(GString) first = document_text(a);
    g_autoptr(GString) second = document_text(b);
    return g_string_equal(first, second);
}

bool document_has_sections(const struct document *document)
{
    for (size_t i = 1; i < document->sections->len; i++)
        if (!section_is(section_at(document, i), SECTION_KIND_COUNT))
            return true;
    return false;
}

size_t document_rule_count(const struct document *document)
{
    return document->rules->len;
}

const char *document_rule_name(const struct document *document, size_t rule)
{
    const struct section *section = document->rules->pdata[rule];
    return section->header->value;
}

static bool ends_with_blank(const GPtrArray *lines)
{
    return lines->len && line_at(lines, lines->len - 1)->kind == LINE_BLANK;
}

static void add_blank_line(const struct document *document, struct section *section)
{
    g_ptr_array_add(section->gap,
                    file_line_new(bytes_of(""), document->line_end, SECTION_KIND_COUNT));
}

struct section *document_insert_section(struct document *document, size_t position,
                                        enum section_kind kind, const char *name)
{
    g_autoptr(GString) header = g_string_new("[");
    g_string_append(header, section_names[kind]);
    if (name) {
        g_string_append_c(header, ' ');
        spell_rule_name(name, header);
    }
    g_string_append_c(header, ']');
    struct section *section = section_new();
    section->header = file_line_new(bytes_in(header), document->line_end, kind);
    g_ptr_array_add(section->block, section->header);

    struct section *previous = section_at(document, position - 1);
    if (previous->block->len + previous->gap->len && !ends_with_blank(previous->gap))
        add_blank_line(document, previous);
    if (position < document->sections->len)
        add_blank_line(document, section);
    g_ptr_array_insert(document->sections, (int)position, section);
    return section;
}

void document_delete_section(struct document *document, struct section *section)
{
    size_t position = position_of(document, section), kept = 0;
    struct section *previous = section_at(document, position - 1);
    bool is_set_off = ends_with_blank(previous->gap) || !previous->block->len;
    while (is_set_off && kept < section->gap->len &&
           line_at(section->gap, kept)->kind == LINE_BLANK)
        kept++;
    if (position + 1 == document->sections->len && !section->gap->len &&
        ends_with_blank(previous->gap))
        g_ptr_array_remove_index(previous->gap, previous->gap->len - 1);
    share_lines(previous->gap, section->gap, kept);
    g_ptr_array_remove_index(document->sections, position);
}

void section_splice(struct section *section, size_t index, struct bytes part, struct bytes with)
{
    struct file_line *old = line_at(section->block, index);
    size_t start = part.data - old->text.data;
    g_autoptr(GString) text = g_string_new_len(old->text.data, (gssize)start);
    bytes_append(text, with);
    bytes_append(text, bytes_slice(old->text, start + part.len, old->text.len));
    section->block->pdata[index] =
        file_line_new(bytes_in(text), old->end, kind_of_section(section));
    if (section->header == old)
        section->header = line_at(section->block, index);
    file_line_unref(old);
}

void document_insert_rule(struct document *document, size_t rule, const char *name)
{
    size_t position = rule < document->rules->len
                          ? position_of(document, document->rules->pdata[rule])
                          : document->sections->len;
    g_ptr_array_insert(document->rules, (int)rule,
                       document_insert_section(document, position, SECTION_RULE, name));
}

void document_rename_rule(struct document *document, size_t rule, const char *name)
{
    struct section *section = document->rules->pdata[rule];
    g_autoptr(GString) spelled = g_string_new(section->header->spelled.len ? "" : " ");
    spell_rule_name(name, spelled);
    unsigned index = 0;
    g_ptr_array_find(section->block, section->header, &index);
    section_splice(section, index, section->header->spelled, bytes_in(spelled));
}

void document_delete_rule(struct document *document, size_t rule)
{
    document_delete_section(document, g_ptr_array_steal_index(document->rules, rule));
}

/* The rules swap lines and the blank lines between them stay, so moving back restores the text. */
void document_move_rule(struct document *document, size_t rule, size_t new_number)
{
    while (rule != new_number) {
        struct section *here = document->rules->pdata[rule];
        rule = rule < new_number ? rule + 1 : rule - 1;
        struct section *next = document->rules->pdata[rule], moved = *here;
        *here = (struct section){ next->header, next->block, here->gap };
        *next = (struct section){ moved.header, moved.block, next->gap };
    }
}
