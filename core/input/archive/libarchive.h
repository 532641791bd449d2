/* libarchive's functions, without their prefix. The library is loaded on first use, because it and
 * the libraries that it needs (libxml2, ICU, nettle) would add a third to the start of every run.
 */
#pragma once

#include "rules/base/bytes.h"

#include <archive.h>
#include <archive_entry.h>

// clang-format off
#define LIBARCHIVE_FUNCTIONS(X) \
    X(entry_filetype) X(entry_hardlink) X(entry_is_encrypted) \
    X(entry_mtime) X(entry_mtime_nsec) X(entry_pathname) \
    X(entry_size) X(entry_size_is_set) X(entry_sparse_count) \
    X(error_string) X(filter_bytes) X(read_data_block) \
    X(read_data_skip) X(read_free) X(read_new) \
    X(read_next_header) X(read_open1) X(read_set_callback_data) \
    X(read_set_format) X(read_set_format_option) X(read_set_read_callback) \
    X(read_set_seek_callback) X(read_set_skip_callback) X(read_support_format_zip_seekable) \
    X(read_support_format_zip_streamable)
// clang-format on

#define LIBARCHIVE_POINTER(name) __typeof__(archive_##name) *(name);
extern struct libarchive {
    LIBARCHIVE_FUNCTIONS(LIBARCHIVE_POINTER)
} libarchive;

/* Fills the table. Fails with ERROR_FAILED, naming the archive that needs it. Any thread. */
bool libarchive_load(const char *archive_name, GError **error);
