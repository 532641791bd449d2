/* A line is a row of slots: one for each fixed token, and one for each run of variables. Rows of
 * one length are split by the column with the fewest values, again and again, until the columns
 * that still vary have so many values that they must be variables too. */
#include "core/suggest/kinds.h"

#include "core/suggest/names.h"

enum { MAX_ROUNDS = 6 };

struct grouping {
    GStringChunk *words;
    /* Sets of words found to be values. A round reads only what earlier rounds found, so that the
     * order of its work does not matter. */
    GHashTable *known_values, *new_values;
};

struct column {
    size_t index;
    size_t values; /* distinct words; a variable counts for all but one of what is needed */
    size_t needed; /* to be a variable */
    bool has_word, is_setting;
};

static bool opens_slot(const struct sample_line *line, size_t token)
{
    return token == 0 || token_is_fixed(token_at(line, token)) ||
           token_is_fixed(token_at(line, token - 1));
}

static void fill_slots(GArray *slots, const struct sample_line *line, GStringChunk *words,
                       bool words_only)
{
    g_array_set_size(slots, 0);
    for (size_t i = 0; i < line->tokens->len; i++) {
        const struct token *token = token_at(line, i);
        struct slot slot = { NULL, TOKEN_VARIABLE };
        if (token_is_fixed(token)) {
            g_autofree char *word =
                g_strndup(line->text.data + token->start, token->end - token->start);
            slot = (struct slot){ g_string_chunk_insert_const(words, word), token->role };
        }
        if (words_only ? slot.word != NULL : opens_slot(line, i))
            g_array_append_val(slots, slot);
    }
}

static void kind_free(void *data)
{
    struct kind *kind = data;
    g_ptr_array_unref(kind->lines);
    g_array_unref(kind->slots);
    g_free(kind);
}

static GPtrArray *group_equal_rows(GPtrArray *lines, GStringChunk *words, bool words_only)
{
    GPtrArray *kinds = g_ptr_array_new_with_free_func(kind_free);
    g_autoptr(GHashTable) by_row =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(struct slot));
    for (size_t i = 0; i < lines->len; i++) {
        fill_slots(slots, lines->pdata[i], words, words_only);
        g_autoptr(GBytes) row = g_bytes_new(slots->data, slots->len * sizeof(struct slot));
        struct kind *kind = g_hash_table_lookup(by_row, row);
        if (!kind) {
            kind = g_new(struct kind, 1);
            *kind = (struct kind){ g_ptr_array_new(), g_array_copy(slots), kinds->len };
            g_ptr_array_add(kinds, kind);
            g_hash_table_insert(by_row, g_steal_pointer(&row), kind);
        }
        g_ptr_array_add(kind->lines, lines->pdata[i]);
    }
    return kinds;
}

/* Started, closing, RUNNING: such words tell what happened, rather than to whom. */
static bool names_a_state(const char *word)
{
    bool capitals = g_ascii_isupper(word[0]);
    for (const char *at = word; *at; at++)
        capitals &= !g_ascii_islower(*at);
    return capitals || g_str_has_suffix(word, "ed") || g_str_has_suffix(word, "ing");
}

static struct column survey(const struct grouping *grouping, GPtrArray *rows, size_t index,
                            bool is_first_word)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    size_t words = 0, states = 0, known = 0;
    bool has_variable = false, has_label = false, is_setting = true;
    for (size_t i = 0; i < rows->len; i++) {
        const struct slot *slot = slot_at(rows->pdata[i], index);
        has_variable |= !slot->word;
        has_label |= slot->role == TOKEN_LABEL;
        is_setting &= !slot->word || slot->role == TOKEN_SETTING;
        if (slot->word && g_hash_table_add(seen, (void *)slot->word)) {
            words++;
            states += names_a_state(slot->word);
            known += slot->role == TOKEN_WORD &&
                     g_hash_table_contains(grouping->known_values, slot->word);
        }
    }
    size_t needed =
        is_first_word || states * 2 > words ? VALUES_BEYOND_DOUBT : VALUES_OF_A_VARIABLE;
    if (known == words &&
        needed == VALUES_OF_A_VARIABLE) /* values found in other messages count as well */
        needed = 2;
    return (struct column){ .index = index,
                            .values = words + (has_variable ? (words ? needed - 1 : 1) : 0),
                            .needed = has_label ? SIZE_MAX : needed,
                            .has_word = words > 0,
                            .is_setting = is_setting };
}

/* What the columns of some rows of one length say, taken together. */
struct verdicts {
    GArray *varying; /* struct column */
    size_t fixed_words;
};

static struct verdicts survey_all(const struct grouping *grouping, GPtrArray *rows)
{
    struct verdicts all = { g_array_new(FALSE, FALSE, sizeof(struct column)), 0 };
    const struct kind *first = rows->pdata[0];
    for (size_t i = 0; i < first->slots->len; i++) {
        bool is_first_word = i == 0 || slot_at(first, i - 1)->role == TOKEN_LABEL;
        struct column column = survey(grouping, rows, i, is_first_word);
        if (column.values > 1)
            g_array_append_val(all.varying, column);
        else
            all.fixed_words += column.has_word && slot_at(first, i)->role != TOKEN_LABEL;
    }
    return all;
}

/* Settings count together: three flags make eight variants, though each has only two values. */
static bool is_variable(const struct column *column, size_t rows)
{
    return column->values >= column->needed || (column->is_setting && rows >= VALUES_OF_A_VARIABLE);
}

