/* glibc's converters for iconv, compiled from its source by glibc/Rules, which also writes this
 * table. */
#pragma once

struct converter {
    void *convert; /* first, for glibc/prelude.h */
    void *init, *end;
    const char *file; /* as glibc would open it: GBK.so. NULL ends the table. */
};

extern const struct converter converters[];
