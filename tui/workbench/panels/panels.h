/* The panels, file by file, and what their keys do. */
#pragma once

#include "tui/workbench/state.h"

/* help.c */
void show_help(struct workbench *workbench);

/* form.c */
void edit_selected_rule(struct workbench *workbench);
void edit_settings(struct workbench *workbench);
bool form_is_open(const struct workbench *workbench);
void form_change(struct workbench *workbench);
void form_add(struct workbench *workbench);
void form_remove(struct workbench *workbench);
/* Takes over document, which becomes the rule set if it holds no mistake. */
void form_take(struct workbench *workbench, struct document *document, const char *what);

/* detail.c */
void show_detail(struct workbench *workbench);
void detail_step(struct workbench *workbench, int direction);
void detail_add_rule(struct workbench *workbench);
void detail_split_by_field(struct workbench *workbench);
void detail_view_same(struct workbench *workbench);

/* fields.c */
void show_fields(struct workbench *workbench);
void fields_filter(struct workbench *workbench, int keeps);
void fields_count(struct workbench *workbench);
void fields_toggle_column(struct workbench *workbench);
void fields_split(struct workbench *workbench);
void fields_step(struct workbench *workbench, int direction);

/* verdict.c: where a record goes, and what each rule made of it */
void page_add_verdict(struct page *page, const struct detail *detail);

/* suggestions.c */
void show_suggestions(struct workbench *workbench);
void suggestion_adopt(struct workbench *workbench);
void suggestion_edit(struct workbench *workbench);
/* To the rule whose number was pressed, or else to a new file. */
void suggestion_send(struct workbench *workbench);
void suggestion_drop(struct workbench *workbench);
void suggestion_mark(struct workbench *workbench);
void suggestion_mark_all(struct workbench *workbench);
void suggestion_reverse(struct workbench *workbench);

/* library.c */
void show_library(struct workbench *workbench);
void library_open(struct workbench *workbench);
void library_merge(struct workbench *workbench);

/* outputs.c: what the selected rule would write */
void show_files(struct workbench *workbench);
void files_keep_view(struct workbench *workbench);
void show_table(struct workbench *workbench);
void table_view_key(struct workbench *workbench);

/* result.c */
void show_result(struct workbench *workbench);
/* Closes the panel, and views the records of the file that is selected in it, if one is. */
void result_view_file(struct workbench *workbench);
void show_command(struct workbench *workbench);
