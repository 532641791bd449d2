/* The one table of keys. Dispatch, the key bar, the help and the test of the manual all read it. */
#pragma once

#include "tui/terminal/event.h"

struct workbench;

/* Where a key works. Several hold at once, and the lowest bit that binds a key wins. */
enum context {
    IN_PLACE_PROMPT = 1 << 0,
    IN_PATH_PROMPT = 1 << 1,
    IN_EXPORT_PROMPT = 1 << 2,
    IN_NEW_RULE_PROMPT = 1 << 3,
    IN_RULE_PROMPT = 1 << 4,
    IN_CONDITION_PROMPT = 1 << 5,
    IN_PATTERN_PROMPT = 1 << 6,
    IN_PROMPT = 1 << 7,
    IN_FORM = 1 << 8,
    IN_DETAIL = 1 << 9,
    IN_SUGGESTIONS = 1 << 10,
    IN_LIBRARY = 1 << 11,
    IN_FILES = 1 << 12,
    IN_SOURCES = 1 << 13,
    IN_RANKING = 1 << 14,
    IN_TABLE = 1 << 15,
    IN_FIELDS = 1 << 16,
    IN_MARKS = 1 << 17,
    IN_NOTICE = 1 << 18,
    IN_PANEL = 1 << 19,
    IN_RULES = 1 << 20,
    IN_MAIN = 1 << 21,
    ANYWHERE = 1 << 22,
};

enum { MAX_KEYS = 4, ANY_DIGIT = '0', ONLY_IN_HELP = -1 };

struct binding {
    uint32_t keys[MAX_KEYS]; /* the first is the one to advertise */
    const char *help;
    void (*act)(struct workbench *workbench);
    void (*act_with)(struct workbench *workbench, int argument);
    int argument;
    const char *label; /* for the key bar, or NULL */
    const char *pair;  /* shown in the bar in place of the key, to cover its opposite too */
    int rank;          /* a bar that is too narrow drops the lowest ranks first */
    bool (*is_useful)(const struct workbench *workbench); /* for the bar; NULL: always */
};

/* For the tables. */
#define DO(function) .act = (function)
#define WITH(function, value) .act_with = (function), .argument = (value)
#define BAR(text, importance) .label = (text), .rank = (importance)
#define BRIEF(text) BAR(text, ONLY_IN_HELP) /* for the first screen of the help */
#define PAIR(keys) .pair = (keys)
#define IF(predicate) .is_useful = (predicate)

struct key_group {
    const char *title;
    enum context context;
    const struct binding *bindings; /* ended by one without keys */
};

/* In the order of the help; ended by a NULL title. */
extern const struct key_group key_groups[];

/* The contexts that hold now, as bits. */
unsigned contexts_of(const struct workbench *workbench);
/* NULL if the key does nothing there. */
const struct binding *binding_for(unsigned contexts, uint32_t key);

struct key_name {
    char text[24];
};
struct key_name key_name(uint32_t key);
/* All of a binding's keys, parted by spaces. The caller frees it. */
char *binding_key_names(const struct binding *binding);
