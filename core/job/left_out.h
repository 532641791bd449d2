/* What a listing passed over, and why. */
#pragma once

#include <glib.h>

enum left_out_reason {
    LEFT_OUT_UNDERSCORE, /* a name in a folder that begins with `_` */
    LEFT_OUT_OWN_OUTPUT, /* a file that logsplit wrote, or the folder of such files */
    LEFT_OUT_COPY,       /* all its text is in another input, as with app.log.1.gz in the making */
    LEFT_OUT_NOT_CHOSEN, /* by `include` or `exclude` */
    LEFT_OUT_NO_TEXT,    /* found in a folder or an archive, and plainly binary */
    LEFT_OUT_LINK,       /* a link, a device or a FIFO in an archive */
    LEFT_OUT_HIDDEN,     /* a name in an archive that begins with `.` */
    LEFT_OUT_REASON_COUNT,
};

struct left_out {
    char *path;
    enum left_out_reason reason;
};

/* An array of struct left_out * that owns its elements. */
GPtrArray *left_out_list_new(void);
/* Copies path. Does nothing if list is NULL, or ends with the same entry. */
void left_out_add(GPtrArray *list, const char *path, enum left_out_reason reason);

const char *left_out_reason_key(enum left_out_reason reason);  /* for the report */
const char *left_out_reason_text(enum left_out_reason reason); /* for the summary */
