# Writes C that holds files: cmake -DNAME=list_name -DOUTPUT=file.c "-DFILES=a;b" -P embed.cmake
# src/base/embedded.h declares the lists. The assembler reads the files, many times faster than a
# compiler would read them as arrays.
set(arrays "")
set(entries "")
foreach(path IN LISTS FILES)
    get_filename_component(name "${path}" NAME)
    string(MAKE_C_IDENTIFIER "srcnn_file_${name}" array)
    file(SIZE "${path}" size)
    string(APPEND arrays "EMBED(${array}, \"${path}\");\n")
    string(APPEND entries "    {\"${name}\", ${array}, ${size}},\n")
endforeach()
file(WRITE "${OUTPUT}" [[
#include "base/embedded.h"

#if defined __APPLE__
#define SECTION ".const"
#elif defined _WIN32
#define SECTION ".section .rdata, \"dr\""
#elif defined __wasm__
#define SECTION ".section .rodata.files, \"\", @"
#else
#define SECTION ".section .rodata"
#endif
#ifdef __wasm__
#define END(array) ".size " #array ", . - " #array "\n"
#else
#define END(array) ".text\n"
#endif
#define EMBED(array, path)                                                          \
    __asm__(SECTION "\n" #array ":\n.incbin \"" path "\"\n.byte 0\n" END(array)); \
    extern const char array[] __asm__(#array)

#pragma GCC visibility push(hidden)
]] "${arrays}\nconst embedded_file ${NAME}[] = {\n${entries}    {0},\n};\n")
