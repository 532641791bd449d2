/* Names that can be told apart by their addresses. */
#pragma once

/* The same address for equal text, never freed; NULL for NULL. Any thread may call it. */
const char *intern(const char *text);
