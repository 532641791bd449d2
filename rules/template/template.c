#include "rules/template/template_pieces.h"

#include "rules/base/error.h"
#include "rules/base/nearest.h"
#include "rules/template/safe_name.h"

static const char usual_time_format[] = "%Y-%m-%dT%H:%M:%S";

static const struct builtin {
    const char *name;
    enum piece_kind kind;
    enum template_use field;
    const char *needs; /* completes "{name} ..." where the scope lacks the field */
} builtins[] = {
    { "record", PIECE_RECORD, USES_RECORD, NULL },
    { "json", PIECE_TERM, USES_TERM, NULL },
    { "file", PIECE_FILE, USES_INPUT, NULL },
    { "stem", PIECE_STEM, USES_INPUT, NULL },
    { "path", PIECE_PATH, USES_INPUT, NULL },
    { "dir", PIECE_DIR, USES_INPUT, NULL },
    { "rule", PIECE_RULE, USES_RULE, "works only in a rule" },
    { "key", PIECE_KEY, USES_KEY, "works only in `to` and `value`, in a rule that has a `key`" },
    { "part", PIECE_PART, USES_PART, "works only in a rule's `to`" },
    { "index", PIECE_INDEX, USES_INDEX, "works only in a rule's `to`" },
    { "now", PIECE_NOW, USES_NOW, NULL },
    { "time", PIECE_TIME, USES_TIME, NULL },
};

const char *template_builtin_name(size_t index)
{
    return index < G_N_ELEMENTS(builtins) ? builtins[index].name : NULL;
}

struct parser {
    const struct template_scope *scope;
    const char *at; /* on failure, what is wrong */
    GError **error;
    GArray *pieces;
    unsigned fields;
    GString *literal; /* not yet a piece */

    /* The name of the path that is being read. */
    const char *name_source;
    size_t name_len; /* of its literal text */
    bool name_has_field, is_first_name;
};

static void end_literal(struct parser *parser)
{
    if (!parser->literal->len)
        return;
    struct piece piece = { .text = g_strdup(parser->literal->str), .len = parser->literal->len };
    g_array_append_val(parser->pieces, piece);
    buffer_clear(parser->literal);
}

static bool add_field(struct parser *parser, struct piece piece, enum template_use field)
{
    end_literal(parser);
    g_array_append_val(parser->pieces, piece);
    parser->fields |= field;
    parser->name_has_field = true;
    return true;
}

static bool add_numbered_group(struct parser *parser, const char *digits)
{
    size_t count = parser->scope->numbered_count;
    size_t slot = g_ascii_strtoull(digits, NULL, 10);
    if (!count)
        return fail(parser->error, ERROR_USAGE,
                    "no pattern took these records, so there is no {%s}; write a rule for them",
                    digits);
    if (slot >= count)
        return fail(parser->error, ERROR_USAGE,
                    "there is no group {%s}: the rule's first pattern has %zu; put ( ) around the "
                    "part you want",
                    digits, count - 1);
    struct piece piece = { PIECE_GROUP, .slots = g_memdup2(&slot, sizeof slot), .slot_count = 1 };
    return add_field(parser, piece, USES_GROUP);
}

/* False if no group has the name. */
static bool add_named_group(struct parser *parser, const char *name)
{
    struct piece piece = { .kind = PIECE_GROUP };
    for (size_t slot = 0; slot < parser->scope->group_count; slot++) {
        if (g_strcmp0(parser->scope->group_names[slot], name) == 0) {
            piece.slots = g_renew(size_t, piece.slots, piece.slot_count + 1);
            piece.slots[piece.slot_count++] = slot;
        }
    }
    return piece.slots && add_field(parser, piece, USES_GROUP);
}

static unsigned period_of(const char *format)
{
    static const struct {
        const char *conversions;
        unsigned seconds;
    } periods[] = {
        { "aAbBCdDeFgGhjmuUVwWyYzZ%", 86400 }, { "HIklpP", 3600 }, { "MR", 60 }, { "sST", 1 }
    };
    unsigned period = periods[0].seconds;
    for (const char *at = format; (at = strchr(at, '%')); at++) {
        at += 1 + strspn(at + 1, "_-0^#");
        size_t i = 0;
        while (i < G_N_ELEMENTS(periods) && !(*at && strchr(periods[i].conversions, *at)))
            i++;
        if (i == G_N_ELEMENTS(periods))
            return 0;
        period = MIN(period, periods[i].seconds);
    }
    return period;
}

