#include "core/preview/log/inheritance.h"

#include "core/job/policy.h"

/* Typing a record-start pattern makes a new key at each character. */
enum { MAX_CACHED = 8 };

static void add_setting(GString *key, const char *value)
{
    if (value)
        g_string_append_printf(key, "%zu:%s", strlen(value), value);
    g_string_append_c(key, ';');
}

static void add_pattern(GString *key, const struct pattern *pattern)
{
    add_setting(key, pattern ? pattern_source(pattern) : NULL);
}

char *record_settings_key(const struct ruleset *rules)
{
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%d;%d;%d;", rules->multiline, rules->keeps_traces,
                    (int)rules->time.first_year);
    g_autofree char *layouts = layout_list_key(&rules->layouts);
    add_setting(key, layouts);
    add_pattern(key, rules->record_start);
    add_pattern(key, rules->time.match);
    add_setting(key, rules->time.format);
    add_setting(key, rules->time.zone ? g_time_zone_get_identifier(rules->time.zone) : NULL);
    /* A mask can hide a record's time. */
    for (size_t i = 0; i < rules->mask_count; i++)
        add_pattern(key, rules->masks[i]);
    return g_string_free(key, FALSE);
}

static void inheritance_clear(void *object)
{
    struct inheritance *inheritance = object;
    shared_unref(inheritance->earlier);
    handover_free(inheritance->handover);
}

static struct inheritance *look_up(const struct extent *extent, const char *key)
{
    struct part *part = extent->part;
    pthread_mutex_lock(&part->lock);
    struct inheritance *known = g_hash_table_lookup(part->inheritances, key);
    known = known && known->earlier == extent->earlier->part ? shared_ref(known) : NULL;
    pthread_mutex_unlock(&part->lock);
    return known;
}

static void remember(struct part *part, const char *key, struct inheritance *inheritance)
{
    pthread_mutex_lock(&part->lock);
    if (g_hash_table_size(part->inheritances) >= MAX_CACHED)
        g_hash_table_remove_all(part->inheritances);
    g_hash_table_insert(part->inheritances, g_strdup(key), shared_ref(inheritance));
    pthread_mutex_unlock(&part->lock);
}

struct inheritance *extent_inheritance(const struct extent *extent, const struct job *job)
{
    if (!extent->earlier || extent->awaits_earlier ||
        !(job_inherits_year(job, &extent->input) || ruleset_groups_lines(job->rules)))
        return NULL;
    g_autofree char *key = record_settings_key(job->rules);
    struct inheritance *inheritance = look_up(extent, key);
    if (inheritance)
        return inheritance;

    struct inheritance *before = extent_inheritance(extent->earlier, job);
    inheritance = shared_new(sizeof *inheritance, inheritance_clear);
    inheritance->earlier = shared_ref(extent->earlier->part);
    if (job_goes_on(job, NULL))
        inheritance->handover = handover_find(job, &extent->earlier->input,
                                              before ? before->handover : NULL, &extent->input);
    shared_unref(before);
    if (job_goes_on(job, NULL))
        remember(extent->part, key, inheritance);
    else
        g_clear_pointer(&inheritance, shared_unref);
    return inheritance;
}
