/* Finds where the message of each line begins, so that lines from different threads and hosts can
 * be of one kind. The record's layout gives the header. Where that leaves columns over, they are
 * those that look alike on nearly all lines, as far as the last one that no sentence would hold. */
#include "core/suggest/sample.h"
#include "rules/field/common_names.h"
#include "rules/time/parts.h"

enum { MAX_COLUMNS = 12, AGREEING_PERCENT = 60, WORDS_OF_A_WORDING = 6 };

enum header_shape { HAS_LAYOUT = 1, HAS_LEVEL = 2, HAS_SOURCE = 4, HEADER_SHAPES = 8 };

enum column_class {
    COLUMN_WORD,
    COLUMN_LEVEL,     /* past words at which a layout, seeing one line, has to stop */
    COLUMN_CLOCK,     /* a second timestamp */
    COLUMN_BRACKETED, /* [main] */
    COLUMN_PIPED,     /* followed by | */
    COLUMN_SOURCE,    /* sshd[24]: */
    COLUMN_DASH,
    COLUMN_NAME, /* holds a digit or a dot */
    COLUMN_CLASSES,
    COLUMN_MIXED = COLUMN_CLASSES, /* the lines do not agree */
};

struct columns {
    size_t count;
    size_t start[MAX_COLUMNS + 1]; /* the last is where the rest of the line starts */
    enum column_class class[MAX_COLUMNS];
};

/* The lines whose headers have one shape. */
struct header_votes {
    size_t shape;
    GHashTable *wordings; /* each votes once, so that a common message is no header */
    unsigned votes[MAX_COLUMNS][COLUMN_CLASSES];
};

static bool is_gap(char c)
{
    return c == ' ' || c == '\t' || c == '|';
}

static bool is_label(struct bytes column)
{
    size_t len = 0;
    while (len < column.len && (g_ascii_isalpha(column.data[len]) || column.data[len] == '_'))
        len++;
    return len > 0 && len + 1 == column.len && column.data[len] == ':';
}

static enum column_class class_of(struct bytes column, bool piped)
{
    struct bytes core = column;
    while (core.len && !g_ascii_isalnum(core.data[0]))
        core = bytes_slice(core, 1, core.len);
    while (core.len && !g_ascii_isalnum(core.data[core.len - 1]))
        core.len--;
    if (is_log_level(core) && g_ascii_isupper(core.data[1]))
        return COLUMN_LEVEL;
    if (piped)
        return COLUMN_PIPED;
    if (core.len == 0 && g_ascii_ispunct(column.data[0]) && column.data[0] != '[')
        return column.len == 1 ? COLUMN_DASH : COLUMN_NAME;
    if (column.data[column.len - 1] == ':')
        return COLUMN_SOURCE;
    if (column.data[0] == '[')
        return COLUMN_BRACKETED;
    if (month_named(column) || (column.len >= 8 && column.data[2] == ':' && column.data[5] == ':'))
        return COLUMN_CLOCK;
    if (memchr(column.data + 1, '(', column.len - 1)) /* a call, with which messages begin */
        return COLUMN_WORD;
    for (size_t i = 0; i < core.len; i++)
        if (is_digit(core.data[i]) || core.data[i] == '.')
            return COLUMN_NAME;
    return COLUMN_WORD;
}

static size_t end_of_column(struct bytes text, size_t at)
{
    size_t first_gap = 0;
    for (int depth = 0; at < text.len; at++) {
        depth += (text.data[at] == '[') - (text.data[at] == ']');
        if (!is_gap(text.data[at]))
            continue;
        if (depth <= 0)
            return at;
        first_gap = first_gap ? first_gap : at;
        if (at + 1 == text.len)
            break;
    }
    bool closed = text.data[text.len - 1] == ']' || !first_gap;
    return closed ? text.len : first_gap;
}

static struct columns columns_of(struct bytes text, size_t at)
{
    struct columns columns = { 0 };
    while (at < text.len && is_gap(text.data[at]))
        at++;
    while (at < text.len && columns.count < MAX_COLUMNS && !strchr("\"{", text.data[at])) {
        size_t end = end_of_column(text, at), next = end;
        while (next < text.len && is_gap(text.data[next]))
            next++;
        bool piped = memchr(text.data + end, '|', next - end);
        columns.start[columns.count] = at;
        columns.class[columns.count++] = class_of(bytes_slice(text, at, end), piped);
        at = next;
    }
    columns.start[columns.count] = at;
    return columns;
}

