#include "core/scan/tails.h"

#include "rules/text/visible.h"

struct tails {
    const struct ruleset *rules;
    struct router *router;
    struct masker *masker;
    GString *whole, *masked_whole, *masked_head, *visible_head, *visible_tail;
    GArray *deliveries;
};

struct tails *tails_new(const struct ruleset *rules, struct router *router, struct masker *masker)
{
    struct tails *tails = g_new(struct tails, 1);
    *tails = (struct tails){ .rules = rules,
                             .router = router,
                             .masker = masker,
                             .whole = g_string_new(NULL),
                             .masked_whole = g_string_new(NULL),
                             .masked_head = g_string_new(NULL),
                             .visible_head = g_string_new(NULL),
                             .visible_tail = g_string_new(NULL),
                             .deliveries = g_array_new(FALSE, FALSE, sizeof(struct delivery)) };
    return tails;
}

void tails_free(struct tails *tails)
{
    g_string_free(tails->whole, TRUE);
    g_string_free(tails->masked_whole, TRUE);
    g_string_free(tails->masked_head, TRUE);
    g_string_free(tails->visible_head, TRUE);
    g_string_free(tails->visible_tail, TRUE);
    g_array_unref(tails->deliveries);
    g_free(tails);
}

/* The record's first `length` bytes, masked, in out. Empty if a mask gave up. */
static struct bytes mask_start(struct tails *tails, size_t length, GString *out)
{
    struct bytes masked =
        masked_or_same(tails->masker, bytes_slice(bytes_in(tails->whole), 0, length));
    buffer_clear(out);
    if (masked.data)
        bytes_append(out, masked);
    return bytes_in(out);
}

/* What the tail adds to the masked head. A secret that spans the two begins in the head. */
static struct bytes added_text(struct bytes head, struct bytes whole)
{
    size_t same = 0;
    while (same < MIN(head.len, whole.len) && head.data[same] == whole.data[same])
        same++;
    return same < whole.len ? bytes_slice(whole, same, whole.len) : bytes_of(HIDDEN_LINE);
}

static void route(struct tails *tails, struct bytes masked, struct routed *routed)
{
    routed->text = visible_text(masked, tails->visible_head);
    router_route(tails->router, routed->text, NULL, &routed->verdict);
}

void tails_judge(struct tails *tails, const struct record_head *head, struct bytes tail,
                 struct timestamp time, struct routed *routed)
{
    buffer_clear(tails->whole);
    bytes_append(tails->whole, bytes_in(head->text));
    bytes_append(tails->whole, tail);
    struct bytes whole = mask_start(tails, tails->whole->len, tails->masked_whole);
    struct bytes given = mask_start(tails, head->text->len, tails->masked_head);
    routed->is_tail = true;
    routed->head_input = head->input;
    if (!whole.len || !given.len) {
        routed->raw = routed->text = bytes_of("");
        routed->verdict = (struct verdict){ .outcome = OUTCOME_UNDECIDED };
        return;
    }
    routed->raw = added_text(given, whole);
    if (is_outside(time, head->since, head->until)) {
        routed->verdict = (struct verdict){ .outcome = OUTCOME_FILTERED };
        return;
    }
    for (size_t i = 0; i < head->piece_count; i++) {
        route(tails, mask_start(tails, head->ends[i], tails->masked_head), routed);
        if (routed->verdict.outcome != OUTCOME_UNMATCHED || tails->rules->unmatched)
            return;
    }
    route(tails, whole, routed);
    if (routed->verdict.outcome != OUTCOME_UNMATCHED) {
        routed->raw = whole;
        routed->is_tail = false;
    }
}

/* A table or a reducer has had the record, and a `value` takes from it only what it names. */
static bool takes_tail(const struct delivery *delivery, struct bytes head)
{
    const struct rule *rule = delivery->destination->rule;
    struct bytes value = delivery->value;
    if (rule && (rule->columns || rule->reducer != NO_REDUCER))
        return false;
    return !value.data || memmem(value.data, value.len, head.data, head.len);
}

void tails_finish(struct tails *tails, struct routed *routed)
{
    g_array_set_size(tails->deliveries, 0);
    for (size_t i = 0; i < routed->delivery_count; i++) {
        struct delivery delivery = routed->deliveries[i];
        if (!takes_tail(&delivery, routed->text))
            continue;
        delivery.value = (struct bytes){ 0 };
        /* In a text file the key stands before a record's first line only. */
        if (delivery.key.data && !delivery.destination->rule->format)
            delivery.key = (struct bytes){ 0 };
        g_array_append_val(tails->deliveries, delivery);
    }
    routed->deliveries = (const struct delivery *)tails->deliveries->data;
    routed->delivery_count = tails->deliveries->len;
    routed->text = visible_text(routed->raw, tails->visible_tail);
}
