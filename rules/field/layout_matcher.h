/* What layout_start.c needs of a matcher beyond layout.h. */
#pragma once

#include "rules/field/layout.h"

/* Does one of the rule set's own layouts begin with this line? */
enum match_result layout_own_begins(struct layout_matcher *matcher, struct bytes line,
                                    struct bytes previous);
/* Does a built-in one, and say that it starts a record? stamp is what time_reader_locate gave for
 * the line, or NULL. */
bool layout_built_in_begins(struct layout_matcher *matcher, struct bytes line,
                            const struct stamp *stamp, struct bytes previous);
/* Is line the second of a header that previous begins? */
bool layout_spans(struct layout_matcher *matcher, struct bytes previous, struct bytes line);
/* Is this a time as syslog and the journal write it? */
bool stamp_suits_syslog(struct bytes line, const struct stamp *stamp);
