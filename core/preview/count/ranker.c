#include "core/preview/count/ranker.h"

#include "core/preview/task/arena.h"

struct ranking_request ranking_request_copy(const struct ranking_request *request)
{
    return (struct ranking_request){ filter_copy(request->filter), g_strdup(request->term) };
}

void ranking_request_clear(struct ranking_request *request)
{
    filter_clear(&request->filter);
    g_free((char *)request->term);
}

static void order_clear(void *object)
{
    struct ranking_order *order = object;
    subject_clear(&order->subject);
    ranking_request_clear(&order->request);
}

void *ranking_order(struct subject subject, const struct ranking_request *request, bool whole_only)
{
    struct ranking_order *order = request_new(sizeof *order, subject, order_clear);
    order->request = ranking_request_copy(request);
    order->whole_only = whole_only;
    return order;
}

static void ranking_clear(void *object)
{
    shared_unref(((struct ranking *)object)->memory);
}

struct ranking *ranking_new(size_t rows)
{
    struct ranking *ranking = shared_new(sizeof *ranking, ranking_clear);
    ranking->memory = arena_new();
    ranking->rows = arena_array(ranking->memory, rows, sizeof *ranking->rows);
    return ranking;
}
