#include "rules/log_level.h"

enum { SHORTEST_LEVEL = 3, LONGEST_LEVEL = 11 };

bool is_log_level(struct bytes word)
{
    static const char levels[][LONGEST_LEVEL + 1] = {
        "info",  "debug",    "warn",   "error", "warning", "trace",  "fatal",       "notice",
        "crit",  "critical", "severe", "fine",  "finer",   "finest", "verbose",     "alert",
        "emerg", "panic",    "err",    "inf",   "wrn",     "dbg",    "trc",         "ftl",
        "vrb",   "erro",     "debu",   "fata",  "dbug",    "trce",   "information",
    };
    if (word.len < SHORTEST_LEVEL || word.len > LONGEST_LEVEL)
        return false;
    char lower[sizeof *levels] = { 0 };
    for (size_t i = 0; i < word.len; i++)
        lower[i] = (char)(word.data[i] | 0x20);
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++)
        if (memcmp(levels[i], lower, sizeof lower) == 0)
            return true;
    return false;
}
