/* The words by which logs say how serious a record is: the one table of them. */
#pragma once

#include "rules/base/bytes.h"

/* In rising order. LEVEL_UNKNOWN has no place in that order. */
enum log_level {
    LEVEL_UNKNOWN,
    LEVEL_TRACE,
    LEVEL_DEBUG,
    LEVEL_INFO,
    LEVEL_WARN,
    LEVEL_ERROR,
    LEVEL_FATAL,
};

/* Is this word, in any case, a level wherever it stands in a header, as INFO or warning is? */
bool is_log_level(struct bytes word);
/* Reads what is known to be a level, such as the value of `level=`. Besides those words it knows
 * ones that are levels only there (LOG, fail), letters (E), a syslog severity (0 to 7) and the
 * numbers of pino and Bunyan (10 to 60). */
enum log_level log_level_parse(struct bytes value);
/* "trace" to "fatal"; NULL for LEVEL_UNKNOWN. */
const char *log_level_name(enum log_level level);
/* value itself, unless it is the number of a level: then that level's name, as syslog or pino has
 * it. */
struct bytes log_level_spelling(struct bytes value);
/* Appends a pattern for the words of is_log_level. It has no groups, and ends at a word's end. */
void log_level_append_pattern(GString *source);
