#include "core/suggest/wording.h"

enum {
    ENOUGH_TEXT = 28, /* bytes of fixed words, past which a pattern grows only if it must */
    SCANT_TEXT = 12,  /* under this the words could turn up anywhere, so they are anchored */
    LONG_PATTERN = 90,
    TAIL_WORDS = 2,
    MAX_RIVALS = 400, /* the commonest; every trial of a pattern runs on each */
    USUAL_NAME = 24,
    MAX_NAME_LENGTH = 60,
};

struct trial {
    const struct outline *outline;
    struct matcher *matcher;
    GPtrArray *rivals; /* struct kind *: the others that the loosest selection takes */
};

static size_t text_in(const struct outline *outline, size_t words)
{
    size_t len = 0;
    for (size_t i = 0; i < words; i++)
        len += strlen(outline->words->pdata[i]);
    return len;
}

static const char *gap_before(const struct outline *outline, size_t word)
{
    return outline->gaps->pdata[word];
}

/* A short message is given whole; a long one up to where it has said enough. */
static size_t words_worth_reading(const struct outline *outline)
{
    size_t all = outline->words->len, count = 0;
    if (text_in(outline, all) <= ENOUGH_TEXT * 3 / 2)
        return all;
    while (text_in(outline, count) < ENOUGH_TEXT)
        count++;
    /* Stop at the end of the phrase, if that is near. */
    for (size_t end = count; end <= all && text_in(outline, end) <= ENOUGH_TEXT * 3 / 2; end++)
        if (end == all || strlen(gap_before(outline, end)) > 1)
            return end;
    return count;
}

static struct pattern *compile(const struct outline *outline, struct selection selection)
{
    g_autofree char *source = outline_pattern(outline, selection);
    return *source ? pattern_compile(source, 0, NULL, NULL) : NULL;
}

/* Counts the kinds that a selection takes, going by one line of each, and adds them to taken. */
static size_t count_taken(const struct trial *trial, struct selection selection, GPtrArray *kinds,
                          GPtrArray *taken)
{
    struct pattern *pattern = kinds->len ? compile(trial->outline, selection) : NULL;
    size_t count = 0;
    for (size_t i = 0; pattern && i < kinds->len; i++) {
        matcher_aim(trial->matcher, kind_line(kinds->pdata[i], 0)->text);
        if (matcher_find(trial->matcher, pattern) == MATCH_NO)
            continue;
        count++;
        if (taken)
            g_ptr_array_add(taken, kinds->pdata[i]);
    }
    pattern_free(pattern);
    return count;
}

static bool takes_at_most(const struct trial *trial, struct selection selection, size_t most)
{
    return count_taken(trial, selection, trial->rivals, NULL) <= most;
}

/* Drops words from the end, and then from the middle, while no more than `most` rivals match. */
static struct selection shorten(const struct trial *trial, struct selection selection, size_t most)
{
    for (size_t low = selection.head; !selection.closes && low < selection.until;) {
        struct selection shorter = selection;
        shorter.until = (low + selection.until) / 2;
        if (takes_at_most(trial, shorter, most))
            selection = shorter;
        else
            low = shorter.until + 1;
    }
    g_autofree char *source = outline_pattern(trial->outline, selection);
    if (strlen(source) <= LONG_PATTERN || selection.until <= selection.head + TAIL_WORDS)
        return selection;
    struct selection hollow = selection;
    hollow.tail = selection.until - TAIL_WORDS;
    return takes_at_most(trial, hollow, most) ? hollow : selection;
}

static struct selection choose(const struct trial *trial, struct selection loosest)
{
    size_t all = trial->outline->words->len;
    struct selection tightest = { loosest.head, loosest.tail, all, true, true };
    size_t unavoidable = count_taken(trial, tightest, trial->rivals, NULL);
    if (unavoidable == trial->rivals->len)
        return loosest;
    static const struct {
        bool opens, closes;
    } anchors[] = { { false, false }, { false, true }, { true, false } };
    for (size_t i = 0; i < G_N_ELEMENTS(anchors) && !loosest.opens; i++) {
        struct selection selection = { loosest.head, loosest.tail, all, anchors[i].opens,
                                       anchors[i].closes };
        if (takes_at_most(trial, selection, unavoidable))
            return shorten(trial, selection, unavoidable);
    }
    return shorten(trial, tightest, unavoidable);
}

