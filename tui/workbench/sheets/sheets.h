/* The sheets, file by file, and what their keys do. */
#pragma once

#include "tui/workbench/bench.h"

/* help.c */
void show_help(struct bench *bench);

/* form.c */
void edit_selected_rule(struct bench *bench);
void edit_settings(struct bench *bench);
bool form_is_open(const struct bench *bench);
void form_change(struct bench *bench);
void form_add(struct bench *bench);
void form_remove(struct bench *bench);
/* Takes over document, which becomes the rule set if it holds no mistake. */
void form_take(struct bench *bench, struct document *document, const char *what);

/* detail.c */
void show_detail(struct bench *bench);
void detail_step(struct bench *bench, int direction);
void detail_add_rule(struct bench *bench);
void detail_split_by_field(struct bench *bench);
void detail_view_same(struct bench *bench);

/* verdict.c: where a record goes, and what each rule made of it */
void page_add_verdict(struct page *page, const struct explanation *explanation);

/* suggestions.c */
void show_suggestions(struct bench *bench);
void suggestion_adopt(struct bench *bench);
void suggestion_edit(struct bench *bench);

/* library.c */
void show_library(struct bench *bench);
void library_open(struct bench *bench);
void library_merge(struct bench *bench);

/* outputs.c: what the selected rule would write */
void show_files(struct bench *bench);
void files_keep_view(struct bench *bench);
void show_table(struct bench *bench);

/* result.c */
void show_result(struct bench *bench);
void show_command(struct bench *bench);
