/* MyBatis's log of statements and parameters, turned into SQL. */
#include "tests/fuzz/fuzz.h"

void fuzz(struct bytes data)
{
    static const struct ruleset *rules;
    if (!rules)
        rules = fuzz_rules("[input]\nmultiline = yes\n"
                           "[rule all]\nto = all.sql\nformat = mybatis\n");
    fuzz_split(rules, data);
}
