/* Keeps the sample, and turns its kinds into an ordered list of rules. */
#include "core/suggest/suggest.h"

#include "core/suggest/fields.h"
#include "core/suggest/wording.h"
#include "rules/presets/secrets.h"

enum {
    MAX_SAMPLE_LINES = 10000,
    MAX_PARSED_LENGTH = 1 << 20,
    MAX_KINDS = 1000, /* each is tried on all the others */
};

struct suggester {
    const struct time_settings *time;
    struct fields *fields;
    GPtrArray *lines; /* struct sample_line * */
    uint64_t offered;
    GRand *random; /* with a fixed seed, so that one log always gives the same rules */
};

/* A kind's pattern and name, before the rules are ordered and counted. */
struct draft {
    struct pattern *pattern; /* NULL if the kind gets no rule */
    char *name;
    GPtrArray *overlaps; /* struct kind *, which the pattern takes as well */
    bool placed;
    size_t records;
    const struct sample_line *example;
};

void suggestion_free(struct suggestion *suggestion)
{
    if (!suggestion)
        return;
    g_free(suggestion->name);
    g_free(suggestion->pattern);
    g_free(suggestion->condition);
    g_free(suggestion->to);
    g_free(suggestion->example);
    g_free(suggestion);
}

static struct sample_line *line_new(struct bytes record, struct fields *fields)
{
    record = record.len ? bytes_slice(record, 0, MIN(record.len, MAX_PARSED_LENGTH)) : bytes_of("");
    struct bytes text = bytes_first_line(record);
    struct sample_line *line = g_new0(struct sample_line, 1);
    line->was_cut = text.len > MAX_SAMPLE_LINE_LENGTH;
    text.len = MIN(text.len, MAX_SAMPLE_LINE_LENGTH);
    line->text =
        (struct bytes){ g_string_free(g_string_new_len(text.data, (gssize)text.len), FALSE),
                        text.len };
    line->tokens = g_array_new(FALSE, FALSE, sizeof(struct token));
    line->secrets = g_array_new(FALSE, FALSE, sizeof(struct span));
    line->values = g_string_new(NULL);
    fields_load(fields, record);
    keep_values(line, fields);
    read_header(line, fields, record);
    return line;
}

static void line_free(void *data)
{
    struct sample_line *line = data;
    g_free((char *)line->text.data);
    g_array_unref(line->tokens);
    g_array_unref(line->secrets);
    g_string_free(line->values, TRUE);
    g_free(line);
}

struct suggester *suggester_new(const struct time_settings *time)
{
    struct suggester *suggester = g_new(struct suggester, 1);
    *suggester = (struct suggester){ .time = time,
                                     .fields = fields_new(NULL),
                                     .lines = g_ptr_array_new_with_free_func(line_free),
                                     .random = g_rand_new_with_seed(1) };
    return suggester;
}

void suggester_use_layouts(struct suggester *suggester, const struct layout_list *layouts)
{
    fields_free(suggester->fields);
    suggester->fields = fields_new(&(struct record_context){ .layouts = layouts });
}

void suggester_free(struct suggester *suggester)
{
    if (!suggester)
        return;
    g_ptr_array_unref(suggester->lines);
    fields_free(suggester->fields);
    g_rand_free(suggester->random);
    g_free(suggester);
}

void suggester_add(struct suggester *suggester, struct bytes record)
{
    GPtrArray *lines = suggester->lines;
    suggester->offered++;
    if (lines->len < MAX_SAMPLE_LINES) {
        g_ptr_array_add(lines, line_new(record, suggester->fields));
        return;
    }
    /* Reservoir sampling, because a fixed stride could miss kinds in a periodic log. */
    size_t place = (size_t)(g_rand_double(suggester->random) * (double)suggester->offered);
    if (place < lines->len) {
        line_free(lines->pdata[place]);
        lines->pdata[place] = line_new(record, suggester->fields);
    }
}

size_t suggester_sample_size(const struct suggester *suggester)
{
    return suggester->lines->len;
}

static bool is_cancelled(const atomic_bool *cancel)
{
    return cancel && *cancel;
}

/* The kinds of a sample, and a draft for each of the first so many. */
struct drafting {
    GPtrArray *kinds;
    GArray *drafts;       /* struct draft, by rank */
    GHashTable *names;    /* that are taken */
    GHashTable *variants; /* struct kind *, left to the rule of a commoner kind */
};

/* False if the next kind gets no rule. */
static bool add_draft(struct drafting *drafting)
{
    const struct kind *kind = drafting->kinds->pdata[drafting->drafts->len];
    struct draft draft = { .overlaps = g_ptr_array_new(), .example = kind_line(kind, 0) };
    if (!g_hash_table_contains(drafting->variants, kind)) {
        struct outline *outline = outline_new(kind);
        draft.pattern = word_pattern(outline, kind, drafting->kinds, draft.overlaps);
        draft.name = word_name(outline, drafting->names);
        pick_out_variants(outline, kind, draft.overlaps, drafting->variants);
        outline_free(outline);
    }
    g_array_append_val(drafting->drafts, draft);
    return draft.pattern != NULL;
}

static void draft_clear(void *data)
{
    struct draft *draft = data;
    pattern_free(draft->pattern);
    g_free(draft->name);
    g_ptr_array_unref(draft->overlaps);
}

/* The first match wins, so a kind comes after those that its pattern would take. */
static void place(GArray *drafts, size_t rank, GPtrArray *order)
{
    if (rank >= drafts->len)
        return;
    struct draft *draft = &g_array_index(drafts, struct draft, rank);
    if (draft->placed || !draft->pattern)
        return;
    draft->placed = true;
    for (size_t i = 0; i < draft->overlaps->len; i++)
        place(drafts, ((struct kind *)draft->overlaps->pdata[i])->rank, order);
    g_ptr_array_add(order, draft);
}

