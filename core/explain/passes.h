/* The two readings of the log. Each fails as explain() does. */
#pragma once

#include "core/explain/record_sample.h"
#include "core/explain/shapes.h"

/* What the first one learns. */
struct survey {
    struct sides records;
    struct record_sample inside, outside;
    struct shape_table shapes;
};

/* Whatever it returns, survey_destroy must follow. Without wants_shapes, no record has one. */
bool survey_log(struct survey *survey, const struct explain_request *request, bool wants_shapes,
                GError **error);
void survey_destroy(struct survey *survey);

/* The second fills in the records, and if wanted the first_at, of each struct finding from its
 * `where`, with the code that -w uses, and counts all the records again. */
bool count_findings(GArray *findings, struct sides *records, bool wants_times,
                    const struct explain_request *request, GError **error);
