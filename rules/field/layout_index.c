#include "rules/field/layout_index.h"

/* Lines that begin at random fill the trie, and then make do with the candidates of a parent. */
enum { MAX_DEPTH = 16, MAX_NODES = 2048 };

struct node {
    uint16_t children[UINT8_MAX + 1]; /* 0 for one not made yet */
    uint32_t first;                   /* of its candidates in the index's list */
    bool is_leaf;
};

struct layout_index {
    GArray *nodes; /* the first are the roots, one for each mark */
    GByteArray *candidates;
};

static struct node *node_at(const struct layout_index *index, size_t number)
{
    return &g_array_index(index->nodes, struct node, number);
}

static void add_candidate(struct layout_index *index, uint8_t position)
{
    g_byte_array_append(index->candidates, &position, 1);
}

struct layout_index *layout_index_new(void)
{
    struct layout_index *index = g_new(struct layout_index, 1);
    *index =
        (struct layout_index){ g_array_new(FALSE, TRUE, sizeof(struct node)), g_byte_array_new() };
    for (enum time_mark mark = MARK_NONE; mark < MARK_COUNT; mark++) {
        g_array_append_vals(index->nodes, &(struct node){ .first = index->candidates->len }, 1);
        for (size_t i = 0; i < built_in_layout_count(); i++)
            if (!built_in_layout_has_format(i) && built_in_layout_accepts(i, mark))
                add_candidate(index, (uint8_t)i);
        add_candidate(index, NO_MORE_LAYOUTS);
    }
    return index;
}

void layout_index_free(struct layout_index *index)
{
    if (!index)
        return;
    g_array_unref(index->nodes);
    g_byte_array_unref(index->candidates);
    g_free(index);
}

static uint16_t add_child(struct layout_index *index, struct matcher *matcher, size_t parent,
                          struct bytes beginning)
{
    char zeroed[MAX_DEPTH];
    for (size_t i = 0; i < beginning.len; i++)
        zeroed[i] = g_ascii_isdigit(beginning.data[i]) ? '0' : beginning.data[i];
    matcher_aim(matcher, (struct bytes){ zeroed, beginning.len });
    uint32_t first = index->candidates->len;
    for (size_t i = node_at(index, parent)->first; index->candidates->data[i] != NO_MORE_LAYOUTS;
         i++)
        if (matcher_may_begin(matcher, built_in_layout_outline(index->candidates->data[i])))
            add_candidate(index, index->candidates->data[i]);
    bool is_leaf = index->candidates->len - first <= 1 || beginning.len == MAX_DEPTH;
    add_candidate(index, NO_MORE_LAYOUTS);

    uint16_t child = (uint16_t)index->nodes->len;
    g_array_append_vals(index->nodes, &(struct node){ .first = first, .is_leaf = is_leaf }, 1);
    uint8_t last = (uint8_t)zeroed[beginning.len - 1];
    for (int byte = last; byte <= (last == '0' ? '9' : last); byte++)
        node_at(index, parent)->children[byte] = child;
    return child;
}

const uint8_t *layout_index_find(struct layout_index *index, struct matcher *matcher,
                                 struct bytes text, enum time_mark mark)
{
    size_t number = mark;
    for (size_t depth = 0; depth < text.len && !node_at(index, number)->is_leaf; depth++) {
        uint16_t child = node_at(index, number)->children[(uint8_t)text.data[depth]];
        if (G_UNLIKELY(!child)) {
            if (index->nodes->len == MAX_NODES)
                break;
            child = add_child(index, matcher, number, bytes_slice(text, 0, depth + 1));
        }
        number = child;
    }
    return index->candidates->data + node_at(index, number)->first;
}
