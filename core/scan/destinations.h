/* The paths that one scanner has rendered, each kept once. */
#pragma once

#include "core/scan/scanner.h"

struct destinations;
struct destinations *destinations_new(void);
void destinations_free(struct destinations *destinations);

/* The same path, template and rule give the same destination. to and rule may be NULL. */
struct destination *destinations_find(struct destinations *destinations, struct bytes path,
                                      const struct template *to, const struct rule *rule);
size_t destinations_path_count(const struct destinations *destinations);

/* Does the template's own text end its paths in .gz or the like? */
bool template_compresses(const struct template *to);
