/* The tasks that build a struct ranking. */
#pragma once

#include "core/preview/ranking.h"
#include "core/preview/reader.h"

struct ranking_order {
    struct subject subject;
    struct ranking_request request;
    bool whole_only; /* a ranking that is shown already is not replaced by a partial one */
};

/* Copies request. */
void *ranking_order(struct subject subject, const struct ranking_request *request, bool whole_only);
struct ranking_request ranking_request_copy(const struct ranking_request *request);
void ranking_request_clear(struct ranking_request *request);
/* Zeroed, with room for that many rows. Shared (shared.h). */
struct ranking *ranking_new(size_t rows);

/* values.c and differences.c */
task_work values_work, differences_work;
