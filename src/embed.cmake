# Writes files as C arrays: cmake -DNAME=list_name -DOUTPUT=file.c "-DFILES=a;b" -P embed.cmake
# src/base/embedded.h declares the lists.
set(arrays "")
set(entries "")
foreach(path IN LISTS FILES)
    get_filename_component(name "${path}" NAME)
    string(MAKE_C_IDENTIFIER "${name}" array)
    file(READ "${path}" hex HEX)
    # A string compiles many times faster than a list of numbers.
    string(REGEX REPLACE ".." "\\\\x\\0" escaped "${hex}")
    string(APPEND arrays "static const char ${array}[] = \"${escaped}\";\n")
    string(APPEND entries "    {\"${name}\", ${array}, sizeof ${array} - 1},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.h\"\n"
    "#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
    "${arrays}const embedded_file ${NAME}[] = {\n${entries}    {0},\n};\n")
