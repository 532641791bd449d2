#include "rules/route/prefilter/literal_search.h"

#if HAVE_LIBHS

#include <hs.h>

struct literal_search *literal_search_new(const struct literal *literals, size_t count)
{
    if (!count || hs_valid_platform() != HS_SUCCESS)
        return NULL;
    const char **texts = g_new(const char *, count);
    size_t *lengths = g_new(size_t, count);
    unsigned *flags = g_new(unsigned, count);
    unsigned *ids = g_new(unsigned, count);
    for (size_t i = 0; i < count; i++) {
        texts[i] = literals[i].text;
        lengths[i] = strlen(literals[i].text);
        flags[i] = literals[i].caseless ? HS_FLAG_CASELESS : 0;
        ids[i] = literals[i].id;
    }
    hs_database_t *database = NULL;
    hs_compile_error_t *refusal = NULL;
    if (hs_compile_lit_multi(texts, flags, ids, lengths, count, HS_MODE_BLOCK, NULL, &database,
                             &refusal) != HS_SUCCESS)
        hs_free_compile_error(refusal);
    g_free(texts);
    g_free(lengths);
    g_free(flags);
    g_free(ids);
    return (struct literal_search *)database;
}

void literal_search_free(struct literal_search *search)
{
    hs_free_database((hs_database_t *)search);
}

bool literal_search_run(const struct literal_search *search, void **scratch, struct bytes text,
                        literal_found *found, void *context)
{
    const hs_database_t *database = (const hs_database_t *)search;
    return (*scratch || hs_alloc_scratch(database, (hs_scratch_t **)scratch) == HS_SUCCESS) &&
           hs_scan(database, text.data, text.len, 0, *scratch, found, context) == HS_SUCCESS;
}

void literal_search_free_scratch(void *scratch)
{
    if (scratch)
        hs_free_scratch(scratch);
}

const char *literal_search_version(void)
{
    return hs_valid_platform() == HS_SUCCESS ? hs_version() : "not active on this processor";
}

#else

struct literal_search *literal_search_new(const struct literal *literals G_GNUC_UNUSED,
                                          size_t count G_GNUC_UNUSED)
{
    return NULL;
}

void literal_search_free(struct literal_search *search G_GNUC_UNUSED)
{
}

bool literal_search_run(const struct literal_search *search G_GNUC_UNUSED,
                        void **scratch G_GNUC_UNUSED, struct bytes text G_GNUC_UNUSED,
                        literal_found *found G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    return false;
}

void literal_search_free_scratch(void *scratch G_GNUC_UNUSED)
{
}

const char *literal_search_version(void)
{
    return "not active: left out of this build";
}

#endif
