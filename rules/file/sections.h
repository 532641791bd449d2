/* The inside of a document, for the code that edits and compiles it. */
#pragma once

#include "rules/file/document.h"
#include "rules/file/line.h"

/* Both arrays hold struct file_line *. */
struct section {
    struct file_line *header; /* one of block; NULL in the section that opens each document */
    GPtrArray *block;         /* the comments right above the header, it, and its keys */
    GPtrArray *gap;           /* blank lines and loose comments, which stay when the block goes */
};

struct document {
    char *name;
    bool holds_options, reads_all_fields, is_preset, has_bom;
    const char *line_end; /* for new lines */
    GPtrArray *sections;  /* owns them */
    GPtrArray *rules;     /* those of them that are rules */
};

static inline struct file_line *line_at(const GPtrArray *lines, size_t index)
{
    return lines->pdata[index];
}

/* SECTION_KIND_COUNT if it is unknown or has no header. */
static inline enum section_kind kind_of_section(const struct section *section)
{
    return section->header ? section->header->section : SECTION_KIND_COUNT;
}

static inline bool section_is(const struct section *section, enum section_kind kind)
{
    return section->header && section->header->section == kind;
}

/* Adds an empty section, with a blank line between it and its neighbours. name may be NULL. The
 * caller keeps document->rules up to date. */
struct section *document_insert_section(struct document *document, size_t position,
                                        enum section_kind kind, const char *name);
void document_delete_section(struct document *document, struct section *section);
/* Replaces part of a line of the block. */
void section_splice(struct section *section, size_t index, struct bytes part, struct bytes with);
