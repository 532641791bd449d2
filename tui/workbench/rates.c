#include "tui/workbench/rates.h"

void rates_clear(struct rates *rates)
{
    ruleset_unref(rates->rules);
    g_free(rates->totals);
    g_free(rates->per_second);
    *rates = (struct rates){ 0 };
}

void rates_sample(struct rates *rates, const struct counts *counts, int64_t now)
{
    size_t rule_count = counts->rules->rule_count;
    bool is_first = rates->rules != counts->rules;
    if (!counts->complete || (!is_first && now - rates->sampled < G_USEC_PER_SEC))
        return;
    if (is_first) {
        rates_clear(rates);
        rates->rules = ruleset_ref(counts->rules);
        rates->totals = g_new0(uint64_t, rule_count + 1);
        rates->per_second = g_new0(double, rule_count + 1);
    }
    double seconds = (double)(now - rates->sampled) / G_USEC_PER_SEC;
    for (size_t slot = 0; slot <= rule_count; slot++) {
        uint64_t total =
            slot < rule_count ? counts->by_rule[slot].taken : counts->outcomes[OUTCOME_UNMATCHED];
        bool grew = !is_first && total > rates->totals[slot];
        rates->per_second[slot] = grew ? (double)(total - rates->totals[slot]) / seconds : 0;
        rates->totals[slot] = total;
    }
    rates->sampled = now;
}

double rates_get(const struct rates *rates, const struct ruleset *rules, size_t slot)
{
    return rates->rules == rules ? rates->per_second[slot] : 0;
}
