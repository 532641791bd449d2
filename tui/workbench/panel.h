/* A panel takes the place of the rule list: help, a form, a list to pick from. Its page is composed
 * afresh from the workbench whenever it is needed, so it never goes stale. */
#pragma once

#include "tui/terminal/styled_line.h"
#include "tui/workbench/bindings.h"

enum { HIDDEN_ITEM = -1 }; /* by the search */

struct page {
    const struct workbench *workbench;
    int width;
    struct styled_line *title;
    GPtrArray *rows; /* struct styled_line * */
    GArray *items;   /* int: the row of each thing that can be selected, or HIDDEN_ITEM */
    /* A remark on the selected item, for the line under the panel. */
    struct styled_line *footnote;
    /* Stays under the panel while a message takes the footnote's place. May be empty. */
    struct styled_line *legend;
    GArray *notes; /* private to the search */
};

struct styled_line *page_add_row(struct page *page);
struct styled_line *page_add_item(struct page *page);
/* A blank row, unless it is the first, and then the heading. */
void page_add_heading(struct page *page, const char *heading);
/* Takes over text, and wraps it. */
void page_add_wrapped(struct page *page, struct styled_line *text, int indent);
void page_add_paragraph(struct page *page, struct style style, const char *text);
/* The search finds the row last added by this text too. */
void page_add_keywords(struct page *page, const char *text);
/* The search keeps the row last added if it keeps one between that and the next such row. */
void page_mark_heading(struct page *page);
/* Can the row last added be on the screen? A long list fills in only those. */
bool page_row_is_near(const struct workbench *workbench, const struct page *page);
void page_clear(struct page *page);

/* All but compose may be NULL. */
struct panel_kind {
    unsigned contexts; /* enum context, for keys of its own */
    bool may_hide_log; /* the panel may grow until it covers the log */
    bool goes_beside;  /* the log, on a screen that is wide enough */
    bool is_notice;    /* a key that it does not use closes it, and then acts as usual */
    void (*compose)(const struct workbench *workbench, struct page *page);
    void (*select)(struct workbench *workbench); /* after the selection has moved */
    void (*on_change)(struct workbench *workbench, unsigned changes);
    void (*close)(struct workbench *workbench);
    GDestroyNotify free_state; /* after close, unless the state is NULL */
};

struct panel {
    const struct panel_kind *kind; /* NULL: none is open */
    void *state;                   /* private to the kind */
    size_t selected;               /* an item */
    int top, height;               /* in rows of the page */
    bool reveals;                  /* the selection is yet to be scrolled into view */
    char *search;                  /* only the rows that hold it are listed; NULL: all */
    bool finds_nothing;            /* the search hides every item */
    bool is_long;                  /* it has more rows than are shown */
};

void panel_open(struct workbench *workbench, const struct panel_kind *kind);
void panel_close(struct workbench *workbench);
/* The cells that the open panel takes beside the log, its border included; 0 if it is not there. */
int panel_side_width(const struct workbench *workbench);
/* The caller clears the page. */
struct page panel_page(const struct workbench *workbench);

void panel_ask_search(struct workbench *workbench);
/* NULL lists all rows again. */
void panel_set_search(struct workbench *workbench, const char *text);
/* Ends the search, or else closes the panel. */
void panel_back_out(struct workbench *workbench);
bool panel_is_long(const struct workbench *workbench);
/* Selects that item or, if it is not listed, the nearest one that is. */
void panel_select(struct workbench *workbench, size_t item);

/* Moves the selection; past the first or last item, scrolls instead. */
void panel_move(struct workbench *workbench, int steps);
void panel_turn_pages(struct workbench *workbench, int pages);
void panel_click(struct workbench *workbench, int row);
void panel_on_change(struct workbench *workbench, unsigned changes);
/* Keeps the selection and the scrolling within the page, which gets `height` rows. */
void panel_settle(struct workbench *workbench, int height);
