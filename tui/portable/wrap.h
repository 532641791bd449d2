/* The files of this folder are linked into the portable file alone. Each supplies what a static
 * library would load from the host, by standing in for one of its calls with ld's --wrap. */
#pragma once

/* Follows a prototype. Calls of `name` from any library then reach that function: portable.mk finds
 * the names in the objects. */
#define WRAPS(name) __asm__("__wrap_" #name)
/* Follows a prototype, which then stands for the library's own `name`. */
#define WRAPPED(name) __asm__("__real_" #name)
