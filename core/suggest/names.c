/* Every short stretch that could be a name is filed under its frame: the slots before and after it.
 * Where enough stretches share a frame, they are names. */
#include "core/suggest/names.h"

enum {
    MAX_NAME_SLOTS = 8,
    MAX_NAME_START = 40, /* in slots; it bounds the work */
    WORD_WEIGHT = 2,     /* a lone ideograph weighs 1 */
    USUAL_NAME_WEIGHT = 3,
};

struct stretch {
    uint64_t frame; /* a hash */
    const struct kind *kind;
    uint16_t first, end, weight, frame_weight;
    bool is_ascii, is_variable;
};

static unsigned weight_of(const struct slot *slot)
{
    if (!slot->word || slot->role == TOKEN_LABEL)
        return 0;
    bool is_ideograph =
        !*g_utf8_next_char(slot->word) && g_unichar_iswide(g_utf8_get_char(slot->word));
    return is_ideograph ? 1 : WORD_WEIGHT;
}

/* Capitalised, or in a script without capitals. */
static bool may_be_in_name(const struct slot *slot)
{
    if (!slot->word || slot->role == TOKEN_LABEL)
        return false;
    gunichar first = g_utf8_get_char(slot->word);
    if (g_unichar_isupper(first))
        return g_unichar_islower(g_utf8_get_char(g_utf8_next_char(slot->word)));
    return g_unichar_isalpha(first) && !g_unichar_islower(first);
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ (hash >> 32);
}

static uint64_t hash_of(const struct slot *slot)
{
    return slot->word ? g_str_hash(slot->word) : 1;
}

static void add_stretches(GArray *stretches, const struct kind *kind)
{
    size_t count = kind->slots->len, weight = 0;
    uint64_t *after = g_new0(uint64_t, count + 1);
    for (size_t i = count; i-- > 0;) {
        after[i] = mix(after[i + 1], hash_of(slot_at(kind, i)));
        weight += weight_of(slot_at(kind, i));
    }
    uint64_t before = 1;
    for (size_t first = 0; first < MIN(count, MAX_NAME_START); first++) {
        struct stretch stretch = { .kind = kind, .first = first, .end = first, .is_ascii = true };
        stretch.is_variable = !slot_at(kind, first)->word;
        while (stretch.end < MIN(count, first + (stretch.is_variable ? 1 : MAX_NAME_SLOTS))) {
            const struct slot *slot = slot_at(kind, stretch.end++);
            if (!stretch.is_variable && !may_be_in_name(slot))
                break;
            stretch.is_ascii &= !slot->word || g_str_is_ascii(slot->word);
            stretch.weight += weight_of(slot);
            stretch.frame_weight = weight - stretch.weight;
            stretch.frame = mix(mix(before, 0), after[stretch.end]);
            if (stretch.frame_weight >= WORD_WEIGHT)
                g_array_append_val(stretches, stretch);
        }
        before = mix(before, hash_of(slot_at(kind, first)));
    }
    g_free(after);
}

/* The weightiest frames come first, so that a name is cut as closely as it can be. */
static int by_frame(const void *a, const void *b)
{
    const struct stretch *left = a, *right = b;
    if (left->frame_weight != right->frame_weight)
        return right->frame_weight - left->frame_weight;
    return (left->frame > right->frame) - (left->frame < right->frame);
}

/* Stretches that all begin or end alike hold some of the message's own words. */
static size_t count_edges(const struct stretch *group, size_t count, bool last)
{
    g_autoptr(GHashTable) words = g_hash_table_new(NULL, NULL);
    for (const struct stretch *at = group; at < group + count; at++)
        g_hash_table_add(words, (void *)slot_at(at->kind, last ? at->end - 1 : at->first)->word);
    return g_hash_table_size(words);
}

/* A stretch that says more than its frame is more likely a message than a name. */
static bool is_outweighed(const struct stretch *stretch)
{
    return stretch->weight <= stretch->frame_weight;
}

static bool are_names(const struct stretch *group, size_t count)
{
    size_t outweighed = 0, usual = 0;
    bool has_variable = false, is_ascii = true;
    for (const struct stretch *at = group; at < group + count; at++) {
        has_variable |= at->is_variable;
        is_ascii &= at->is_ascii;
        outweighed += !at->is_variable && at->weight < at->frame_weight;
        usual += at->weight <= USUAL_NAME_WEIGHT || at->weight == 2 * (at->end - at->first);
    }
    if (is_ascii || count < 2)
        return false;
    bool opens = group->first == 0 || slot_at(group->kind, group->first - 1)->role == TOKEN_LABEL;
    if (has_variable)
        return outweighed > 0;
    bool are_many = usual >= VALUES_BEYOND_DOUBT || (!opens && outweighed >= VALUES_OF_A_VARIABLE);
    return are_many && count_edges(group, count, false) >= VALUES_OF_A_VARIABLE - 1 &&
           count_edges(group, count, true) >= VALUES_OF_A_VARIABLE - 1;
}

static bool has_only_ascii(GPtrArray *kinds)
{
    for (size_t i = 0; i < kinds->len; i++) {
        const struct kind *kind = kinds->pdata[i];
        for (size_t k = 0; k < kind->slots->len; k++)
            if (slot_at(kind, k)->word && !g_str_is_ascii(slot_at(kind, k)->word))
                return false;
    }
    return true;
}

/* Adds the stretches of one frame whose kinds have no name yet, if they are names. */
static void add_names(GArray *names, GHashTable *named, struct stretch *group, size_t count)
{
    size_t left = 0;
    for (size_t i = 0; i < count; i++)
        if (!g_hash_table_contains(named, group[i].kind))
            group[left++] = group[i];
    if (!are_names(group, left))
        return;
    for (const struct stretch *at = group; at < group + left; at++) {
        struct name_place name = { at->kind, at->first, at->end };
        if (at->is_variable || !(is_outweighed(at) || left >= VALUES_BEYOND_DOUBT))
            continue;
        g_hash_table_add(named, (void *)at->kind);
        g_array_append_val(names, name);
    }
}

GArray *find_names(GPtrArray *kinds)
{
    GArray *names = g_array_new(FALSE, FALSE, sizeof(struct name_place));
    if (has_only_ascii(kinds))
        return names;
    g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(struct stretch));
    for (size_t i = 0; i < kinds->len; i++)
        add_stretches(stretches, kinds->pdata[i]);
    g_array_sort(stretches, by_frame);
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    struct stretch *all = (void *)stretches->data;
    for (size_t first = 0, end; first < stretches->len; first = end) {
        for (end = first + 1; end < stretches->len && all[end].frame == all[first].frame;)
            end++;
        if (end - first > 1)
            add_names(names, named, all + first, end - first);
    }
    return names;
}
