#include "core/input/listing/family.h"

#include "core/input/listing/family/member.h"
#include "core/job/left_out.h"

static void free_member(void *data)
{
    struct member *member = data;
    rotation_clear(&member->rotation);
    g_free(member->folder);
    g_free(member->bare);
    g_free(member);
}

static bool has_file_twice(const struct family *family)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < family->members->len; i++) {
        if (!g_hash_table_add(names, member_at(family->members, i)->input->name))
            return true;
    }
    return false;
}

static void settle_family(struct family *family, bool seeks_copies)
{
    bool is_repeated = has_file_twice(family);
    if (seeks_copies && !is_repeated)
        remove_copies(family);
    order_family(family);
    remove_strangers(family);
    if (!family->members->len)
        return;

    const struct member *first = member_at(family->members, 0);
    bool has_one_argument = true, is_in_order = true;
    family->anchor = family->live ? family->live : first;
    for (size_t i = 0; i < family->members->len; i++) {
        struct member *member = member_at(family->members, i);
        has_one_argument &= member->input->argument == first->input->argument;
        is_in_order &= !i || member_at(family->members, i - 1)->position < member->position;
        member->rank = i;
        g_free(member->input->names.stem);
        member->input->names.stem = rotation_stem(&root_of(member)->rotation);
    }
    family->is_gathered = has_one_argument || (!is_in_order && family->is_proven && !is_repeated);
}

static void append(GPtrArray *arranged, struct member *member, const struct member **previous)
{
    member->input->continues_family = member->family && *previous &&
                                      (*previous)->family == member->family &&
                                      (*previous)->rank < member->rank;
    g_ptr_array_add(arranged, member->input);
    *previous = member;
}

static struct member *member_new(struct input *input, size_t position)
{
    const char *name = input->names.file;
    struct member *member = g_new(struct member, 1);
    *member = (struct member){
        .input = input,
        .position = position,
        .folder = g_strndup(input->name, strlen(input->name) - strlen(name)),
        .bare = name_without_compression(name),
        .rotation = rotation_of(name),
    };
    return member;
}

void families_arrange(GPtrArray *inputs, GPtrArray *left_out)
{
    gsize count;
    g_autofree struct input **listed = (struct input **)g_ptr_array_steal(inputs, &count);
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(free_member);
    for (size_t i = 0; i < count; i++) {
        if (listed[i]->is_regular && listed[i]->fd < 0)
            g_ptr_array_add(members, member_new(listed[i], i));
    }
    g_autoptr(GHashTable) families = group_by_name(members);
    GHashTableIter each;
    g_hash_table_iter_init(&each, families);
    for (struct family *family; g_hash_table_iter_next(&each, NULL, (void **)&family);) {
        if (family->members->len > 1)
            settle_family(family, left_out != NULL);
    }

    const struct member *previous = NULL;
    for (size_t i = 0, next = 0; i < count; i++) {
        bool is_member = next < members->len && member_at(members, next)->position == i;
        struct member *member = is_member ? member_at(members, next++) : NULL;
        const struct family *family = member ? member->family : NULL;
        if (!member) {
            g_ptr_array_add(inputs, listed[i]);
            previous = NULL;
        } else if (member->is_copy) {
            left_out_add(left_out, listed[i]->name, LEFT_OUT_COPY);
            input_free(listed[i]);
        } else if (!family || !family->is_gathered) {
            append(inputs, member, &previous);
        } else if (member == family->anchor) {
            for (size_t j = 0; j < family->members->len; j++)
                append(inputs, member_at(family->members, j), &previous);
        }
    }
}