/* Of the first words that are no number or path. Later ones would give a message with names in it
 * a vote for each name. */
static unsigned hash_of_wording(struct bytes text)
{
    unsigned hash = 0;
    for (size_t at = 0, words = 0; at < text.len && words < WORDS_OF_A_WORDING; at++) {
        unsigned word = 0;
        bool is_value = false;
        for (; at < text.len && !is_gap(text.data[at]); at++) {
            word = word * 33 + (unsigned char)text.data[at];
            is_value |= is_digit(text.data[at]) || text.data[at] == '/';
        }
        if (word && !is_value) {
            hash = hash * 1000003 + word;
            words++;
        }
    }
    return hash;
}

static void vote(struct header_votes *votes, const struct sample_line *line)
{
    unsigned wording = hash_of_wording(bytes_slice(line->text, line->start, line->end));
    if (!g_hash_table_add(votes->wordings, GUINT_TO_POINTER(wording)))
        return;
    struct columns columns = columns_of(bytes_slice(line->text, 0, line->end), line->start);
    for (size_t i = 0; i < columns.count; i++)
        votes->votes[i][columns.class[i]]++;
}

static enum column_class agreed_class(const struct header_votes *votes, size_t column)
{
    unsigned voters = g_hash_table_size(votes->wordings);
    for (enum column_class class = 0; class < COLUMN_CLASSES; class += 1)
        if (votes->votes[column][class] * 100 >= voters * AGREEING_PERCENT)
            return class;
    return COLUMN_MIXED;
}

static bool has_no_shape(enum column_class class)
{
    return class == COLUMN_WORD || class == COLUMN_MIXED;
}

/* How many bare words, such as a host's name, may stand in a header just before this column. */
static size_t words_allowed_before(enum column_class class, size_t shape)
{
    switch (class) {
    case COLUMN_LEVEL:
        return shape & HAS_LEVEL ? 0 : 3;
    case COLUMN_CLOCK:
    case COLUMN_SOURCE:
        return shape == HAS_LAYOUT ? 1 : 0;
    case COLUMN_BRACKETED:
    case COLUMN_PIPED:
    case COLUMN_DASH:
        return shape & HAS_LEVEL ? 1 : 2;
    default:
        return 0;
    }
}

static size_t header_width(const struct header_votes *votes)
{
    size_t width = 0, words = 0, shape = votes->shape;
    for (size_t i = 0; i < MAX_COLUMNS; i++) {
        enum column_class class = agreed_class(votes, i);
        size_t allowed = shape & HAS_SOURCE ? 0 : words_allowed_before(class, shape);
        if (has_no_shape(class) || (allowed ? words > allowed : i > width)) {
            words += class == COLUMN_WORD;
            continue;
        }
        width = i + 1;
        words = 0;
        if (class == COLUMN_SOURCE || (class == COLUMN_DASH && shape & HAS_LEVEL && i > 0))
            break;
        shape |= class == COLUMN_LEVEL ? HAS_LEVEL : 0;
    }
    return width;
}

/* A line that strays from the layout keeps what follows the last column in which it agrees. */
static size_t width_in_line(const struct header_votes *votes, const struct columns *columns)
{
    size_t limit = MIN(header_width(votes), columns->count), width = 0;
    for (size_t i = 0; i < limit; i++) {
        enum column_class class = agreed_class(votes, i);
        if (has_no_shape(class) ? width == i : columns->class[i] == class)
            width = i + 1;
    }
    return width;
}

static bool has_word(struct sample_line *line)
{
    tokenise_message(line);
    for (size_t i = 0; i < line->tokens->len; i++)
        if (token_is_fixed(token_at(line, i)))
            return true;
    return false;
}