/* The counts are those of the rules as they will run, not those of the kinds. */
static void run_drafts(GPtrArray *order, GPtrArray *lines, const atomic_bool *cancel)
{
    struct matcher *matcher = matcher_new();
    for (size_t i = 0; i < lines->len && !is_cancelled(cancel); i++) {
        const struct sample_line *line = lines->pdata[i];
        matcher_aim(matcher, line->text);
        for (size_t k = 0; k < order->len; k++) {
            struct draft *draft = order->pdata[k];
            if (matcher_find(matcher, draft->pattern) == MATCH_YES) {
                draft->records++;
                break;
            }
        }
    }
    matcher_free(matcher);
}

/* Shortened only as far as it still shows what the pattern matches. */
static char *example_for(const struct draft *draft)
{
    char *example = example_from(draft->example->text, USUAL_EXAMPLE);
    struct matcher *matcher = matcher_new();
    matcher_aim(matcher, bytes_of(example));
    if (draft->pattern && matcher_find(matcher, draft->pattern) != MATCH_YES) {
        g_free(example);
        example = example_from(draft->example->text, MAX_SAMPLE_LINE_LENGTH);
    }
    matcher_free(matcher);
    return example;
}

static struct suggestion *suggestion_from(const struct draft *draft)
{
    struct suggestion *suggestion = g_new(struct suggestion, 1);
    *suggestion = (struct suggestion){
        .type = SUGGESTION_KIND,
        .name = g_strdup(draft->name),
        .pattern = g_strdup(draft->pattern ? pattern_source(draft->pattern) : "^"),
        .to = g_strconcat(draft->name, ".log", NULL),
        .example = example_for(draft),
        .records = draft->records,
        .files = 1,
    };
    return suggestion;
}

static GHashTable *names_new(void)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(names, g_strdup(SUGGESTED_UNMATCHED_NAME));
    return names;
}

static void find_secrets(GPtrArray *lines)
{
    struct masker *masker = secrets_masker_new();
    for (size_t i = 0; i < lines->len; i++) {
        struct sample_line *line = lines->pdata[i];
        const GArray *found = masker_find(masker, line->text);
        struct span whole = { 0, line->text.len };
        g_array_set_size(line->secrets, 0);
        g_array_append_vals(line->secrets, found ? (void *)found->data : &whole,
                            found ? found->len : 1);
    }
    masker_free(masker);
}

static struct drafting drafting_for(GPtrArray *lines)
{
    find_secrets(lines);
    find_messages(lines);
    struct drafting drafting = { group_into_kinds(lines),
                                 g_array_new(FALSE, FALSE, sizeof(struct draft)), names_new(),
                                 g_hash_table_new(NULL, NULL) };
    g_array_set_clear_func(drafting.drafts, draft_clear);
    return drafting;
}

static void drafting_clear(struct drafting *drafting)
{
    g_ptr_array_unref(drafting->kinds);
    g_array_unref(drafting->drafts);
    g_hash_table_unref(drafting->names);
    g_hash_table_unref(drafting->variants);
}

/* Among more kinds than can have a rule, one that was seen once is only noise. */
static size_t count_candidates(GPtrArray *kinds)
{
    size_t count = kinds->len;
    while (kinds->len > MAX_KINDS && count > 0 &&
           ((struct kind *)kinds->pdata[count - 1])->lines->len == 1)
        count--;
    return count;
}

GPtrArray *suggester_suggest(struct suggester *suggester, unsigned top, const atomic_bool *cancel)
{
    __attribute__((cleanup(drafting_clear))) struct drafting drafting =
        drafting_for(suggester->lines);
    g_autoptr(GPtrArray) splits = g_ptr_array_new_with_free_func((GDestroyNotify)suggestion_free);
    suggest_fields(suggester->lines, suggester->time, splits);
    for (size_t i = 0; i < splits->len; i++)
        g_hash_table_add(drafting.names, g_strdup(((struct suggestion *)splits->pdata[i])->name));
    size_t wanted = top ? MIN(top, MAX_KINDS) : MAX_KINDS;
    size_t candidates = count_candidates(drafting.kinds);
    while (wanted && drafting.drafts->len < candidates && !is_cancelled(cancel))
        wanted -= add_draft(&drafting);

    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (size_t rank = 0; rank < drafting.drafts->len; rank++)
        place(drafting.drafts, rank, order);
    run_drafts(order, suggester->lines, cancel);
    if (is_cancelled(cancel))
        return NULL;

    GPtrArray *suggestions = g_ptr_array_new_with_free_func((GDestroyNotify)suggestion_free);
    for (size_t i = 0; i < order->len; i++)
        if (((struct draft *)order->pdata[i])->records)
            g_ptr_array_add(suggestions, suggestion_from(order->pdata[i]));
    g_ptr_array_extend_and_steal(suggestions, g_steal_pointer(&splits));
    return suggestions;
}

struct suggestion *suggest_from_record(struct bytes record)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(line_free);
    struct fields *fields = fields_new(NULL);
    g_ptr_array_add(lines, line_new(record, fields));
    fields_free(fields);
    struct drafting drafting = drafting_for(lines);
    add_draft(&drafting);
    struct suggestion *suggestion =
        suggestion_from(&g_array_index(drafting.drafts, struct draft, 0));
    suggestion->records = 1;
    drafting_clear(&drafting);
    return suggestion;
}
