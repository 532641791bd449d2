/* Recognising what MyBatis logs, whatever the layout around it:
 *     PREFIX ==>  Preparing: SQL
 *     PREFIX ==> Parameters: VALUE(Type), null, ...
 *     PREFIX ==>  Executing: SQL
 */
#pragma once

#include "rules/field/field.h"

enum event_kind {
    EVENT_OTHER,
    EVENT_PREPARING,
    EVENT_PARAMETERS,
    EVENT_EXECUTING,
    EVENT_QUOTATION, /* one of those three within some other message */
};

#define EVENT_QUOTATION_FLAW "the line quotes what MyBatis logs, and is not known to come from it"

struct event {
    enum event_kind kind;
    struct bytes text;   /* all of it */
    struct bytes prefix; /* time, thread, mapper and so on */
    struct bytes body;   /* the SQL or the values */
    /* What a Preparing and its Parameters have in common: the words of the prefix, and how deeply
     * the query is nested. */
    const char *caller;
    /* The bare numbers of the prefix. A process id agrees between the two; elapsed time may not. */
    const char *numbers;
    const char *ids; /* those that also agree with a later use of the statement */
    bool names_thread;
};

/* Appends the events of a record's visible text. There are several if MyBatis printed its lines
 * without a prefix, so that they count as the continuation of one record. fields, which may be
 * NULL, spares reading the header again. */
void events_encode(struct bytes record, struct fields *fields, GString *out);
/* The next event, which points into *encoded. False at the end. */
bool event_take(struct bytes *encoded, struct event *event);
