# The C files of some folders, less those for other systems. NAME_absent.c stands in for a part
# that the build goes without, so it is only ever added by name.
function(sources_in list)
    list(TRANSFORM ARGN APPEND /*.c)
    file(GLOB found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
    if(WIN32)
        list(FILTER found EXCLUDE REGEX "_(posix|absent)\\.c$")
    else()
        list(FILTER found EXCLUDE REGEX "_(windows|absent)\\.c$")
    endif()
    set(${list} ${found} PARENT_SCOPE)
endfunction()

# Compiles the files that match some patterns into a target, as the list `name`.
function(embed target name)
    file(GLOB files CONFIGURE_DEPENDS ${ARGN})
    set(script ${CMAKE_CURRENT_SOURCE_DIR}/cmake/embed.cmake)
    add_custom_command(OUTPUT ${name}.c DEPENDS ${files} ${script} VERBATIM
        COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${name}.c "-DFILES=${files}" -P ${script})
    target_sources(${target} PRIVATE ${name}.c)
    set_source_files_properties(${name}.c PROPERTIES COMPILE_OPTIONS -fno-lto)
endfunction()

include(cmake/library.cmake)
if(SRCNN_PROGRAM)
    include(cmake/program.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL)
    include(cmake/packages.cmake)
    include(cmake/python.cmake)
endif()