/* argument is what follows the colon, or NULL. */
static bool add_builtin(struct parser *parser, const struct builtin *builtin, const char *argument)
{
    const char *name = builtin->name;
    bool is_time = builtin->kind == PIECE_NOW || builtin->kind == PIECE_TIME;
    if (!(parser->scope->fields & builtin->field))
        return fail(parser->error, ERROR_USAGE, "{%s} %s", name,
                    builtin->needs ? builtin->needs : "does not work here");
    if (builtin->kind == PIECE_INDEX && parser->fields & USES_INDEX)
        return fail(parser->error, ERROR_USAGE, "a path can hold {index} only once; delete one");
    if (builtin->kind == PIECE_TERM && !(argument && *argument))
        return fail(parser->error, ERROR_USAGE, "{json} needs a field, as in {json:http.status}");
    if (is_time && argument && !strchr(argument, '%'))
        return fail(parser->error, ERROR_USAGE,
                    "the time format has no %% field; write it as for strftime: {%s:%%Y-%%m-%%d}",
                    name);
    if (argument && !is_time && builtin->kind != PIECE_TERM)
        return fail(parser->error, ERROR_USAGE, "nothing may follow the name; write {%s}", name);

    struct piece piece = { .kind = builtin->kind };
    if (is_time) {
        piece.text = g_strdup(argument ? argument : usual_time_format);
        piece.period = period_of(piece.text);
    } else if (piece.kind == PIECE_TERM) {
        piece.term = term_of_field(field_resolve_json(argument));
    } else if (piece.kind == PIECE_DIR) {
        piece.term = term_of_field(field_resolve(NULL, "@dir"));
    }
    return add_field(parser, piece, builtin->field);
}

static bool refuse_unknown_field(struct parser *parser, const char *field, const char *name)
{
    const struct template_scope *scope = parser->scope;
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t slot = 0; slot < scope->group_count; slot++)
        g_ptr_array_add(known, (char *)scope->group_names[slot]);
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++)
        if (scope->fields & builtins[i].field)
            g_ptr_array_add(known, (char *)builtins[i].name);
    g_autofree char *record_field = g_strdup_printf(" A field of the record is {.%s}", name);
    const char *nearest = nearest_word(bytes_of(name), (const char **)known->pdata, known->len);
    if (nearest)
        return fail(parser->error, ERROR_USAGE, "unknown field {%s}; did you mean {%s}?%s", field,
                    nearest, record_field);
    if (g_ascii_isalpha(*name) && scope->group_count)
        return fail(parser->error, ERROR_USAGE,
                    "unknown field {%s}; give a group that name, as in (?<%s>\\w+).%s", field, name,
                    record_field);
    return fail(parser->error, ERROR_USAGE,
                "unknown field {%s}; write one such as {stem} or {time:%%F}, or {{ for a brace",
                field);
}

static bool add_term(struct parser *parser, const char *source)
{
    struct field_scope scope = { parser->scope->group_names, parser->scope->group_count };
    size_t offset = 0;
    struct term *term = term_compile(source, &scope, &offset, parser->error);
    if (!term) {
        parser->at += strlen("{.") + offset;
        return false;
    }
    unsigned needs = field_needs(term->field);
    return add_field(parser, (struct piece){ .kind = PIECE_TERM, .term = term },
                     USES_TERM | (needs & NEEDS_TIME ? USES_TIME : 0) |
                         (needs & NEEDS_INPUT ? USES_INPUT : 0));
}

static bool add_named_field(struct parser *parser, const char *field)
{
    if (*field == '.')
        return add_term(parser, field + 1);
    if (*field && !field[strspn(field, "0123456789")])
        return add_numbered_group(parser, field);
    if (add_named_group(parser, field))
        return true;
    const char *colon = strchr(field, ':');
    g_autofree char *name = g_strndup(field, strcspn(field, ":"));
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++)
        if (strcmp(name, builtins[i].name) == 0)
            return add_builtin(parser, &builtins[i], colon ? colon + 1 : NULL);
    return refuse_unknown_field(parser, field, name);
}

static bool parse_field(struct parser *parser)
{
    size_t len = strcspn(parser->at + 1, "{}");
    if (parser->at[1 + len] != '}')
        return fail(parser->error, ERROR_USAGE,
                    "this { is not closed; add }, or write {{ for a brace");
    g_autofree char *field = g_strndup(parser->at + 1, len);
    if (!add_named_field(parser, field))
        return false;
    parser->at += len + 2;
    return true;
}

static const char *why_no_literal_name(const struct parser *parser, struct bytes name, bool is_last)
{
    if (bytes_equal(name, bytes_of("..")))
        return "\"..\" would leave the output folder; choose that folder with -o";
    if (is_last && (!name.len || bytes_equal(name, bytes_of("."))))
        return "the path names no file; end it with a name such as app.log";
    if (!parser->is_first_name)
        return NULL;
    if (name_is_reserved(name))
        return "logsplit uses _SUCCESS, _undecided.log and _temporary* itself; choose another name";
    if (is_last && bytes_equal(name, bytes_of("-")))
        return "a file cannot be named -; write - alone for standard output";
    return NULL;
}

