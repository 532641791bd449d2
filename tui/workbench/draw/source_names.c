#include "tui/workbench/sources.h"
#include "tui/workbench/state.h"

enum { PART_OF_WIDTH = 7 };

static const char *name_at(const struct workbench *workbench, guint index)
{
    return ((const struct input *)workbench->job.inputs->pdata[index])->name;
}

bool has_several_sources(const struct workbench *workbench)
{
    return workbench->job.inputs->len > 1;
}

/* Names are cut only at a slash: web1/app.log and web2/app.log are web1 and web2. */
static struct source_column shared_parts(const struct workbench *workbench)
{
    const char *first = name_at(workbench, 0), *last_slash = strrchr(first, '/');
    size_t start = last_slash ? (size_t)(last_slash + 1 - first) : 0;
    bool shares_file = last_slash;
    for (guint i = 1; i < workbench->job.inputs->len; i++) {
        const char *name = name_at(workbench, i);
        while (start && (first[start - 1] != '/' || strncmp(name, first, start) != 0))
            start--;
        shares_file = shares_file && g_str_has_suffix(name, last_slash);
    }
    return (struct source_column){ 0, first, start, shares_file ? strlen(last_slash) : 0 };
}

/* A file that has appeared since the start may share neither part. */
static struct bytes own_part(struct source_column column, const char *name)
{
    struct bytes own = bytes_of(name);
    if (strncmp(name, column.first, column.shared_start) == 0)
        own = bytes_slice(own, column.shared_start, own.len);
    if (own.len > column.shared_end &&
        g_str_has_suffix(name, column.first + strlen(column.first) - column.shared_end))
        own.len -= column.shared_end;
    return own;
}

const char *source_name(const struct workbench *workbench, const char *name)
{
    return workbench->job.inputs->len ? own_part(shared_parts(workbench), name).data : name;
}

struct source_column source_column_of(const struct workbench *workbench)
{
    if (!has_several_sources(workbench))
        return (struct source_column){ 0 };
    struct source_column column = shared_parts(workbench);
    int most = workbench->width / PART_OF_WIDTH;
    for (guint i = 0; i < workbench->job.inputs->len && column.width < most; i++)
        column.width =
            MAX(column.width, styled_line_cells_for(own_part(column, name_at(workbench, i))) + 1);
    column.width = MIN(column.width, most);
    return column;
}

/* A long name loses its middle, since a host comes first and a generation last. */
void add_source_label(struct styled_line *row, struct source_column column, const char *name)
{
    int end = row->width + column.width, room = column.width - 1;
    struct styled_line *label = styled_line_new();
    if (name && room > 0)
        styled_line_add_bytes(label, FAINT, own_part(column, name));
    if (label->width > MAX(room, 0)) {
        styled_line_add_part(row, label, 0, room / 2);
        styled_line_add(row, FAINT, "…");
        styled_line_add_part(row, label, label->width - (room - 1) / 2, (room - 1) / 2);
        styled_line_free(label);
    } else {
        styled_line_take(row, label);
    }
    styled_line_fill(row, PLAIN, " ", end);
}
