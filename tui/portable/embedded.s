/* Files that portable.mk gathers. Each is NAME[], with a NUL after it at NAME_end. */
    .macro embed name, file
    .globl \name, \name\()_end
\name:
    .incbin "\file"
\name\()_end:
    .byte 0
    .endm

    .section .rodata
    embed encoding_names, gconv-modules.cache
    embed utf8_characters, LC_CTYPE
    embed terminals, terminals
