/* What a merge step and the commit must agree on. */
#pragma once

#include "core/cluster/totals.h"
#include "core/output/folder.h"

/* The totals and, for each file written, its path, its size and its size_to_follow; and the
 * series that --force replaces. */
#define SHARE_SUMMARY_TYPE "(" TOTALS_TYPE "(a(aytx)aay))"

/* Where a merge step's folder keeps a destination; "-" is standard output. The caller frees it. */
static inline char *share_file(const char *result, const char *path)
{
    return g_str_equal(path, "-") ? g_build_filename(result, "stdout", NULL)
                                  : g_build_filename(result, "files", path, NULL);
}

/* The size of the file that --append would add to, or -1. Headers and `max-size` depend on it. */
static inline gint64 size_to_follow(struct folder *folder, const char *path)
{
    uint64_t size;
    return !g_str_equal(path, "-") && folder_appends_to(folder, path, &size) ? (gint64)size : -1;
}
