/* What comes before a timestamp tells whether a line begins with it, and whether a bare number is
 * a time at all. Each function is given the line up to the timestamp. */
#pragma once

#include "rules/base/bytes.h"

/* A timestamp that starts later than this does not begin its line. */
enum { MAX_LEAD_IN_LENGTH = 200 };

/* Nothing but brackets and other punctuation, and no indentation. */
bool lead_in_is_bare(struct bytes before);
/* What log formats put first: that, and <34>, a level, a weekday, [tags], or one name such as that
 * of a file or a container. */
bool lead_in_is_header(struct bytes before);
/* The client and user of an access log, and the bracket. */
bool lead_in_is_client(struct bytes before);
/* Does a header hold digits that may be a date of an unknown shape, so that a clock after it is no
 * time of day alone? */
bool lead_in_may_hold_date(struct bytes before);

/* How surely a key names the time of its record: `ts` more than `date`, and `expires` not at all.
 */
enum time_key { TIME_KEY_NONE, TIME_KEY_LIKELY, TIME_KEY_OWN };
enum time_key time_key_rank(struct bytes key);

static inline bool is_key_byte(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '.' || c == '@' || c == '-';
}

/* Ends with a key that names a time, as in `ts=` or `"timestamp": "`. */
bool lead_in_is_time_key(struct bytes before);

/* Is the line a JSON object or key=value pairs, whose time may be any of its fields? */
bool line_is_structured(struct bytes line);
