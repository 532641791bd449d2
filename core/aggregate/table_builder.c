#include "core/aggregate/table_builder.h"

#include "core/aggregate/reduction.h"

struct table_builder {
    /* A reduction works for the rules of a job, so it gets a job with one rule. */
    struct job job;
    struct ruleset rules;
    struct rule rule;

    struct reduction *reduction;
    struct reduce_table *table;
    const struct reduce_group *group;
    GString *scratch, *cells;
    bool (*take)(void *context, struct bytes row, GError **error);
    void *context;
};

struct table_builder *table_builder_new(const struct job *job, const struct columns *columns,
                                        unsigned top, size_t memory)
{
    struct table_builder *builder = g_new(struct table_builder, 1);
    *builder = (struct table_builder){
        .job = *job,
        .rules = { .rules = &builder->rule, .rule_count = 1 },
        .rule = { .enabled = true,
                  .only_looks = true,
                  .columns = (struct columns *)columns,
                  .reducer = NO_REDUCER,
                  .top = top },
        .scratch = g_string_new(NULL),
        .cells = g_string_new(NULL),
    };
    builder->job.rules = &builder->rules;
    builder->job.limits.threads = 1;
    builder->reduction = reduction_new(&builder->job, memory, NULL);
    builder->table = reduction_table(builder->reduction);
    builder->group = reduction_group(builder->reduction, &builder->rule, "");
    return builder;
}

void table_builder_free(struct table_builder *builder)
{
    if (!builder)
        return;
    reduction_free(builder->reduction);
    g_string_free(builder->scratch, TRUE);
    g_string_free(builder->cells, TRUE);
    g_free(builder);
}

bool table_builder_add(struct table_builder *builder, struct fields *fields, GError **error)
{
    struct bytes cells =
        columns_read(builder->rule.columns, fields, builder->scratch, builder->cells);
    return reduce_table_add(builder->table, builder->group, (struct bytes){ 0 }, cells, 0, error);
}

static bool take_row(void *context, const struct reduced *result, GError **error)
{
    const struct table_builder *builder = context;
    return result->is_header || builder->take(builder->context, result->value, error);
}

bool table_builder_finish(struct table_builder *builder,
                          bool (*take)(void *context, struct bytes row, GError **error),
                          void *context, GError **error)
{
    builder->take = take;
    builder->context = context;
    return reduction_finish(builder->reduction, take_row, builder, error);
}
