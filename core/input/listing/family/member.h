/* The inside of family.h, which its steps share. */
#pragma once

#include "core/input/listing/rotation.h"
#include "core/input/listing/text_sample.h"

struct member {
    struct input *input;
    size_t position; /* in the listing */
    char *folder;    /* ends in `/`, or is empty */
    char *bare;      /* its name without the endings of compression */
    struct rotation rotation;
    struct member *base; /* whose name its own is made from; NULL if there is none */
    enum kinship kinship;
    bool has_archives, is_copy;
    size_t rank; /* in its family, by name */
    bool is_sampled;
    struct text_sample sample;
    struct family *family;
};

struct family {
    GPtrArray *members;
    const struct member *live; /* may be NULL */
    bool is_proven;            /* times bear its order out */
    bool is_gathered;          /* it is read in one piece, where its anchor was listed */
    const struct member *anchor;
};

static inline struct member *member_at(const GPtrArray *members, size_t index)
{
    return members->pdata[index];
}

static inline bool is_packed(const struct member *member)
{
    return !g_str_equal(member->bare, member->input->names.file);
}

/* Reads the file once, or once more for its last time. */
static inline const struct text_sample *sample_of(struct member *member, bool with_last)
{
    if (!member->is_sampled ||
        (with_last && member->sample.first.known && !member->sample.last.known))
        member->sample = text_sample_of(member->input, with_last);
    member->is_sampled = true;
    return &member->sample;
}

/* grouping.c. Gives every member a family, by names alone. Returns a table that owns the families
 * as its values. */
GHashTable *group_by_name(GPtrArray *members);
/* The member at the end of its chain of bases, whose name gives the stem. */
struct member *root_of(struct member *member);

/* order.c */
void order_by_name(GPtrArray *members);
void order_family(struct family *family);
/* After order_family: takes out the members that their times show to be other logs. */
void remove_strangers(struct family *family);

/* copies.c. Takes out the members whose text is all in another, and sets their is_copy. */
void remove_copies(struct family *family);
