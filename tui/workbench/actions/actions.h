/* What the keys of the main screen do, file by file. bindings.c has the words for each. */
#pragma once

#include "tui/workbench/state.h"

/* moving.c */
void move_lines(struct workbench *workbench, int lines);
void scroll_lines(struct workbench *workbench, int lines);
void scroll_half_pages(struct workbench *workbench, int halves);
void scroll_sideways(struct workbench *workbench, int direction);
void go_to_start(struct workbench *workbench);
void go_to_end(struct workbench *workbench);
void go_to(struct workbench *workbench, log_position position);
void ask_place(struct workbench *workbench);
void end_place_with(struct workbench *workbench, int unit);
void turn_wheel(struct workbench *workbench, int direction);
void click(struct workbench *workbench);

/* timeline.c */
void ask_time(struct workbench *workbench);
void step_through_time(struct workbench *workbench, int direction);
void step_to_spike(struct workbench *workbench, int direction);
bool has_spike(const struct workbench *workbench);
/* The bounds of the spike that the cursor is in. False if it is in none. */
bool spike_at_cursor(const struct workbench *workbench, struct timestamp *since,
                     struct timestamp *until);
void press_on_bars(struct workbench *workbench);
void release_button(struct workbench *workbench);

/* seeking.c */
void ask_search(struct workbench *workbench);
void search_again(struct workbench *workbench, int kind);
void step_to_hit(struct workbench *workbench, int kind);
/* What is being typed at the search prompt, or else the last search. */
struct search wanted_search(const struct workbench *workbench);
/* A quiet seek is started by typing. If it finds nothing, it shows no message and returns to where
 * the prompt opened. */
void seek_start(struct workbench *workbench, struct seek_request request, bool is_quiet);
void seek_cancel(struct workbench *workbench);
void seek_arrived(struct workbench *workbench);

/* looking.c */
void cycle_view(struct workbench *workbench);
void back_out(struct workbench *workbench);
void view_same_id(struct workbench *workbench);
void view_id(struct workbench *workbench, const char *id);
/* Finishes view_same_id once the record has been explained. */
void id_arrived(struct workbench *workbench);
void toggle_wrapping(struct workbench *workbench);
void toggle_folding(struct workbench *workbench);
void toggle_readable(struct workbench *workbench);
bool lines_are_readable(const struct workbench *workbench);
/* Starts to follow a pipe such as that of tail -f, unless a key has been pressed. */
void follow_slow_pipe(struct workbench *workbench);
void toggle_following(struct workbench *workbench);
void repaint(struct workbench *workbench);
void suspend(struct workbench *workbench);

/* entry.c: typing a value of the rule file, with the log showing what it would do */
struct entry_request {
    struct document *base; /* entry_begin takes it over */
    size_t rule, nth;
    enum rule_key key;
    const char *text; /* to start from; NULL: the present value */
    bool is_proposal, is_new_rule;
    const char *destination;
    void (*then)(struct workbench *workbench); /* after a new rule has been added; may be NULL */
};
void entry_begin(struct workbench *workbench, struct entry_request request);
void toggle_only_hits(struct workbench *workbench);
void toggle_case(struct workbench *workbench);
/* Puts a new rule above the one that takes its records or, if none does, back in the last place. */
void raise_new_rule(struct workbench *workbench);
bool new_rule_is_shadowed(const struct workbench *workbench);
/* Completes the name of a file in use, or else goes on to the next such file. */
void next_destination(struct workbench *workbench);
bool entry_ignores_case(const struct entry *entry);

/* entry_feedback.c */
void describe_entry(const struct workbench *workbench, GPtrArray *rows);

/* adding.c */
void add_rule(struct workbench *workbench);
void add_rule_like_line(struct workbench *workbench);
void add_kind_to_rule(struct workbench *workbench);
/* A copy of the rules; NULL, with a message, if that rule can take no further kind. */
struct document *copy_to_add_kind(struct workbench *workbench, size_t rule);
/* Asks for a new rule's condition and file, starting from these. Either text may be NULL. */
void add_rule_from(struct workbench *workbench, enum rule_key key, const char *test,
                   const char *destination);
/* Where a new rule goes: last, but above any that takes every record. */
size_t place_for_new_rule(const struct workbench *workbench);
void ask_unmatched(struct workbench *workbench);
void pin_line(struct workbench *workbench, int is_taken);

/* rule_list.c */
void toggle_focus(struct workbench *workbench);
void select_rule(struct workbench *workbench, int steps);
void open_selected_rule(struct workbench *workbench);
void toggle_selected_rule(struct workbench *workbench);
void delete_selected_rule(struct workbench *workbench);
void move_selected_rule(struct workbench *workbench, int direction);
void move_selected_rule_to_top(struct workbench *workbench);
void ask_rule_number(struct workbench *workbench);
void undo_change(struct workbench *workbench);
void redo_change(struct workbench *workbench);

/* grouping.c */
void ask_record_start(struct workbench *workbench);
void toggle_multiline(struct workbench *workbench);
void toggle_unwrapping(struct workbench *workbench);
/* Turns multiline on for a new rule set once the log is known to hold stack traces. */
void choose_multiline(struct workbench *workbench);
/* May the first look at the log still turn multiline on? */
bool awaits_hints(const struct workbench *workbench);
/* For a save or a run that is typed before the log's first lines have been looked at: returns true,
 * and calls act when they have been. */
bool put_off_for_hints(struct workbench *workbench, void (*act)(struct workbench *workbench));
void resume_put_off(struct workbench *workbench);
/* Notes stack traces that the first look at the log did not meet, in the rows that have arrived. */
void look_for_traces(struct workbench *workbench);
bool log_has_traces(const struct workbench *workbench);

/* saving.c */
void save_rules(struct workbench *workbench);
void save_rules_as(struct workbench *workbench);
void ask_output_folder(struct workbench *workbench);
void quit(struct workbench *workbench);
/* The --batch command for the stored rule set, as shell_command gives it. The caller frees it. */
char *batch_command(const struct workbench *workbench, int width);

/* external.c: the rule file and other programs */
/* Reloads a file that has changed on disk, or else asks the loop for the editor. */
void edit_or_reload_rules(struct workbench *workbench);
/* run starts a command, given as its words, and returns its wait status or -1. */
void edit_rules_with(struct workbench *workbench, int (*run)(void *context, char **words),
                     void *context);
void watch_rule_file(struct workbench *workbench);

/* running.c */
void start_run(struct workbench *workbench);
void toggle_live_run(struct workbench *workbench);
/* True, with a message, if a run is going on. */
bool refuse_during_run(struct workbench *workbench);
/* False if there is no split to cancel. */
bool cancel_run(struct workbench *workbench);
void watch_run(struct workbench *workbench);
void stop_run_and_wait(struct workbench *workbench);
