/* Which members of a family only repeat the text of another. */
#include "core/input/listing/family/member.h"

enum { MIN_COPY_SIZE = 4096 }; /* a shorter file may begin like another by chance */

/* Lines with times that advance are not written twice by chance. */
static bool is_distinctive(struct member *member)
{
    const struct text_sample *sample = sample_of(member, true);
    return sample->first.known && timestamp_compare(sample->first, sample->last) != 0;
}

/* Their names differ only in the endings of compression. */
static bool is_copy_of_twin(struct member *member, const struct member *twin)
{
    enum text_relation relation = text_compare(member->input, twin->input);
    if (relation != TEXT_PREFIX)
        return relation != TEXT_DIFFERENT;
    return (is_packed(member) && (!member->input->size || member->rotation.is_temporary)) ||
           member->input->size >= MIN_COPY_SIZE || is_distinctive(member);
}

static void mark_twins(const struct family *family)
{
    g_autoptr(GHashTable) kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = family->members->len; i-- > 0;) { /* so that the plain one comes first */
        struct member *member = member_at(family->members, i);
        char *path = g_strconcat(member->folder, member->bare, NULL);
        struct member *twin = g_hash_table_lookup(kept, path);
        /* Whoever names both a.log and a.log.gz has asked for both. */
        if (twin && (twin->input->argument == member->input->argument ||
                     rotation_is_archive(&member->rotation) || member->rotation.is_temporary)) {
            member->is_copy = is_copy_of_twin(member, twin);
            twin->is_copy = !member->is_copy && is_copy_of_twin(twin, member);
        }
        g_hash_table_replace(kept, path, member->is_copy ? twin : member);
    }
}

/* logrotate's `copy` and `cp app.log app.log.bak` leave the log as it is. Equal numbered archives
 * are not taken for copies, since nothing shows that they are. */
static void mark_earlier_copies(const struct family *family)
{
    const struct member *live =
        family->live ? family->live : member_at(family->members, family->members->len - 1);
    bool has_met_other = false; /* then the older archives are not opened */
    for (size_t i = family->members->len; !live->is_copy && i-- > 0;) {
        struct member *member = member_at(family->members, i);
        bool is_backup = member->rotation.number == ROTATION_BACKUP;
        if (member->is_copy || g_str_equal(member->bare, live->bare) ||
            member->kinship < KIN_LIKELY || (has_met_other && !is_backup))
            continue;
        if (!is_backup && inputs_are_identical(member->input, live->input))
            continue; /* their texts would be decoded to the end, and found equal */
        enum text_relation relation = text_compare(member->input, live->input);
        member->is_copy = (relation == TEXT_PREFIX || (relation == TEXT_EQUAL && is_backup)) &&
                          is_distinctive(member);
        has_met_other |= relation == TEXT_DIFFERENT && !is_backup;
    }
}

void remove_copies(struct family *family)
{
    order_by_name(family->members);
    mark_twins(family);
    mark_earlier_copies(family);
    for (size_t i = family->members->len; i-- > 0;) {
        if (member_at(family->members, i)->is_copy)
            g_ptr_array_remove_index(family->members, i);
    }
    if (family->live && family->live->is_copy)
        family->live = NULL;
}
