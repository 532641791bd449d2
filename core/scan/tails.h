/* The verdict on a tail: lines that continue a record whose head has been given already. They get
 * the head's verdict, and are masked together with it. If no file has had the head only because no
 * rule matched it, the record is judged, and written, whole. One per thread. */
#pragma once

#include "core/input/records/head.h"
#include "core/scan/scanner.h"

struct tails;
/* Borrows all its arguments; masker may be NULL. */
struct tails *tails_new(const struct ruleset *rules, struct router *router, struct masker *masker);
void tails_free(struct tails *tails);

/* Sets all of routed but its place and its deliveries. tail is not masked yet, and time is the
 * head's. For the templates, routed->text is the head's text until tails_finish. */
void tails_judge(struct tails *tails, const struct record_head *head, struct bytes tail,
                 struct timestamp time, struct routed *routed);
/* After the deliveries have been made: leaves those that a tail adds something to. */
void tails_finish(struct tails *tails, struct routed *routed);

static inline bool is_outside(struct timestamp time, struct timestamp since, struct timestamp until)
{
    return time.known && ((since.known && timestamp_compare(time, since) < 0) ||
                          (until.known && timestamp_compare(time, until) >= 0));
}
