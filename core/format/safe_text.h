/* Untrusted text as a terminal should get it. Nothing here depends on the locale. */
#pragma once

#include "rules/base/bytes.h"

/* UTF-8 that a terminal draws and never obeys: each byte of a control character (line ends and tabs
 * too), of a character that reorders text, or of invalid UTF-8 becomes \xNN. The caller frees it.
 */
char *text_safe(struct bytes text);
/* The terminal cells that a printable character takes: 0, 1 or 2. */
int text_cells(gunichar c);
/* The terminal cells that safe text takes. */
size_t text_width(const char *safe);
/* Safe text in at most width cells, with "..." in place of its middle if it is too long. The caller
 * frees it. */
char *text_shorten(const char *safe, size_t width);
