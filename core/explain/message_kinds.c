#include "core/explain/message_kinds.h"

#include "core/explain/kind_pattern.h"
#include "core/scan/bytes_key.h"
#include "core/suggest/kinds.h"
#include "rules/field/words.h"

#include <math.h>

enum { MAX_RARE_RECORDS = 5, MIN_SHARED_WORDS = 3 };

struct shape_line {
    struct sample_line line; /* first, so that a kind's lines lead to their shapes */
    const struct shape *shape;
};

struct grouped_kind {
    struct message_kind counts;
    GPtrArray *lines; /* a reference */
};

struct message_kinds {
    const struct survey *survey;
    GPtrArray *lines;     /* struct shape_line *, owned; the first are the shapes', in order */
    GArray *no_secrets;   /* the records were masked already */
    GArray *all;          /* struct grouped_kind */
    GHashTable *by_shape; /* to 1 + the kind's index */
};

static const struct shape *shape_at(const GPtrArray *lines, size_t index)
{
    return ((const struct shape_line *)lines->pdata[index])->shape;
}

static struct sample_line *add_line(struct message_kinds *kinds, const struct shape *shape,
                                    struct sample_line model)
{
    model.tokens = g_array_new(FALSE, FALSE, sizeof(struct token));
    struct shape_line *added = g_memdup2(&(struct shape_line){ model, shape }, sizeof *added);
    g_ptr_array_add(kinds->lines, added);
    return &added->line;
}

static void line_free(void *line)
{
    g_array_unref(((struct sample_line *)line)->tokens);
    g_free(line);
}

static size_t count_words(const struct sample_line *line)
{
    size_t words = 0;
    for (guint i = 0; i < line->tokens->len; i++)
        words += token_is_fixed(token_at(line, i));
    return words;
}

/* The value of a key=value is a field, and the shapes have left it out. */
static void tokenise(struct sample_line *line)
{
    tokenise_message(line);
    for (guint i = 0; i < line->tokens->len; i++)
        if (token_at(line, i)->role == TOKEN_SETTING)
            token_at(line, i)->role = TOKEN_VARIABLE;
}

static struct sides add_kind(struct message_kinds *kinds, GPtrArray *lines)
{
    struct grouped_kind grouped = { .lines = g_ptr_array_ref(lines) };
    for (guint i = 0; i < lines->len; i++) {
        const struct shape *shape = shape_at(lines, i);
        grouped.counts.records = sides_plus(grouped.counts.records, shape->records);
        grouped.counts.outside_periods |= shape->outside_periods;
        g_hash_table_insert(kinds->by_shape, (void *)&shape->example.shape,
                            GUINT_TO_POINTER(kinds->all->len + 1));
    }
    g_array_append_val(kinds->all, grouped);
    return grouped.counts.records;
}

/* The word that was taken for a variable may be the news: `disk failed` among `disk checked`,
 * `disk mounted` and others. A shape that fares unlike the rest of its kind is a kind as well. */
static void add_exceptions(struct message_kinds *kinds, const GPtrArray *lines, struct sides all)
{
    double log_tried = log(2.0 * lines->len);
    for (guint i = 0; i < lines->len; i++) {
        struct contrast in_kind = contrast_of(shape_at(lines, i)->records, all);
        enum direction direction = contrast_direction(in_kind);
        struct contrast in_log = contrast_of(shape_at(lines, i)->records, kinds->survey->records);
        if (!contrast_is_finding(in_kind, direction, log_tried) ||
            !contrast_is_large(in_log, direction))
            continue;
        g_autoptr(GPtrArray) alone = g_ptr_array_new();
        g_ptr_array_add(alone, add_line(kinds, shape_at(lines, i),
                                        *(const struct sample_line *)lines->pdata[i]));
        tokenise(alone->pdata[0]);
        add_kind(kinds, alone);
    }
}

/* The tokens that are left out when lines are compared. */
struct gap {
    guint from, until;
};

/* For each word the gap of just that; else the gap of all that follows the first words. */
static GArray *gaps_of(const struct sample_line *line, bool of_one_word)
{
    GArray *gaps = g_array_new(FALSE, FALSE, sizeof(struct gap));
    if (count_words(line) <= MIN_SHARED_WORDS)
        return gaps;
    for (guint i = 0, words = 0; i < line->tokens->len; i++) {
        struct gap gap = { i, of_one_word ? i + 1 : line->tokens->len };
        if (token_is_fixed(token_at(line, i)) && (of_one_word || words++ == MIN_SHARED_WORDS))
            g_array_append_val(gaps, gap);
    }
    return gaps;
}

static void *hash_around(const struct sample_line *line, struct gap gap)
{
    uint64_t hash = gap.from;
    for (guint i = 0; i < line->tokens->len; i++) {
        struct bytes word = token_text(line, token_at(line, i));
        if (token_is_fixed(token_at(line, i)) && (i < gap.from || i >= gap.until))
            hash = XXH3_64bits_withSeed(word.data, word.len, hash);
    }
    return GSIZE_TO_POINTER(hash);
}

