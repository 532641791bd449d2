#include "core/input/archive/member_order.h"

#include "core/input/listing/entry.h"
#include "core/input/listing/text_sample.h"
#include "core/job/left_out.h"

struct node {
    struct entry base;
    struct input *member; /* of a file */
    GPtrArray *children;  /* of a folder: struct node * */
};

static void node_free(void *data)
{
    struct node *node = data;
    entry_clear(&node->base);
    input_free(node->member);
    g_clear_pointer(&node->children, g_ptr_array_unref);
    g_free(node);
}

/* Takes path, and member, which is NULL for a folder. */
static struct node *node_new(char *path, struct input *member)
{
    struct node *node = g_new(struct node, 1);
    entry_init(&node->base, path);
    node->base.is_folder = !member;
    node->member = member;
    node->children = member ? NULL : g_ptr_array_new_with_free_func(node_free);
    return node;
}

/* Takes member. folders has the tree's folders by their paths. */
static bool add_to_tree(struct unpacker *unpacker, struct node *top, GHashTable *folders,
                        struct input *member, GError **error)
{
    struct node *folder = top, *file = node_new(g_strdup(member->name), member);
    char *path = file->base.path;
    bool fits = true;
    for (char *end = path + strlen(top->base.path); fits && (end = strchr(end + 1, '/'));) {
        *end = '\0';
        struct node *below = g_hash_table_lookup(folders, path);
        if (!below) {
            below = node_new(g_strdup(path), NULL);
            g_ptr_array_add(folder->children, below);
            g_hash_table_insert(folders, below->base.path, below);
            fits = unpacker_count(unpacker, path, error);
        }
        *end = '/';
        folder = below;
    }
    g_ptr_array_add(folder->children, file);
    return fits;
}

/* `tar -r` and `tar -u` add a log again when it has grown. */
static bool is_superseded(const struct node *node, const struct node *next)
{
    if (!next || !next->member || !g_str_equal(node->base.name, next->base.name))
        return false;
    enum text_relation relation = text_compare(node->member, next->member);
    return relation == TEXT_EQUAL || relation == TEXT_PREFIX;
}

/* A folder that holds everything is what the archive was made from, like an INPUT. */
static void collect(struct node *folder, bool holds_all, GPtrArray *members, GPtrArray *left_out)
{
    GPtrArray *children = folder->children;
    entries_sort(children);
    for (guint i = 0; i < children->len; i++) {
        struct node *node = children->pdata[i];
        bool is_whole = holds_all && children->len == 1;
        char first = *node->base.name;
        if (!is_whole && (first == '_' || first == '.')) {
            left_out_add(left_out, node->base.path,
                         first == '_' ? LEFT_OUT_UNDERSCORE : LEFT_OUT_HIDDEN);
        } else if (node->children) {
            collect(node, is_whole, members, left_out);
        } else if (is_superseded(node, i + 1 < children->len ? children->pdata[i + 1] : NULL)) {
            left_out_add(left_out, node->base.path, LEFT_OUT_COPY);
        } else {
            node->member->names.stem = rotation_stem(&node->base.rotation);
            g_ptr_array_add(members, g_steal_pointer(&node->member));
        }
    }
}

bool members_order(struct unpacker *unpacker, const struct input *archive, GPtrArray *members,
                   GError **error)
{
    struct node *top = node_new(g_strdup(archive->name), NULL);
    g_autoptr(GHashTable) folders = g_hash_table_new(g_str_hash, g_str_equal);
    bool fits = true;
    for (guint i = 0; fits && i < members->len; i++)
        fits = add_to_tree(unpacker, top, folders, g_steal_pointer(&members->pdata[i]), error);
    g_ptr_array_set_size(members, 0);
    if (fits)
        collect(top, true, members, unpacker->job->left_out);
    node_free(top);
    return fits;
}
