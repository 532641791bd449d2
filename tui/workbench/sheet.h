/* A sheet takes the place of the rule list: help, a form, a list to pick from. Its page is composed
 * afresh from the bench whenever it is needed, so it never goes stale. */
#pragma once

#include "tui/terminal/ribbon.h"
#include "tui/workbench/bindings.h"

struct page {
    int width;
    struct ribbon *title;
    GPtrArray *rows; /* struct ribbon * */
    GArray *items;   /* int: the row of each thing that can be selected */
    /* A remark on the selected item, for the line under the sheet. */
    struct ribbon *footnote;
};

struct ribbon *page_add_row(struct page *page);
struct ribbon *page_add_item(struct page *page);
/* A blank row, unless it is the first, and then the heading. */
void page_add_heading(struct page *page, const char *heading);
/* Takes over text, and wraps it. */
void page_add_wrapped(struct page *page, struct ribbon *text, int indent);
void page_add_paragraph(struct page *page, struct style style, const char *text);
/* Can the row last added be on the screen? A long list fills in only those. */
bool page_row_is_near(const struct bench *bench, const struct page *page);
void page_clear(struct page *page);

/* All but compose may be NULL. */
struct sheet_kind {
    unsigned contexts; /* enum context, for keys of its own */
    bool may_hide_log; /* the sheet may grow until it covers the log */
    bool is_notice;    /* a key that it does not use closes it, and then acts as usual */
    void (*compose)(const struct bench *bench, struct page *page);
    void (*select)(struct bench *bench); /* after the selection has moved */
    void (*hear)(struct bench *bench, unsigned news);
    void (*close)(struct bench *bench);
    GDestroyNotify free_state; /* after close, unless the state is NULL */
};

struct sheet {
    const struct sheet_kind *kind; /* NULL: none is open */
    void *state;                   /* private to the kind */
    size_t selected;               /* an item */
    int top, height;               /* in rows of the page */
    bool reveals;                  /* the selection is yet to be scrolled into view */
};

void sheet_open(struct bench *bench, const struct sheet_kind *kind);
void sheet_close(struct bench *bench);
/* The caller clears the page. */
struct page sheet_page(const struct bench *bench);

/* Moves the selection; past the first or last item, scrolls instead. */
void sheet_move(struct bench *bench, int steps);
void sheet_turn_pages(struct bench *bench, int pages);
void sheet_click(struct bench *bench, int row);
void sheet_hear(struct bench *bench, unsigned news);
/* Keeps the selection and the scrolling within the page, which gets `height` rows. */
void sheet_settle(struct bench *bench, int height);
