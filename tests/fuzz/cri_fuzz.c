/* A container's log, whose partial lines and multi-line records are joined. */
#include "tests/fuzz/fuzz.h"

void fuzz(struct bytes data)
{
    static const struct ruleset *rules;
    if (!rules)
        rules = fuzz_rules("[input]\nunwrap = cri\nmultiline = yes\n"
                           "[rule all]\nto = {time:%Y}.log\n");
    fuzz_split(rules, data);
}