/* Makes variables of the gaps in which lines differ that are otherwise alike, and removes those
 * lines from the array. */
static void join_alike(GPtrArray *lines, bool by_one_word)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) shared = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < lines->len; i++) {
        g_autoptr(GArray) gaps = gaps_of(lines->pdata[i], by_one_word);
        for (guint k = 0; k < gaps->len; k++) {
            void *hash = hash_around(lines->pdata[i], g_array_index(gaps, struct gap, k));
            if (!g_hash_table_add(seen, hash))
                g_hash_table_add(shared, hash);
        }
    }
    for (guint i = lines->len; i--;) {
        const struct sample_line *line = lines->pdata[i];
        g_autoptr(GArray) gaps = gaps_of(line, by_one_word);
        for (guint k = 0; k < gaps->len; k++) {
            struct gap gap = g_array_index(gaps, struct gap, k);
            if (!g_hash_table_contains(shared, hash_around(line, gap)))
                continue;
            for (guint token = gap.from; token < gap.until; token++)
                token_at(line, token)->role = TOKEN_VARIABLE;
            g_ptr_array_remove_index_fast(lines, i);
            break;
        }
    }
}

/* Six records show too few values for group_into_kinds to know a variable by. */
static void join_rare_lines(const GPtrArray *lines)
{
    g_autoptr(GPtrArray) rare = g_ptr_array_new();
    for (guint i = 0; i < lines->len; i++) {
        struct sides records = shape_at(lines, i)->records;
        if (records.inside + records.outside <= MAX_RARE_RECORDS)
            g_ptr_array_add(rare, lines->pdata[i]);
    }
    join_alike(rare, true);
    join_alike(rare, false);
}

static void add_kinds(struct message_kinds *kinds, bool of_messages)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (guint i = 0; i < kinds->survey->shapes.shapes->len; i++)
        if (shape_at(kinds->lines, i)->example.is_message == of_messages)
            g_ptr_array_add(lines, kinds->lines->pdata[i]);
    if (!of_messages)
        find_messages(lines);
    for (guint i = 0; i < lines->len; i++)
        tokenise(lines->pdata[i]);
    join_rare_lines(lines);
    g_autoptr(GPtrArray) grouped = group_into_kinds(lines);
    for (guint i = 0; i < grouped->len; i++) {
        const struct kind *kind = grouped->pdata[i];
        if (count_words(kind_line(kind, 0)))
            add_exceptions(kinds, kind->lines, add_kind(kinds, kind->lines));
    }
}

struct message_kinds *message_kinds_new(const struct survey *survey)
{
    struct message_kinds *kinds = g_new(struct message_kinds, 1);
    *kinds = (struct message_kinds){
        .survey = survey,
        .lines = g_ptr_array_new_with_free_func(line_free),
        .no_secrets = g_array_new(FALSE, FALSE, sizeof(struct span)),
        .all = g_array_new(FALSE, FALSE, sizeof(struct grouped_kind)),
        .by_shape = g_hash_table_new(g_int64_hash, g_int64_equal),
    };
    for (guint i = 0; i < survey->shapes.shapes->len; i++) {
        const struct shape *shape = survey->shapes.shapes->pdata[i];
        struct bytes text = shape->example.text;
        add_line(
            kinds, shape,
            (struct sample_line){ .text = text, .secrets = kinds->no_secrets, .end = text.len });
    }
    add_kinds(kinds, true);
    add_kinds(kinds, false);
    return kinds;
}

void message_kinds_free(struct message_kinds *kinds)
{
    for (guint i = 0; i < kinds->all->len; i++)
        g_ptr_array_unref(g_array_index(kinds->all, struct grouped_kind, i).lines);
    g_hash_table_unref(kinds->by_shape);
    g_array_unref(kinds->all);
    g_ptr_array_unref(kinds->lines);
    g_array_unref(kinds->no_secrets);
    g_free(kinds);
}

size_t message_kinds_count(const struct message_kinds *kinds)
{
    return kinds->all->len;
}

const struct message_kind *message_kinds_at(const struct message_kinds *kinds, size_t index)
{
    return &g_array_index(kinds->all, struct grouped_kind, index).counts;
}

bool message_kinds_find(const struct message_kinds *kinds, uint64_t shape, size_t *index)
{
    size_t found = GPOINTER_TO_UINT(g_hash_table_lookup(kinds->by_shape, &shape));
    *index = found - 1;
    return found;
}

void message_kinds_append_condition(const struct message_kinds *kinds, size_t index, GString *out)
{
    const GPtrArray *own = g_array_index(kinds->all, struct grouped_kind, index).lines;
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    size_t its_kind;
    for (guint i = 0; i < kinds->lines->len; i++)
        if (message_kinds_find(kinds, shape_at(kinds->lines, i)->example.shape, &its_kind) &&
            its_kind != index)
            g_ptr_array_add(others, kinds->lines->pdata[i]);
    g_autofree char *pattern = kind_pattern(own, others);
    g_string_append(out, shape_at(own, 0)->example.is_message ? "message ~ " : "@record ~ ");
    append_quoted(out, bytes_of(pattern));
}
