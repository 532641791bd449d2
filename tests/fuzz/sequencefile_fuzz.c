/* An input that begins as a SequenceFile, and is written out as one. */
#include "tests/fuzz/fuzz.h"

void fuzz(struct bytes data)
{
    static const struct ruleset *rules;
    if (!rules)
        rules = fuzz_rules("[rule all]\nto = all.seq\nformat = sequencefile\n");
    fuzz_split(rules, data);
}