/* At a `/` or the end of a path. Empty names and `.` are left out. */
static bool end_name(struct parser *parser)
{
    bool is_last = !*parser->at;
    GString *literal = parser->literal;
    bool is_literal = !parser->name_has_field;
    struct bytes name = bytes_slice(
        bytes_in(literal), literal->len - (is_literal ? parser->name_len : 0), literal->len);
    const char *wrong = is_literal ? why_no_literal_name(parser, name, is_last) : NULL;
    if (parser->name_len > MAX_NAME_LENGTH)
        wrong = "a file name can have at most 255 bytes; shorten this one";
    if (wrong) {
        parser->at = parser->name_source;
        return fail(parser->error, ERROR_USAGE, "%s", wrong);
    }

    if (is_literal && (!name.len || bytes_equal(name, bytes_of(".")))) {
        g_string_truncate(literal, literal->len - name.len);
    } else if (!is_last) {
        g_string_append_c(literal, '/');
        parser->is_first_name = false;
    }
    parser->name_source = parser->at + 1;
    parser->name_len = 0;
    parser->name_has_field = false;
    return true;
}

static bool parse_character(struct parser *parser)
{
    char character = *parser->at;
    bool is_path = parser->scope->is_path;
    if (character == '}' && parser->at[1] != '}')
        return fail(parser->error, ERROR_USAGE, "this } closes no field; write }} for a brace");
    if (is_path && (character == '\\' || g_ascii_iscntrl(character)))
        return fail(parser->error, ERROR_USAGE,
                    "a path cannot hold a backslash or a control character; write / between "
                    "folders, and {1} for a group");
    if (is_path && character == '/') {
        if (!end_name(parser))
            return false;
    } else {
        g_string_append_c(parser->literal, character);
        parser->name_len++;
    }
    parser->at += character == '{' || character == '}' ? 2 : 1;
    return true;
}

static bool parse(struct parser *parser)
{
    bool names_file = parser->scope->is_path && strcmp(parser->at, "-") != 0;
    if (names_file && (*parser->at == '/' || g_str_has_prefix(parser->at, "~/")))
        return fail(parser->error, ERROR_USAGE,
                    "a destination cannot be absolute; write a path below the output folder, and "
                    "choose that folder with -o (- is standard output)");
    while (*parser->at) {
        bool opens_field = parser->at[0] == '{' && parser->at[1] != '{';
        if (!(opens_field ? parse_field(parser) : parse_character(parser)))
            return false;
    }
    return !names_file || end_name(parser);
}

struct template *template_compile(const char *source, const struct template_scope *scope,
                                  size_t *error_offset, GError **error)
{
    g_autoptr(GString) literal = g_string_new(NULL);
    struct parser parser = { .scope = scope,
                             .at = source,
                             .error = error,
                             .pieces = g_array_new(FALSE, FALSE, sizeof(struct piece)),
                             .literal = literal,
                             .name_source = source,
                             .is_first_name = true };
    bool ok = parse(&parser);
    end_literal(&parser);

    struct template *template = g_new(struct template, 1);
    *template = (struct template){ .source = g_strdup(source),
                                   .is_path = scope->is_path,
                                   .fields = parser.fields,
                                   .piece_count = parser.pieces->len };
    template->pieces = (struct piece *)g_array_free(parser.pieces, FALSE);
    if (ok)
        return template;
    if (error_offset)
        *error_offset = parser.at - source;
    template_free(template);
    return NULL;
}

void template_free(struct template *template)
{
    if (!template)
        return;
    for (size_t i = 0; i < template->piece_count; i++) {
        g_free(template->pieces[i].text);
        g_free(template->pieces[i].slots);
        term_free(template->pieces[i].term);
    }
    g_free(template->pieces);
    g_free(template->source);
    g_free(template);
}

const char *template_source(const struct template *template)
{
    return template->source;
}

unsigned template_uses(const struct template *template)
{
    return template->fields;
}

const char *template_ending(const struct template *template)
{
    size_t count = template->piece_count;
    bool ends_in_literal = count && template->pieces[count - 1].kind == PIECE_LITERAL;
    return ends_in_literal ? template->pieces[count - 1].text : "";
}

size_t template_sole_group(const struct template *template)
{
    size_t slot = SIZE_MAX;
    if ((template->fields & ~STEADY_FIELDS) != USES_GROUP)
        return slot;
    for (size_t i = 0; i < template->piece_count; i++) {
        const struct piece *piece = &template->pieces[i];
        if (piece->kind != PIECE_GROUP)
            continue;
        if (piece->slot_count != 1 || (slot != SIZE_MAX && slot != piece->slots[0]))
            return SIZE_MAX;
        slot = piece->slots[0];
    }
    return slot;
}

const struct term *template_next_term(const struct template *template, size_t *at)
{
    while (*at < template->piece_count)
        if (template->pieces[(*at)++].kind == PIECE_TERM)
            return template->pieces[*at - 1].term;
    return NULL;
}

const struct field *template_sole_field(const struct template *template)
{
    size_t at = 0;
    const struct term *term = template_next_term(template, &at);
    bool is_sole = (template->fields & ~STEADY_FIELDS) == USES_TERM && term->kind == TERM_FIELD &&
                   !template_next_term(template, &at);
    return is_sole ? term->field : NULL;
}

bool template_is_group(const struct template *template)
{
    return template->piece_count == 1 && template_sole_group(template) != SIZE_MAX;
}

bool template_has_one_piece(const struct template *template)
{
    return template->piece_count == 1;
}
