/* How nearly every line of an access log begins:
 *
 *     [HOST ]CLIENT - USER [07/Mar/2024:09:15:00 +0000]
 *
 * Such a line's time is the one in brackets, which spares it the search for one. */
#pragma once

#include "rules/time/stamp.h"

enum { ACCESS_TIME_LENGTH = 26 };

/* Offsets in the line. A client at 0 has no host before it. */
struct access_start {
    size_t client, user, time;
};

/* False for any other beginning, and for a rare one that is left to the general readers. */
bool access_start_find(struct bytes line, struct access_start *start);
/* Reads the time that start points to. False if there is no such time, or its offset is odd. */
bool access_stamp_read(struct bytes line, size_t time, struct stamp *stamp);

/* The last time that was valid, as the next line's often is the same. It starts zeroed. */
struct access_memo {
    char time[ACCESS_TIME_LENGTH + 1];
};

/* Both of the above, for a caller that needs no stamp. */
static inline bool access_start_is_timed(struct bytes line, struct access_start *start,
                                         struct access_memo *memo)
{
    if (!access_start_find(line, start))
        return false;
    if (memcmp(line.data + start->time, memo->time, sizeof memo->time) == 0)
        return true;
    struct stamp stamp;
    if (!access_stamp_read(line, start->time, &stamp))
        return false;
    memcpy(memo->time, line.data + start->time, sizeof memo->time);
    return true;
}
