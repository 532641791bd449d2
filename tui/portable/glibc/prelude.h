/* What glibc's converters expect from the headers of a whole glibc build. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define attribute_hidden
#define libc_hidden_proto(name)
#define __libc_lock_define(class, name)
#define __rawmemchr rawmemchr
#define __strcasecmp strcasecmp
#define _STRING_ARCH_unaligned 1

/* glibc scrambles its pointer to the next converter of a chain. The handle that converters.c gave
 * it begins with the plain one. */
#define PTR_DEMANGLE(function) ((function) = *(__gconv_fct *)next_step->__shlib_handle->handle)
