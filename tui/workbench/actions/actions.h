/* What the keys of the main screen do, file by file. bindings.c has the words for each. */
#pragma once

#include "tui/workbench/bench.h"

/* moving.c */
void move_lines(struct bench *bench, int lines);
void scroll_lines(struct bench *bench, int lines);
void scroll_half_pages(struct bench *bench, int halves);
void scroll_sideways(struct bench *bench, int direction);
void go_to_start(struct bench *bench);
void go_to_end(struct bench *bench);
void go_to(struct bench *bench, log_position position);
void ask_place(struct bench *bench);
void end_place_with(struct bench *bench, int unit);
void turn_wheel(struct bench *bench, int direction);
void click(struct bench *bench);

/* timeline.c */
void ask_time(struct bench *bench);
void step_through_time(struct bench *bench, int direction);
void go_to_bar(struct bench *bench, int column);

/* seeking.c */
void ask_search(struct bench *bench);
void search_again(struct bench *bench, int kind);
void step_to_hit(struct bench *bench, int kind);
/* What is being typed at the search prompt, or else the last search. */
struct search wanted_search(const struct bench *bench);
/* A quiet seek is started by typing. If it finds nothing, it shows no message and returns to where
 * the prompt opened. */
void seek_start(struct bench *bench, struct seek_request request, bool is_quiet);
void seek_cancel(struct bench *bench);
void seek_arrived(struct bench *bench);

/* looking.c */
void cycle_view(struct bench *bench);
void back_out(struct bench *bench);
void view_same_id(struct bench *bench);
void view_id(struct bench *bench, const char *id);
/* Finishes view_same_id once the record has been explained. */
void id_arrived(struct bench *bench);
void toggle_wrapping(struct bench *bench);
void toggle_folding(struct bench *bench);
void toggle_following(struct bench *bench);
void repaint(struct bench *bench);
void suspend(struct bench *bench);

/* entry.c: typing a value of the rule file, with the log showing what it would do */
struct entry_request {
    struct document *base; /* entry_begin takes it over */
    size_t rule, nth;
    enum rule_key key;
    const char *text; /* to start from; NULL: the present value */
    bool is_proposal, is_new_rule;
    const char *destination;
};
void entry_begin(struct bench *bench, struct entry_request request);
void toggle_only_hits(struct bench *bench);
void toggle_case(struct bench *bench);
bool entry_ignores_case(const struct entry *entry);

/* entry_feedback.c */
void describe_entry(const struct bench *bench, GPtrArray *rows);

/* adding.c */
void add_rule(struct bench *bench);
void add_rule_like_line(struct bench *bench);
/* Asks for a new rule's condition and file, starting from these. Either text may be NULL. */
void add_rule_from(struct bench *bench, enum rule_key key, const char *condition,
                   const char *destination);
/* Where a new rule goes: last, but above any that takes every record. */
size_t place_for_new_rule(const struct bench *bench);
void ask_unmatched(struct bench *bench);
void pin_line(struct bench *bench, int is_taken);

/* rule_list.c */
void toggle_focus(struct bench *bench);
void select_rule(struct bench *bench, int steps);
void open_selected_rule(struct bench *bench);
void toggle_selected_rule(struct bench *bench);
void delete_selected_rule(struct bench *bench);
void move_selected_rule(struct bench *bench, int direction);
void undo_change(struct bench *bench);
void redo_change(struct bench *bench);

/* grouping.c */
void ask_record_start(struct bench *bench);
void toggle_multiline(struct bench *bench);
void toggle_unwrapping(struct bench *bench);
/* Turns multiline on for a new rule set once the log is known to hold stack traces. */
void choose_multiline(struct bench *bench);
/* The same, for a save or a run that was typed before the log's first lines had been looked at. */
void choose_multiline_now(struct bench *bench);

/* saving.c */
void save_rules(struct bench *bench);
void save_rules_as(struct bench *bench);
void quit(struct bench *bench);
/* The --batch command for the stored rule set, as shell_command gives it. The caller frees it. */
char *batch_command(const struct bench *bench, int width);

/* running.c */
void start_run(struct bench *bench);
void toggle_live_run(struct bench *bench);
/* False if there is no split to cancel. */
bool cancel_run(struct bench *bench);
void watch_run(struct bench *bench);
void stop_run_and_wait(struct bench *bench);
