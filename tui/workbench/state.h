/* The state of the workbench. Keys and news change it (actions/, sheets/), and draw/ turns it into
 * a frame. None of them touches the terminal, so tests drive all three without one. */
#pragma once

#include "tui/terminal/event.h"
#include "tui/workbench/conditions.h"
#include "tui/workbench/file_colours.h"
#include "tui/workbench/margin.h"
#include "tui/workbench/marks.h"
#include "tui/workbench/narrowing.h"
#include "tui/workbench/panel.h"
#include "tui/workbench/prompt.h"
#include "tui/workbench/rates.h"
#include "tui/workbench/rulebook.h"
#include "tui/workbench/runner.h"
#include "tui/workbench/viewport.h"
#include "tui/workbench/workbench.h"

/* What the user asked to see. */
struct view {
    enum filter_kind kind; /* FILTER_RULE and FILTER_FILE refer to the selected rule */
    char *text;            /* the file or the id */
};

/* Rules that are shown in place of the rulebook's while they are typed or picked. */
struct draft {
    const struct ruleset *rules; /* NULL: none */
    size_t rule;                 /* the rule being edited, or NO_RULE */
    bool shows_only_hits;
};

/* A value of the rule file that is being typed. */
struct entry {
    struct document *base; /* NULL: none */
    size_t rule, nth;
    enum rule_key key;
    bool is_new_rule;
    void (*then)(struct workbench *workbench); /* as in struct entry_request */
    char *destination;                         /* to propose for a new rule, or NULL */
    /* The first record on the screen when typing began; the search for a hit starts there. */
    log_position top;
};

struct seek {
    struct seek_request request; /* its strings are owned */
    bool is_pending, has_wrapped;
    bool is_quiet; /* started by typing, so a failure shows no message */
    bool found_none;
    unsigned repeats; /* further presses of the key while it was pending */
};

struct finder {
    char *pattern; /* NULL: no search */
    unsigned flags;
};

struct run {
    struct runner *runner; /* NULL unless one is going on */
    enum existing_files existing;
    bool waits_for_pipe, then_quits, was_live;
    bool is_export;      /* the runner writes the view, and not the rules' files */
    bool left_pipe_open; /* the split began before a pipe had ended */
    char *state_file;    /* of the live runs on these inputs and this output folder */
    /* The outcome of the last run. It is shown once no prompt, question or panel is open. */
    bool is_unannounced;
    struct report *report;
    GError *error;
    double seconds;
    int held_output; /* a temporary file with what `to = -` wrote, printed on quitting; or -1 */
};

static inline bool is_splitting(const struct run *run)
{
    return run->runner && !runner_is_live(run->runner);
}

static inline bool is_writing_live(const struct run *run)
{
    return run->runner && runner_is_live(run->runner);
}

/* A save or a run that waits, without holding up the screen, to learn about stack traces. */
struct put_off {
    void (*act)(struct workbench *workbench);  /* NULL: none */
    void (*next)(struct workbench *workbench); /* a run after a save, or the reverse */
    int64_t deadline;                          /* microseconds */
    bool then_quits;
};

/* The rule file, as other programs see it. */
struct external {
    char *text;      /* from the editor, with a mistake still in it; or NULL */
    int64_t checked; /* when the file was last compared, in microseconds */
    bool has_changed;
};

/* How much an open pipe had brought, and when to look again; due is 0 while none is watched. */
struct pipe_watch {
    int64_t due;
    uint64_t size;
};

struct message {
    char *text; /* NULL: none. It lasts until the next key. */
    enum colour colour;
};

struct workbench {
    const struct workbench_options *options;
    struct job job; /* without rules */
    struct rulebook book;
    struct preview *preview;
    int width, height;

    struct viewport viewport;
    struct view view;
    struct narrowing narrowing;
    struct export_settings export;
    struct finder finder;
    struct seek seek;
    size_t selected; /* a rule, or the number of rules for the unmatched */
    bool rules_have_focus;
    bool follows;
    log_position detail_position; /* the record of the detail panel */
    bool awaits_id;               /* `i` waits for the record's ids */
    struct rates rates;
    struct pipe_watch pipe_watch;
    struct seen_fields *seen_fields;
    struct marks marks;
    GPtrArray *columns;       /* of the margin */
    GHashTable *file_colours; /* enum colour, by path */

    struct draft draft;
    struct entry entry;
    struct run run;
    struct put_off put_off;
    struct external external;
    char *output_folder;       /* of the job, once it has been changed; else NULL */
    bool may_choose_multiline; /* the set began without rules, and nobody has set multiline */
    bool has_seen_traces;      /* among the rows */
    bool quits_after_save;
    char *save_name; /* of the save under way; NULL for the set's own */

    struct panel panel;
    struct prompt prompt;
    const struct question *question;
    char *question_text;
    struct message message;
    struct event event; /* the one being handled */

    /* For the loop that owns the terminal. */
    bool wants_quit, wants_suspend, wants_repaint, wants_editor;
};

/* Borrows options. Takes over book, also on failure, when it returns NULL. */
struct workbench *workbench_new(const struct workbench_options *options, struct rulebook *book,
                                GError **error);
/* Stops a run that is going on, and waits for it. */
void workbench_free(struct workbench *workbench);

void workbench_press(struct workbench *workbench, struct event event);
/* Collects the background tasks' results, and finishes the work that keys have deferred. Call it
 * before drawing. */
void workbench_settle(struct workbench *workbench);
/* Returns the milliseconds until the next timed redraw, or -1 if none is needed. */
int workbench_next_tick(const struct workbench *workbench);

void workbench_say(struct workbench *workbench, enum colour colour, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Makes document, which it takes over, the rule set. If it holds a mistake, says so instead. */
bool workbench_change(struct workbench *workbench, struct document *document, const char *what);
/* Hands the rulebook's rules to the preview and to a live run. */
void workbench_adopt_rules(struct workbench *workbench);
/* Takes over rules; NULL shows the rulebook's for now. */
void workbench_set_draft(struct workbench *workbench, const struct ruleset *rules, size_t rule);
void workbench_end_draft(struct workbench *workbench);
void workbench_set_view(struct workbench *workbench, enum filter_kind kind, const char *text);
/* Tells the viewport what to show, after a change of view, selection, draft or search. */
void workbench_update_view(struct workbench *workbench);

/* The job with the rulebook's rules, which it borrows. */
struct job workbench_job(const struct workbench *workbench);
/* NULL if the unmatched are selected. */
const struct rule *workbench_selected_rule(const struct workbench *workbench);
/* The draft's counts if there is a draft, and else the rulebook's. */
const struct counts *workbench_counts(const struct workbench *workbench);