static void skip_header(const struct header_votes *votes, struct sample_line *line)
{
    struct bytes text = bytes_slice(line->text, 0, line->end);
    struct columns columns = columns_of(text, line->start);
    size_t width = line->has_label ? 0 : width_in_line(votes, &columns);
    /* A last column such as `login:` stays in the message too. */
    if (width && columns.class[width - 1] == COLUMN_SOURCE &&
        is_label(bytes_slice(text, columns.start[width - 1],
                             end_of_column(text, columns.start[width - 1])))) {
        line->has_label = true;
        line->header_end = columns.start[--width];
    }
    /* If the message has only values, extend it back into the header until it has a word. */
    for (line->start = columns.start[width]; !has_word(line); line->start = columns.start[width]) {
        if (width-- == 0) {
            line->start = line->in_field ? line->start : 0;
            tokenise_message(line);
            return;
        }
    }
}

/* Narrows the message to the text of a key's value, in which escapes still stand. */
static void enter_value_of(struct sample_line *line, struct bytes path, bool is_json)
{
    const char *dot = is_json ? memrchr(path.data, '.', path.len) : NULL;
    struct bytes name = bytes_slice(path, dot ? dot + 1 - path.data : 0, path.len);
    g_autofree char *key =
        g_strdup_printf(is_json ? "\"%.*s\":" : "%.*s=", (int)name.len, name.data);
    const char *found = memmem(line->text.data, line->text.len, key, strlen(key));
    if (!found || (found > line->text.data && !strchr("{, ", found[-1])))
        return;
    struct cursor cursor = { line->text, (size_t)(found - line->text.data) + strlen(key) };
    if (is_json)
        take(&cursor, ' ');
    char close = take(&cursor, '"') ? '"' : ' ';
    if (is_json && close != '"')
        return;
    line->header_end = cursor.at;
    while (cursor.at < line->text.len && peek(&cursor, 0) != close)
        cursor.at += peek(&cursor, 0) == '\\' ? 2 : 1;
    line->end = MIN(cursor.at, line->text.len);
    line->in_field = true;
}

/* text, which fields holds, begins at the line's header_end. */
static void pass_layout(struct sample_line *line, struct fields *fields, struct bytes text)
{
    const struct layout_match *layout = record_layout(fields);
    if (!layout->layout)
        return;
    /* An access log's request stands for its message, and a logger for one in the next line. */
    const char *starts[] = { layout->message.data, layout_part(layout, "method").data,
                             layout_part(layout, "logger").data };
    text.len = MIN(text.len, line->end - line->header_end);
    /* A program without a process id, such as `kernel:`, stays in the message: it may name the
     * event. */
    struct bytes program = layout_part(layout, "program");
    line->has_label = program.data && starts[0] == program.data + program.len + strlen(": ") &&
                      is_label((struct bytes){ program.data, program.len + 1 });
    if (line->has_label)
        starts[0] = program.data;
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        if (!starts[i] || starts[i] < text.data || starts[i] > text.data + text.len)
            continue;
        line->header_end += starts[i] - text.data;
        bool has_source = i || layout_part(layout, "logger").data || program.data;
        line->header_shape = HAS_LAYOUT | (has_source                ? HAS_SOURCE
                                           : layout->level_text.data ? HAS_LEVEL
                                                                     : 0);
        return;
    }
}

void read_header(struct sample_line *line, struct fields *fields, struct bytes record)
{
    line->end = line->text.len;
    if (common_message(fields).data && fields->message.key.data)
        enter_value_of(line, fields->message.key, record_object(fields) == record_json(fields));
    if (line->in_field) { /* the message may be a line of some log, with a header of its own */
        record = bytes_slice(line->text, line->header_end, line->end);
        fields_load(fields, record);
    }
    pass_layout(line, fields, record);
}

void find_messages(GPtrArray *lines)
{
    struct header_votes votes[HEADER_SHAPES];
    for (size_t shape = 0; shape < HEADER_SHAPES; shape++)
        votes[shape] = (struct header_votes){ shape, .wordings = g_hash_table_new(NULL, NULL) };
    for (size_t i = 0; i < lines->len; i++) {
        struct sample_line *line = lines->pdata[i];
        line->start = line->header_end;
        if (!line->has_label)
            vote(&votes[line->header_shape], line);
    }
    for (size_t i = 0; i < lines->len; i++) {
        struct sample_line *line = lines->pdata[i];
        skip_header(&votes[line->header_shape], line);
    }
    for (size_t shape = 0; shape < HEADER_SHAPES; shape++)
        g_hash_table_unref(votes[shape].wordings);
}
