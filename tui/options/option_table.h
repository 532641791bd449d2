/* The one table of options. The parser, --help and the shell completions all read it. */
#pragma once

#include "rules/file/keys.h"

/* In the order of --help. */
enum option_id {
    OPTION_BATCH,
    OPTION_CHECK,
    OPTION_SUGGEST,
    OPTION_FIELDS,
    OPTION_EXPLAIN,
    OPTION_TOP,
    OPTION_LIST_RULES,

    OPTION_RULES,
    OPTION_MATCH,
    OPTION_TO,
    OPTION_WHERE,
    OPTION_COLUMNS,
    OPTION_IGNORE_CASE,
    OPTION_MAX_SIZE,
    OPTION_ONLY,
    OPTION_UNMATCHED,
    OPTION_MAX_UNMATCHED,

    OPTION_MULTILINE,
    OPTION_RECORD_START,
    OPTION_ENCODING,
    OPTION_INCLUDE,
    OPTION_EXCLUDE,
    OPTION_SINCE,
    OPTION_UNTIL,
    OPTION_MERGE,
    OPTION_FOLLOW,
    OPTION_STATE,

    OPTION_OUTPUT,
    OPTION_FORMAT,
    OPTION_FORCE,
    OPTION_APPEND,
    OPTION_DRY_RUN,
    OPTION_SYNC,
    OPTION_REPORT,
    OPTION_QUIET,

    OPTION_THREADS,
    OPTION_MEMORY,
    OPTION_MAX_RECORD,
    OPTION_MAX_FILES,
    OPTION_BLOCK_SIZE,
    OPTION_NO_PREFILTER,

    OPTION_STEP,
    OPTION_WORK,
    OPTION_SPLIT_SIZE,
    OPTION_SHARES,

    OPTION_COMPLETION,
    OPTION_HELP,
    OPTION_VERSION,

    OPTION_COUNT,
};

enum argument_kind {
    ARGUMENT_NONE,
    ARGUMENT_TEXT,
    ARGUMENT_PATTERN, /* text that may be empty */
    ARGUMENT_NUMBER,
    ARGUMENT_SIZE,
    ARGUMENT_FILE,
    ARGUMENT_FOLDER,
    ARGUMENT_RULES,
};

/* What the program was asked to do, as bits. */
enum mode {
    MODE_WORKBENCH = 1 << 0,
    MODE_BATCH = 1 << 1,
    MODE_STEP = 1 << 2,
    MODE_CHECK = 1 << 3,
    MODE_SUGGEST = 1 << 4,
    MODE_LIST_RULES = 1 << 5,
    MODE_FIELDS = 1 << 6,
    MODE_EXPLAIN = 1 << 7,
    /* These print something about a log, and need no rules. */
    MODE_QUESTIONS = MODE_SUGGEST | MODE_FIELDS | MODE_EXPLAIN,
};

struct option_info {
    const char *name;
    char letter;
    uint8_t modes; /* those in which it means something */
    bool repeats;
    bool is_common; /* the help lists it first */
    enum argument_kind kind;
    const char *argument; /* its name in the help */
    uint64_t least, most; /* of a number or a size */
    const char *words;    /* for a shell to offer, separated by spaces */
    const char *help;     /* at most 52 columns */
    const char *heading;  /* of the group that it opens in the help */
};

extern const struct option_info option_table[OPTION_COUNT];