struct pattern *word_pattern(const struct outline *outline, const struct kind *kind,
                             GPtrArray *kinds, GPtrArray *overlaps)
{
    size_t head = words_worth_reading(outline);
    bool is_scant = text_in(outline, outline->words->len) < SCANT_TEXT;
    struct selection loosest = { head, head, head, is_scant, is_scant };

    g_autoptr(GPtrArray) rivals = g_ptr_array_new();
    struct trial trial = { outline, matcher_new(), rivals };
    count_taken(&trial, loosest, kinds, rivals);
    g_ptr_array_remove(rivals, (void *)kind);
    g_ptr_array_set_size(rivals, (int)MIN(rivals->len, MAX_RIVALS));
    struct selection chosen = choose(&trial, loosest);
    count_taken(&trial, chosen, rivals, overlaps);
    matcher_free(trial.matcher);
    return compile(outline, chosen);
}

void pick_out_variants(const struct outline *outline, const struct kind *kind, GPtrArray *overlaps,
                       GHashTable *variants)
{
    /* A kind of one word gets no variants, because `Link down` is no variant of `Link 3`. */
    bool may_have_any = overlaps->len && outline->words->len > 1U + outline->has_label;
    g_autofree char *source = may_have_any ? outline_exact_pattern(outline) : NULL;
    struct pattern *exact = source ? pattern_compile(source, 0, NULL, NULL) : NULL;
    if (!exact)
        return;
    struct matcher *matcher = matcher_new();
    for (size_t i = overlaps->len; i-- > 0;) {
        const struct kind *other = overlaps->pdata[i];
        const struct sample_line *line = kind_line(other, 0);
        matcher_aim(matcher, bytes_slice(line->text, line->start, line->end));
        if (other->rank > kind->rank && matcher_find(matcher, exact) == MATCH_YES)
            g_hash_table_add(variants, g_ptr_array_remove_index(overlaps, i));
    }
    matcher_free(matcher);
    pattern_free(exact);
}

/* getRecentTasks gives get-recent-tasks, and java.io.IOException gives ioexception. */
static void append_name_part(GString *name, const char *word, bool joined, size_t limit)
{
    const char *dot = strrchr(word, '.');
    if (dot && dot != strchr(word, '.'))
        word = dot + 1;
    bool parted = !joined;
    gunichar previous = 0;
    for (const char *at = word; *at && name->len < MAX_NAME_LENGTH; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        parted |= g_unichar_isupper(c) && g_unichar_islower(previous);
        if (parted && name->len >= limit)
            break;
        if (g_unichar_isalnum(c)) {
            if (parted && name->len)
                g_string_append_c(name, '-');
            g_string_append_unichar(name, g_unichar_tolower(c));
        }
        parted = !g_unichar_isalnum(c) && c != '\'';
        previous = c;
    }
}

static bool is_filler(const char *word)
{
    static const char *const fillers[] = { "a",    "an",   "the", "of", "to",  "for",
                                           "from", "in",   "on",  "at", "by",  "is",
                                           "was",  "with", "and", "as", "has", NULL };
    g_autofree char *lower = g_ascii_strdown(word, -1);
    return g_strv_contains(fillers, lower);
}

char *word_name(const struct outline *outline, GHashTable *taken)
{
    GString *name = g_string_new(NULL);
    size_t all = outline->words->len;
    size_t word = outline->has_label && text_in(outline, all) - text_in(outline, 1) >= SCANT_TEXT;
    for (; word < all && name->len < USUAL_NAME; word++) {
        const char *text = outline->words->pdata[word];
        bool repeats = name->len && g_ascii_strcasecmp(text, outline->words->pdata[word - 1]) == 0;
        bool joined = name->len && !*gap_before(outline, word);
        if (joined || (!repeats && (all <= 3 || !is_filler(text))))
            append_name_part(name, text, joined, USUAL_NAME + SCANT_TEXT);
    }
    if (name->len == 0)
        g_string_assign(name, all == 0 && !*gap_before(outline, 0) ? "blank" : "values");

    /* If the name is taken, add a late word, because like kinds mostly differ at the end. */
    size_t stem = name->len;
    for (size_t last = all; last > word && g_hash_table_contains(taken, name->str); last--)
        append_name_part(g_string_truncate(name, stem), outline->words->pdata[last - 1], false,
                         MAX_NAME_LENGTH);
    for (unsigned number = 2; g_hash_table_contains(taken, name->str); number++)
        g_string_append_printf(g_string_truncate(name, stem), "-%u", number);
    g_hash_table_add(taken, g_strdup(name->str));
    return g_string_free(name, FALSE);
}
