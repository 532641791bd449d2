/* Finds where the message of each line begins, so that lines from different threads and hosts can
 * be of one kind. After the timestamp, the header is the columns that look alike on nearly all
 * lines of that layout, as far as the last one that no sentence would hold there. */
#include "core/suggest/sample.h"
#include "rules/text/log_level.h"
#include "rules/time/lead_in.h"
#include "rules/time/parts.h"

enum { MAX_COLUMNS = 12, AGREEING_PERCENT = 60, WORDS_OF_A_WORDING = 6 };

enum column_class {
    COLUMN_WORD,
    COLUMN_LEVEL,
    COLUMN_PLAIN_LEVEL, /* `error` or `I`, which a sentence might hold too */
    COLUMN_CLOCK,       /* a second timestamp */
    COLUMN_BRACKETED,   /* [main] */
    COLUMN_PIPED,       /* followed by | */
    COLUMN_SOURCE,      /* sshd[24]: */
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

/* The lines whose timestamps have the same punctuation. */
struct header_votes {
    bool is_dated;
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
    if (is_log_level(core))
        return g_ascii_isupper(core.data[1]) || column.data[0] == '[' ? COLUMN_LEVEL
                                                                      : COLUMN_PLAIN_LEVEL;
    if (core.len == 1 && strchr("VDIWEF", core.data[0]))
        return COLUMN_PLAIN_LEVEL;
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
static size_t words_allowed_before(enum column_class class, bool after_level, bool is_dated)
{
    switch (class) {
    case COLUMN_LEVEL:
        return after_level ? 0 : 3;
    case COLUMN_CLOCK:
    case COLUMN_SOURCE:
        return is_dated && !after_level ? 1 : 0;
    case COLUMN_BRACKETED:
    case COLUMN_PIPED:
    case COLUMN_DASH:
        return after_level ? 1 : 2;
    default:
        return 0;
    }
}

static size_t header_width(const struct header_votes *votes)
{
    size_t width = 0, level_width = 0, words = 0;
    for (size_t i = 0; i < MAX_COLUMNS; i++) {
        enum column_class class = agreed_class(votes, i);
        size_t allowed = words_allowed_before(class, level_width, votes->is_dated);
        if (has_no_shape(class) || (allowed ? words > allowed : i > width)) {
            words += class == COLUMN_WORD;
            continue;
        }
        width = i + 1;
        words = 0;
        if (class == COLUMN_SOURCE || (class == COLUMN_DASH && level_width && level_width < i))
            break;
        if (class == COLUMN_LEVEL || class == COLUMN_PLAIN_LEVEL)
            level_width = width;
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
    size_t width = width_in_line(votes, &columns);
    /* Keep a last column such as `login:` in the message, because it may name the event. */
    if (width && columns.class[width - 1] == COLUMN_SOURCE) {
        size_t start = columns.start[width - 1];
        line->has_label = is_label(bytes_slice(text, start, end_of_column(text, start)));
        width -= line->has_label;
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

/* Narrows the message to the value of a field such as "msg", if the line has one. */
static void enter_message_field(struct sample_line *line)
{
    static const char *const keys[] = { "\"msg\":",     "\"message\":", "\"Message\":",
                                        "\"MESSAGE\":", "\"event\":",   "\"log\":",
                                        "msg=",         "message=",     "event=" };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const char *key = memmem(line->text.data, line->text.len, keys[i], strlen(keys[i]));
        if (!key || (key > line->text.data && !strchr("{, ", key[-1])))
            continue;
        struct cursor cursor = { line->text, (size_t)(key - line->text.data) + strlen(keys[i]) };
        bool is_json = key[0] == '"';
        if (is_json)
            take(&cursor, ' ');
        char close = take(&cursor, '"') ? '"' : ' ';
        if (is_json && close != '"')
            continue;
        line->start = cursor.at;
        while (cursor.at < line->text.len && peek(&cursor, 0) != close)
            cursor.at += peek(&cursor, 0) == '\\' ? 2 : 1;
        line->end = MIN(cursor.at, line->text.len);
        line->in_field = true;
        return;
    }
}

/* Moves the message's start past a leading timestamp. Returns a hash of its layout; 0 if none. */
static unsigned skip_timestamp(struct sample_line *line)
{
    struct bytes text = bytes_slice(line->text, line->start, line->end);
    struct stamp stamp;
    if (!stamp_find(text, MAX_LEAD_IN_LENGTH, &stamp) ||
        !(stamp.starts_record || lead_in_is_header(bytes_slice(text, 0, stamp.start))))
        return 0;
    unsigned hash = 1;
    for (size_t i = stamp.start; i < stamp.end; i++)
        if (g_ascii_ispunct(text.data[i]))
            hash = hash * 33 + (unsigned char)text.data[i];
    while (stamp.end < text.len && strchr("]),:;>", text.data[stamp.end]))
        stamp.end++;
    line->start += stamp.end;
    return hash;
}

static void votes_free(void *data)
{
    struct header_votes *votes = data;
    g_hash_table_unref(votes->wordings);
    g_free(votes);
}

static struct header_votes *votes_for(GHashTable *votes_by_shape, unsigned hash)
{
    struct header_votes *votes = g_hash_table_lookup(votes_by_shape, GUINT_TO_POINTER(hash));
    if (!votes) {
        votes = g_new0(struct header_votes, 1);
        votes->is_dated = hash != 0;
        votes->wordings = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(votes_by_shape, GUINT_TO_POINTER(hash), votes);
    }
    return votes;
}

void find_messages(GPtrArray *lines)
{
    g_autoptr(GHashTable) votes_by_shape = g_hash_table_new_full(NULL, NULL, NULL, votes_free);
    g_autoptr(GPtrArray) votes_of_line = g_ptr_array_new();
    for (size_t i = 0; i < lines->len; i++) {
        struct sample_line *line = lines->pdata[i];
        *line = (struct sample_line){ line->text, line->was_cut, line->secrets,
                                      .end = line->text.len, .tokens = line->tokens };
        if (line_is_structured(line->text))
            enter_message_field(line);
        struct header_votes *votes = votes_for(votes_by_shape, skip_timestamp(line));
        vote(votes, line);
        g_ptr_array_add(votes_of_line, votes);
    }
    for (size_t i = 0; i < lines->len; i++)
        skip_header(votes_of_line->pdata[i], lines->pdata[i]);
}
