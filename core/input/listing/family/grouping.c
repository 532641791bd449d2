/* Which files may be one log, by their names. */
#include "core/input/listing/family/member.h"

enum { MAX_FOLDERS_UP = 2 }; /* logs/2024/03/app-1.log.gz may be an archive of logs/app.log */

struct index {
    GHashTable *by_path; /* folder and bare name -> struct member, a plain one if there is one */
    GHashTable *by_name; /* bare name -> struct member, or NULL if several folders have it */
};

static void free_family(void *data)
{
    g_ptr_array_unref(((struct family *)data)->members);
    g_free(data);
}

static struct member *find_in(const struct index *index, const char *folder, const char *name)
{
    g_autofree char *path = g_strconcat(folder, name, NULL);
    return g_hash_table_lookup(index->by_path, path);
}

static void add_to_index(struct index *index, struct member *member)
{
    const struct member *twin = find_in(index, member->folder, member->bare);
    if (twin && (is_packed(member) || !is_packed(twin)))
        return;
    g_hash_table_replace(index->by_path, g_strconcat(member->folder, member->bare, NULL), member);
    void *namesake;
    bool is_unique = !g_hash_table_lookup_extended(index->by_name, member->bare, NULL, &namesake) ||
                     (twin && namesake == twin);
    g_hash_table_insert(index->by_name, member->bare, is_unique ? member : NULL);
}

/* An archive folder lies below the log's own more often than elsewhere. */
static struct member *find_base(const struct index *index, const struct member *member,
                                const char *name, enum kinship *kinship)
{
    struct member *base = find_in(index, member->folder, name);
    if (base || *kinship < KIN_LIKELY)
        return base;
    *kinship = KIN_LIKELY;
    g_autofree char *folder = g_strdup(member->folder);
    for (int up = 0; up < MAX_FOLDERS_UP && !base && *folder; up++) {
        folder[strlen(folder) - 1] = '\0';
        char *slash = strrchr(folder, '/');
        *(slash ? slash + 1 : folder) = '\0';
        base = find_in(index, folder, name);
    }
    if (!base)
        *kinship = KIN_POSSIBLE;
    return base ? base : g_hash_table_lookup(index->by_name, name);
}

static void choose_base(const struct index *index, struct member *member)
{
    const struct member *twin = find_in(index, member->folder, member->bare);
    g_autoptr(GString) name = g_string_new(NULL);
    struct name_tag tag = { 0 }, best = { 0 };
    bool is_near = false;
    while (name_tag_next(member->bare, &tag, name)) {
        if (!g_hash_table_contains(index->by_name, name->str))
            continue;
        enum kinship kinship = name_tag_kinship(member->bare, tag, is_packed(twin));
        if (g_str_equal(member->rotation.family, name->str))
            kinship = member->rotation.number_inside ? KIN_LIKELY : KIN_CERTAIN;
        struct member *base = kinship ? find_base(index, member, name->str, &kinship) : NULL;
        bool base_is_near = base && g_str_equal(base->folder, member->folder);
        if (base_is_near && base->rotation.date &&
            g_str_equal(base->rotation.family, member->rotation.family))
            kinship = KIN_CERTAIN; /* app-2024-03-01.1.log beside app-2024-03-01.log */
        if (!base || (is_near && !base_is_near) ||
            (is_near == base_is_near && kinship < member->kinship))
            continue;
        member->base = base;
        member->kinship = kinship;
        best = tag;
        is_near = base_is_near;
    }
    if (member->base)
        rotation_take_tag(&member->rotation, member->bare, best, member->base->bare);
}

struct member *root_of(struct member *member)
{
    while (member->base)
        member = member->base;
    return member;
}

/* A chain of names is as doubtful as its weakest link. */
static enum kinship kinship_with_root(const struct member *member)
{
    enum kinship kinship = KIN_CERTAIN;
    for (; member->base; member = member->base)
        kinship = MIN(kinship, member->kinship);
    return kinship;
}

static void join_family(const struct index *index, struct member *member, GHashTable *families)
{
    struct member *root = root_of(member);
    struct rotation *rotation = &root->rotation;
    /* Without an app.log, nothing says that app.2.log is older than app.1.log. */
    rotation_assume_instance(rotation);
    g_autofree char *key =
        g_strdup_printf("%s%s/%d", root->folder, rotation->family, rotation->instance);
    struct family *family = g_hash_table_lookup(families, key);
    if (!family) {
        family = g_new0(struct family, 1);
        family->members = g_ptr_array_new();
        g_hash_table_insert(families, g_strdup(key), family);
    }
    if (!rotation_is_archive(rotation))
        family->live = find_in(index, root->folder, root->bare);
    g_ptr_array_add(family->members, member);
    member->family = family;
    member->kinship = kinship_with_root(member);
}

GHashTable *group_by_name(GPtrArray *members)
{
    GHashTable *families = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_family);
    g_autoptr(GHashTable) by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    struct index index = { by_path, by_name };
    for (size_t i = 0; i < members->len; i++)
        add_to_index(&index, member_at(members, i));
    for (size_t i = 0; i < members->len; i++) {
        struct member *member = member_at(members, i);
        choose_base(&index, member);
        if (member->base && member->kinship >= KIN_LIKELY)
            member->base->has_archives = true;
    }
    /* app-2.log is a log of its own if it is rotated itself. */
    for (size_t i = 0; i < members->len; i++) {
        struct member *member = member_at(members, i);
        if (member->base && find_in(&index, member->folder, member->bare)->has_archives &&
            (member->kinship < KIN_LIKELY || member->rotation.number_inside)) {
            member->base = NULL;
            rotation_clear(&member->rotation);
            member->rotation = rotation_of(member->input->names.file);
        }
    }
    for (size_t i = 0; i < members->len; i++)
        join_family(&index, member_at(members, i), families);
    return families;
}
