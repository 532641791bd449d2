#include "rules/field/layout_index.h"

#include <pthread.h>

/* Lines that begin at random fill the trie, and then make do with the candidates of a parent. */
enum { MAX_DEPTH = 16, MAX_NODES = 4096 };

/* A node is complete before its parent points to it, so only growth needs the lock. */
struct node {
    _Atomic uint16_t children[UINT8_MAX + 1]; /* 0 for one not made yet */
    bool is_leaf;
    uint8_t candidates[UINT8_MAX];
};

static struct node nodes[MAX_NODES]; /* the first are the roots, one for each mark */
static _Atomic uint16_t node_count = MARK_COUNT;
static pthread_mutex_t growing = PTHREAD_MUTEX_INITIALIZER;

static void fill_roots(void)
{
    for (enum time_mark mark = MARK_NONE; mark < MARK_COUNT; mark++) {
        uint8_t *out = nodes[mark].candidates;
        for (size_t i = 0; i < built_in_layout_count(); i++)
            if (!built_in_layout_has_format(i) && built_in_layout_accepts(i, mark))
                *out++ = (uint8_t)i;
        *out = NO_MORE_LAYOUTS;
    }
}

static void add_child(struct matcher *matcher, struct node *parent, struct bytes beginning)
{
    char zeroed[MAX_DEPTH];
    uint8_t last = 0;
    for (size_t i = 0; i < beginning.len; i++) {
        last = g_ascii_isdigit(beginning.data[i]) ? '0' : (uint8_t)beginning.data[i];
        zeroed[i] = (char)last;
    }
    if (parent->children[last] || node_count == MAX_NODES)
        return;
    matcher_aim(matcher, (struct bytes){ zeroed, beginning.len });
    uint16_t number = node_count++;
    struct node *child = &nodes[number];
    size_t count = 0;
    for (const uint8_t *position = parent->candidates; *position != NO_MORE_LAYOUTS; position++)
        if (matcher_may_begin(matcher, built_in_layout_outline(*position)))
            child->candidates[count++] = *position;
    child->candidates[count] = NO_MORE_LAYOUTS;
    child->is_leaf = count <= 1 || beginning.len == MAX_DEPTH;
    for (int byte = last; byte <= (last == '0' ? '9' : last); byte++)
        parent->children[byte] = number;
}

const uint8_t *layout_index_find(struct matcher *matcher, struct bytes text, enum time_mark mark)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_roots);
    struct node *node = &nodes[mark];
    for (size_t depth = 0; depth < text.len && !node->is_leaf; depth++) {
        _Atomic uint16_t *child = &node->children[(uint8_t)text.data[depth]];
        if (G_UNLIKELY(!*child) && node_count < MAX_NODES) {
            pthread_mutex_lock(&growing);
            add_child(matcher, node, bytes_slice(text, 0, depth + 1));
            pthread_mutex_unlock(&growing);
        }
        if (!*child)
            break;
        node = &nodes[*child];
    }
    return node->candidates;
}