/* The column to split by, or NULL if the rows are of one kind. */
static const struct column *dividing_column(const struct verdicts *all, size_t rows)
{
    const struct column *doubtful = NULL, *narrowest = NULL;
    size_t loose_words = 0;
    for (size_t i = 0; i < all->varying->len; i++) {
        const struct column *column = &g_array_index(all->varying, struct column, i);
        if (!is_variable(column, rows) && (!doubtful || column->values < doubtful->values))
            doubtful = column;
        if (column->is_setting)
            continue;
        loose_words++;
        if (!narrowest || column->values < narrowest->values)
            narrowest = column;
    }
    if (doubtful || !narrowest)
        return doubtful;
    bool enough_in_common =
        all->fixed_words + (narrowest->values >= VALUES_BEYOND_DOUBT) > loose_words;
    return enough_in_common ? NULL : narrowest;
}

static void mark_variable(struct grouping *grouping, const struct kind *kind, GArray *columns)
{
    for (size_t i = 0; i < columns->len; i++)
        g_hash_table_add(
            grouping->new_values,
            (void *)slot_at(kind, g_array_index(columns, struct column, i).index)->word);
    for (size_t i = 0; i < kind->lines->len; i++) {
        const struct sample_line *line = kind_line(kind, i);
        size_t slot = kind->slots->len, column = columns->len;
        /* From the end, because marking a token changes whether the next one opens a slot. */
        for (size_t token = line->tokens->len; token-- > 0 && column > 0;) {
            if (!opens_slot(line, token))
                continue;
            if (--slot == g_array_index(columns, struct column, column - 1).index) {
                token_at(line, token)->role = TOKEN_VARIABLE;
                column--;
            }
        }
    }
}

static void add_to_group(GHashTable *groups, const void *key, struct kind *row)
{
    GPtrArray *group = g_hash_table_lookup(groups, key);
    if (!group) {
        group = g_ptr_array_new();
        g_hash_table_insert(groups, (void *)key, group);
    }
    g_ptr_array_add(group, row);
}

static GHashTable *groups_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static bool find_variables(struct grouping *grouping, GPtrArray *rows);

static bool find_variables_in_each(struct grouping *grouping, GHashTable *groups)
{
    bool found = false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, groups);
    for (void *group; g_hash_table_iter_next(&each, NULL, &group);)
        found |= find_variables(grouping, group);
    return found;
}

/* Each level of the recursion settles a column, so it is no deeper than a row is long. */
static bool find_variables(struct grouping *grouping, GPtrArray *rows)
{
    if (rows->len < 2)
        return false;
    struct verdicts all = survey_all(grouping, rows);
    g_autoptr(GArray) varying = all.varying;
    const struct column *divider = dividing_column(&all, rows->len);
    if (!divider) {
        for (size_t i = 0; i < rows->len; i++)
            mark_variable(grouping, rows->pdata[i], varying);
        return varying->len > 0;
    }
    g_autoptr(GHashTable) by_word = groups_new();
    for (size_t i = 0; i < rows->len; i++)
        add_to_group(by_word, slot_at(rows->pdata[i], divider->index)->word, rows->pdata[i]);
    return find_variables_in_each(grouping, by_word);
}

static bool find_variables_by_length(struct grouping *grouping, GPtrArray *kinds)
{
    g_autoptr(GHashTable) by_length = groups_new();
    for (size_t i = 0; i < kinds->len; i++) {
        struct kind *kind = kinds->pdata[i];
        add_to_group(by_length, GUINT_TO_POINTER(kind->slots->len), kind);
    }
    return find_variables_in_each(grouping, by_length);
}

static int commonest_first(const void *a, const void *b)
{
    const struct kind *left = *(struct kind *const *)a, *right = *(struct kind *const *)b;
    return (int)right->lines->len - (int)left->lines->len; /* the sort is stable */
}

static bool mark_names(struct grouping *grouping, GPtrArray *kinds)
{
    g_autoptr(GArray) names = find_names(kinds);
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(struct column));
    for (size_t i = 0; i < names->len; i++) {
        struct name_place name = g_array_index(names, struct name_place, i);
        g_array_set_size(columns, 0);
        for (struct column column = { .index = name.first }; column.index < name.end;
             column.index++)
            g_array_append_val(columns, column);
        mark_variable(grouping, name.kind, columns);
    }
    return names->len > 0;
}

static bool run_round(struct grouping *grouping, GPtrArray *lines)
{
    g_autoptr(GPtrArray) kinds = group_equal_rows(lines, grouping->words, false);
    /* Names go first, because the columns would take a common surname for a fixed word. */
    for (int round = 0; round < MAX_ROUNDS && mark_names(grouping, kinds); round++) {
        g_ptr_array_unref(kinds);
        kinds = group_equal_rows(lines, grouping->words, false);
    }
    bool found = find_variables_by_length(grouping, kinds);
    GHashTableIter each;
    g_hash_table_iter_init(&each, grouping->new_values);
    for (void *word; g_hash_table_iter_next(&each, &word, NULL); g_hash_table_iter_remove(&each))
        g_hash_table_add(grouping->known_values, word);
    return found;
}

GPtrArray *group_into_kinds(GPtrArray *lines)
{
    g_autoptr(GStringChunk) words = g_string_chunk_new(1 << 16);
    g_autoptr(GHashTable) known_values = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) new_values = g_hash_table_new(NULL, NULL);
    struct grouping grouping = { words, known_values, new_values };
    /* New variables join the ones beside them, which brings rows of other lengths together. */
    for (int round = 0; round < MAX_ROUNDS && run_round(&grouping, lines); round++)
        continue;

    /* The last grouping compares only the words, because a line may lack a value. */
    GPtrArray *kinds = group_equal_rows(lines, words, true);
    g_ptr_array_sort(kinds, commonest_first);
    for (size_t i = 0; i < kinds->len; i++) {
        struct kind *kind = kinds->pdata[i];
        kind->rank = i;
        g_array_set_size(kind->slots, 0); /* they point into words */
    }
    return kinds;
}
