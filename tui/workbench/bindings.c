#include "tui/workbench/actions/actions.h"
#include "tui/workbench/panels/panels.h"
#include "tui/workbench/sources.h"

#define BINDINGS(...) ((const struct binding[]){ __VA_ARGS__, { .help = NULL } })

enum { FAR = 1 << 24 };

static bool has_rules(const struct workbench *workbench)
{
    return workbench->book.rules->rule_count > 0;
}

static bool has_output(const struct workbench *workbench)
{
    return rulebook_has_rules(&workbench->book);
}

static bool is_worth_saving(const struct workbench *workbench)
{
    return has_output(workbench) || workbench->book.rules->mask_count;
}

static bool can_add_kind(const struct workbench *workbench)
{
    const struct row *row = viewport_line(&workbench->viewport).row;
    return workbench_selected_rule(workbench) && row && row->outcome == OUTCOME_UNMATCHED;
}

static bool is_searching_list(const struct workbench *workbench)
{
    return workbench->panel.search;
}

static bool can_undo(const struct workbench *workbench)
{
    return workbench->book.undo->len > 0;
}

// clang-format off
const struct key_group key_groups[] = {
    { "Rules", IN_MAIN, BINDINGS(
        { { 'a' }, "Add a rule: a pattern or a condition, then its file",
          DO(add_rule), BAR("add", 9) },
        { { 'A' }, "Add a rule for lines like the one under the cursor",
          DO(add_rule_like_line), BRIEF("add like this line") },
        { { '+' }, "Add the kind of the line under the cursor to the selected rule",
          DO(add_kind_to_rule), BAR("add kind to rule", 4), IF(can_add_kind) },
        { { 'e' }, "Edit the selected rule", DO(edit_selected_rule),
          BAR("edit", 3), IF(has_rules) },
        { { 'u' }, "Name the file for unmatched records", DO(ask_unmatched),
          BAR("unmatched", 6), IF(has_rules) },
        { { 'S' }, "Suggest rules for what is still unmatched",
          DO(show_suggestions), BAR("suggest", 7) },
        { { PRESS_TAB, PRESS_BACK_TAB }, "Go to the rule list and back", DO(toggle_focus),
          BAR("rules", 2), IF(has_rules) },
        { { 'p' }, "Pin this line as an example of the rule that took it", WITH(pin_line, true) },
        { { 'P' }, "Pin this line as one that the selected rule must not take",
          WITH(pin_line, false) },
        { { 'V' }, "Edit the rule set in $EDITOR, or reload a file that has changed",
          DO(edit_or_reload_rules), BRIEF("editor") },
        { { 'z' }, "Undo", DO(undo_change), BAR("undo", 1), IF(can_undo) },
        { { 'Z', CONTROL('r') }, "Redo", DO(redo_change) }) },

    { "In the rule list", IN_RULES, BINDINGS(
        { { 'j', PRESS_DOWN }, "Select the next rule", WITH(select_rule, 1) },
        { { 'k', PRESS_UP }, "Select the previous rule", WITH(select_rule, -1) },
        { { PRESS_ENTER }, "Open it: its records, its files or its reduced table",
          DO(open_selected_rule), BAR("open", 9) },
        { { 'e' }, "Edit it", DO(edit_selected_rule), BAR("edit", 9) },
        { { ' ' }, "Switch it off or on", DO(toggle_selected_rule), BAR("on/off", 9) },
        { { 'd', 'x', PRESS_DELETE }, "Delete it", DO(delete_selected_rule), BAR("delete", 9) },
        { { 'K' }, "Move it up; the first rule that matches takes a record",
          WITH(move_selected_rule, -1), BAR("move", 9), PAIR("K J") },
        { { 'J' }, "Move it down", WITH(move_selected_rule, 1) },
        { { '^' }, "Move it to the top", DO(move_selected_rule_to_top), BAR("top", 8) },
        { { '=' }, "Move it to a number", DO(ask_rule_number), BAR("to number", 8) },
        { { PRESS_TAB, PRESS_BACK_TAB }, "Back to the log", DO(toggle_focus), BAR("log", 9) }) },

    { "Looking", IN_MAIN, BINDINGS(
        { { 'v' }, "View everything, the selected rule, or the unmatched", DO(cycle_view),
          BAR("view", 5), IF(has_rules) },
        { { PRESS_ESCAPE }, "Cancel a run, leave a view, end the search, or drop a filter",
          DO(back_out) },
        { { PRESS_ENTER }, "Show the record whole, and why it went where it did", DO(show_detail),
          BAR("detail", 2) },
        { { 'i' }, "View all records that share this record's id", DO(view_same_id),
          BRIEF("same id") },
        { { '/' }, "Search", DO(ask_search), BAR("search", 4) },
        { { 'n' }, "Next match of the search", WITH(search_again, SEEK_NEXT) },
        { { 'N' }, "Previous match of the search", WITH(search_again, SEEK_PREVIOUS) },
        { { '.' }, "Next record of the selected rule", WITH(step_to_hit, SEEK_NEXT),
          BAR("next hit", 1), IF(has_rules) },
        { { ',' }, "Previous record of the selected rule", WITH(step_to_hit, SEEK_PREVIOUS) },
        { { 'w' }, "Wrap long lines, or cut them off", DO(toggle_wrapping), BAR("wrap", 1) },
        { { 'L' }, "Show readable lines, or raw ones", DO(toggle_readable),
          BAR("raw", 3), IF(lines_are_readable) },
        { { 'c' }, "Unfold or fold long records", DO(toggle_folding) },
        { { 'f', 'F' }, "Follow the log as it grows; scrolling back pauses", DO(toggle_following),
          BAR("follow", 2) }) },

    { "Narrowing", IN_MAIN, BINDINGS(
        { { '}' }, "To the next spike of errors or of records", WITH(step_to_spike, 1),
          BAR("spike", 8), IF(has_spike) },
        { { '{' }, "To the previous spike", WITH(step_to_spike, -1) },
        { { '&' }, "Filter the view by a pattern or a condition; !pattern hides",
          DO(ask_filter), BAR("filter", 8) },
        { { 'T' }, "Set the time window: 02:12-02:23", DO(ask_window), BAR("window", 5) },
        { { '(' }, "Begin the time window at the cursor", WITH(bound_at_cursor, -1) },
        { { ')' }, "End the time window at the cursor", WITH(bound_at_cursor, 1) },
        { { '@' }, "Show the record's fields, and their commonest values in the view",
          DO(show_fields), BAR("fields", 5) },
        { { '#' }, "Count the view by a field", DO(ask_count), BAR("count", 4) },
        { { 'D' }, "What is different about this view", DO(show_differences),
          BAR("differences", 9), IF(view_is_narrowed) },
        { { 'X' }, "Write the view to a file", DO(ask_export),
          BAR("write", 9), IF(view_is_narrowed) },
        { { 'I' }, "List the inputs, to hide some or to merge them", DO(show_sources),
          BAR("inputs", 6), IF(has_several_sources) },
        { { '|' }, "Make the filters a rule", DO(make_filters_a_rule),
          BAR("make rule", 8), IF(has_filters) }) },

    { "Marks", IN_MAIN, BINDINGS(
        { { '*' }, "Mark the record, or unmark it", DO(toggle_mark), BRIEF("mark") },
        { { '"' }, "Mark it with a note", DO(ask_note), BRIEF("note") },
        { { '\'' }, "List the marks", DO(show_marks), BAR("marks", 5), IF(has_marks) }) },

    { "Running and saving", IN_MAIN, BINDINGS(
        { { 'r' }, "Run: split the log into its files", DO(start_run),
          BAR("run", 9), IF(has_output) },
        { { 'R' }, "Follow the log and write the files live, or stop that",
          DO(toggle_live_run), BRIEF("write live") },
        { { 's' }, "Save the rule set", DO(save_rules), BAR("save", 9), IF(is_worth_saving) },
        { { 'W' }, "Save it under another name", DO(save_rules_as) },
        { { 'o' }, "Open a saved rule set or a preset", DO(show_library), BAR("open", 0) },
        { { 'B' }, "Show the --batch command that repeats this work",
          DO(show_command), BRIEF("--batch command") },
        { { 'O' }, "Choose the output folder", DO(ask_output_folder), BRIEF("output folder") },
        { { '?', 'h', PRESS_F1 }, "Help", DO(show_help), BAR("help", 10) },
        { { 'q', 'Q', CONTROL('c') }, "Quit", DO(quit), BAR("quit", 9) }) },

    { "Moving", IN_MAIN, BINDINGS(
        { { 'j', PRESS_DOWN, CONTROL('n') }, "Down a line", WITH(move_lines, 1) },
        { { 'k', PRESS_UP, CONTROL('p'), 'y' }, "Up a line", WITH(move_lines, -1) },
        { { CONTROL('e') }, "Scroll down a line", WITH(scroll_lines, 1) },
        { { CONTROL('y') }, "Scroll up a line", WITH(scroll_lines, -1) },
        { { ' ', PRESS_PAGE_DOWN, CONTROL('f'), CONTROL('v') }, "Down a page",
          WITH(scroll_half_pages, 2) },
        { { 'b', PRESS_PAGE_UP, CONTROL('b') }, "Up a page", WITH(scroll_half_pages, -2) },
        { { 'd', CONTROL('d') }, "Down half a page", WITH(scroll_half_pages, 1) },
        { { CONTROL('u') }, "Up half a page", WITH(scroll_half_pages, -1) },
        { { PRESS_RIGHT }, "Scroll right", WITH(scroll_sideways, 1),
          BAR("scroll", 1), PAIR("←→") },
        { { PRESS_LEFT }, "Scroll left", WITH(scroll_sideways, -1) },
        { { 'g', '<', PRESS_HOME }, "To the start", DO(go_to_start),
          BRIEF("start, end"), PAIR("g G") },
        { { 'G', '>', PRESS_END }, "To the end", DO(go_to_end) },
        { { ':', ANY_DIGIT }, "To a line or a part of the log: 120g, 50%", DO(ask_place) },
        { { 't' }, "To a time", DO(ask_time), BAR("time", 0) },
        { { ']' }, "To the next bar of the histogram", WITH(step_through_time, 1),
          BRIEF("bar by bar"), PAIR("[ ]") },
        { { '[' }, "To the previous bar of the histogram", WITH(step_through_time, -1) }) },

    { "Records", IN_MAIN, BINDINGS(
        { { 'm' }, "Set or clear the pattern that starts a record", DO(ask_record_start) },
        { { 'M' }, "Switch multiline, which keeps stack traces whole",
          DO(toggle_multiline), BRIEF("whole traces") },
        { { 'U' }, "Take a container runtime's wrapping off, or leave it on",
          DO(toggle_unwrapping) },
        { { 'E' }, "Edit the settings: masks, encoding, time, line ends",
          DO(edit_settings), BRIEF("settings") }) },

    { "While typing", IN_PROMPT, BINDINGS(
        { { PRESS_ENTER }, "Accept", DO(prompt_accept), BAR("accept", 10) },
        { { PRESS_ESCAPE, CONTROL('c'), CONTROL('g') }, "Cancel",
          DO(prompt_cancel), BAR("cancel", 10) },
        { { PRESS_UP, CONTROL('p') }, "Earlier entry", WITH(prompt_edit, EDIT_OLDER),
          BAR("history", 1), PAIR("↑↓") },
        { { PRESS_DOWN, CONTROL('n') }, "Later entry", WITH(prompt_edit, EDIT_NEWER) },
        { { PRESS_LEFT, CONTROL('b') }, "Back a character", WITH(prompt_edit, EDIT_LEFT) },
        { { PRESS_RIGHT, CONTROL('f') }, "Forward a character, or accept the completion",
          DO(prompt_go_right), BAR("complete", 9), PAIR("→"), IF(prompt_has_completion) },
        { { ALT('b'), PRESS_CONTROL_LEFT }, "Back a word", WITH(prompt_edit, EDIT_WORD_LEFT) },
        { { ALT('f'), PRESS_CONTROL_RIGHT }, "Forward a word", WITH(prompt_edit, EDIT_WORD_RIGHT) },
        { { PRESS_HOME, CONTROL('a') }, "To the start of the line", WITH(prompt_edit, EDIT_HOME) },
        { { PRESS_END, CONTROL('e') }, "To the end of the line", WITH(prompt_edit, EDIT_END) },
        { { PRESS_BACKSPACE }, "Delete backward", WITH(prompt_edit, EDIT_BACKSPACE) },
        { { PRESS_DELETE, CONTROL('d') }, "Delete forward", WITH(prompt_edit, EDIT_DELETE) },
        { { CONTROL('w') }, "Cut back to a space", WITH(prompt_edit, EDIT_CUT_TO_SPACE) },
        { { ALT(PRESS_BACKSPACE) }, "Cut the word before", WITH(prompt_edit, EDIT_CUT_WORD_LEFT) },
        { { ALT('d') }, "Cut the word after", WITH(prompt_edit, EDIT_CUT_WORD_RIGHT) },
        { { CONTROL('u') }, "Cut to the start", WITH(prompt_edit, EDIT_CUT_TO_HOME) },
        { { CONTROL('k') }, "Cut to the end", WITH(prompt_edit, EDIT_CUT_TO_END) },
        { { CONTROL('y') }, "Put back what was cut", WITH(prompt_edit, EDIT_YANK) },
        { { CONTROL('t') }, "Swap two characters", WITH(prompt_edit, EDIT_TRANSPOSE) },
        { { PRESS_PAGE_DOWN }, "Scroll the log down", WITH(scroll_half_pages, 2) },
        { { PRESS_PAGE_UP }, "Scroll the log up", WITH(scroll_half_pages, -2) }) },

    { "While typing a pattern", IN_PATTERN_PROMPT, BINDINGS(
        { { PRESS_TAB, CONTROL('r') }, "Switch between regex and plain text",
          DO(prompt_next_syntax),
          BAR("regex/text", 5) }) },

    { "While typing a pattern or a condition", IN_CONDITION_PROMPT, BINDINGS(
        { { PRESS_TAB, CONTROL('r') }, "Go round regex, plain text and condition",
          DO(prompt_next_syntax), BAR("regex/text/condition", 5) }) },

    { "While typing a rule's pattern", IN_RULE_PROMPT, BINDINGS(
        { { CONTROL('v') }, "View only its hits, or everything", DO(toggle_only_hits),
          BAR("only hits", 4) },
        { { CONTROL('o') }, "Ignore letter case, or heed it", DO(toggle_case), BAR("case", 3) }) },

    { "While naming a file for the view", IN_EXPORT_PROMPT, BINDINGS(
        { { PRESS_TAB }, "Hide secrets as the redact preset does, or not",
          DO(toggle_redaction), BAR("redact", 9) },
        { { CONTROL('o') }, "Set a size of pieces", DO(ask_piece_size), BAR("pieces", 8) }) },

    { "While adding a rule", IN_NEW_RULE_PROMPT, BINDINGS(
        { { CONTROL('x') }, "Put it above the rule that takes its records, or back",
          DO(raise_new_rule), BAR("above", 8), IF(new_rule_is_shadowed) }) },

    { "While typing a destination", IN_PATH_PROMPT, BINDINGS(
        { { PRESS_TAB }, "Complete the name of a file in use, or go round those files",
          DO(next_destination), BAR("file in use", 5), IF(has_rules) }) },

    { "After a number", IN_PLACE_PROMPT, BINDINGS(
        { { 'g', 'G' }, "To that line", DO(prompt_accept) },
        { { '%', 'p' }, "To that part of the log", WITH(end_place_with, '%'), BAR("percent", 5) },
        { { 'j' }, "Down that many lines", WITH(end_place_with, 'j') },
        { { 'k' }, "Up that many lines", WITH(end_place_with, 'k') }) },

    { "In a form", IN_FORM, BINDINGS(
        { { PRESS_ENTER, ' ', 'e' }, "Change the value", DO(form_change), BAR("change", 9) },
        { { 'a' }, "Add another value of a key that may repeat",
          DO(form_add), BAR("add another", 7) },
        { { 'd', 'x', PRESS_DELETE }, "Remove the value", DO(form_remove), BAR("remove", 8) }) },

    { "In a record's detail", IN_DETAIL, BINDINGS(
        { { PRESS_RIGHT, 'n' }, "Next record", WITH(detail_step, 1),
          BAR("other records", 8), PAIR("←→") },
        { { PRESS_LEFT, 'N' }, "Previous record", WITH(detail_step, -1) },
        { { 'a' }, "Add a rule for the selected field's value, or for records like this",
          DO(detail_add_rule), BAR("add rule", 9) },
        { { 'A' }, "Add a rule with a file for each value of the selected field",
          DO(detail_split_by_field), BAR("split by field", 6) },
        { { 'i' }, "View all records that share the selected field's value, or the id",
          DO(detail_view_same), BAR("same id", 7) },
        { { PRESS_ENTER }, "Close", DO(panel_close) }) },

    { "In the suggestions", IN_SUGGESTIONS, BINDINGS(
        { { PRESS_ENTER, 'a' }, "Make it a rule, or name one file for the marked kinds",
          DO(suggestion_adopt), BAR("add rule", 9) },
        { { ANY_DIGIT }, "Send it, or the marked kinds, to the rule of that number or a new file",
          DO(suggestion_send), BAR("to file", 10), PAIR("1-9") },
        { { 'm', PRESS_TAB }, "Mark the kind, or unmark it", DO(suggestion_mark), BAR("mark", 8) },
        { { '*' }, "Mark all the kinds that are listed, or unmark them",
          DO(suggestion_mark_all), BAR("mark all", 9), IF(is_searching_list) },
        { { 'd', 'x', PRESS_DELETE }, "Drop it, or the marked kinds",
          DO(suggestion_drop), BAR("drop", 7) },
        { { '-' }, "List the rarest kinds first, or the commonest",
          DO(suggestion_reverse), BAR("rarest", 7) },
        { { 'e' }, "Edit it first", DO(suggestion_edit), BAR("edit first", 4) },
        { { 'z' }, "Undo", DO(undo_change), BAR("undo", 5), IF(can_undo) }) },

    { "In the list of rule sets", IN_LIBRARY, BINDINGS(
        { { PRESS_ENTER }, "Open it in place of the present rules",
          DO(library_open), BAR("open", 9) },
        { { 'a' }, "Add it to the present rules", DO(library_merge), BAR("add to mine", 8) }) },

    { "In a rule's files", IN_FILES, BINDINGS(
        { { PRESS_ENTER }, "View this file's records", DO(files_keep_view), BAR("view", 9) }) },

    { "In the counts and the differences", IN_RANKING, BINDINGS(
        { { PRESS_ENTER }, "Filter the view by this row", WITH(ranking_filter, true),
          BAR("filter", 9) },
        { { '!' }, "Hide this row's records", WITH(ranking_filter, false), BAR("hide", 7) },
        { { '#' }, "Count by another field", DO(ask_count), BAR("count", 5) },
        { { 'X' }, "Write the table as CSV", DO(ranking_export), BAR("write CSV", 8) }) },

    { "In the list of inputs", IN_SOURCES, BINDINGS(
        { { PRESS_ENTER }, "View only this input", DO(view_only_source), BAR("only this", 9) },
        { { ' ' }, "Hide it, or show it again", DO(toggle_source), BAR("hide/show", 9) },
        { { 'm' }, "Merge the inputs by time, or read one after another",
          DO(toggle_merging), BAR("merge", 8) }) },

    { "In the fields", IN_FIELDS, BINDINGS(
        { { PRESS_ENTER }, "Keep only the records with this value", WITH(fields_filter, true),
          BAR("keep", 9) },
        { { '!' }, "Hide the records with this value", WITH(fields_filter, false),
          BAR("hide", 9) },
        { { '#' }, "Count the view by this field", DO(fields_count), BAR("count", 9) },
        { { 'c' }, "Show this field as a column of the log, or no longer",
          DO(fields_toggle_column), BAR("column", 9) },
        { { 'A' }, "Add a rule with a file for each value of this field",
          DO(fields_split), BAR("split", 9) },
        { { PRESS_RIGHT, 'n' }, "Next record", WITH(fields_step, 1),
          BAR("records", 7), PAIR("←→") },
        { { PRESS_LEFT, 'N' }, "Previous record", WITH(fields_step, -1) },
        { { '@' }, "Close", DO(panel_close) }) },

    { "In the list of marks", IN_MARKS, BINDINGS(
        { { PRESS_ENTER, '\'' }, "Close, and stay at this mark", DO(panel_close), BAR("go", 9) },
        { { 'e', '"' }, "Edit its note", DO(marks_edit_note), BAR("note", 8) },
        { { 'd', 'x', PRESS_DELETE }, "Delete it", DO(marks_delete), BAR("delete", 7) },
        { { 'X' }, "Write the marks as a timeline", DO(marks_export), BAR("timeline", 9) }) },

    { "In a rule's table", IN_TABLE, BINDINGS(
        { { PRESS_ENTER }, "View the records that hold this key",
          DO(table_view_key), BAR("view", 9) }) },

    { "In the result of a run", IN_NOTICE, BINDINGS(
        { { PRESS_ENTER }, "Close, and view the records of the selected file",
          DO(result_view_file) },
        { { 's' }, "Save the rule set", DO(save_rules), BAR("save", 8) },
        { { 'q' }, "Quit", DO(quit), BAR("quit", 9) }) },

    { "In any list or page", IN_PANEL, BINDINGS(
        { { PRESS_DOWN, 'j', CONTROL('n') }, "Down", WITH(panel_move, 1),
          BAR("move", 2), PAIR("↑↓") },
        { { PRESS_UP, 'k', CONTROL('p') }, "Up", WITH(panel_move, -1) },
        { { PRESS_PAGE_DOWN, ' ', CONTROL('f') }, "Down a page", WITH(panel_turn_pages, 1) },
        { { PRESS_PAGE_UP, 'b', CONTROL('b') }, "Up a page", WITH(panel_turn_pages, -1) },
        { { PRESS_HOME, 'g' }, "To the top", WITH(panel_move, -FAR) },
        { { PRESS_END, 'G' }, "To the bottom", WITH(panel_move, FAR) },
        { { '/' }, "List only the rows that hold a text",
          DO(panel_ask_search), BAR("search", 8), IF(panel_is_long) },
        { { '?', PRESS_F1 }, "Open or close the help", DO(show_help) },
        { { PRESS_ESCAPE, 'q', CONTROL('c') }, "End the search, or close",
          DO(panel_back_out), BAR("close", 10) }) },

    { "Anywhere", ANYWHERE, BINDINGS(
        { { PRESS_WHEEL_DOWN }, "Scroll down", WITH(turn_wheel, 1) },
        { { PRESS_WHEEL_UP }, "Scroll up", WITH(turn_wheel, -1) },
        { { PRESS_CLICK }, "Select a line or a rule, or jump to a bar of the histogram",
          DO(click) },
        { { PRESS_RELEASE }, "Over the bars: set the time window", DO(release_button) },
        { { CONTROL('l') }, "Draw the screen again", DO(repaint) },
        { { CONTROL('z') }, "Suspend", DO(suspend) }) },

    { .title = NULL },
};
// clang-format on
