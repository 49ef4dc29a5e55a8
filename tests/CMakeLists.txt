find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE srcnn_io PkgConfig::cmocka)

add_executable(check_kernels kernels/check_kernels.c)
target_link_libraries(check_kernels PRIVATE srcnn_library)

# Libraries that the command-line tests preload, to make drivers and file systems misbehave.
foreach(name gl_faults file_faults)
    add_library(${name} MODULE faults/${name}.c)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    target_compile_options(${name} PRIVATE -fno-sanitize=all -Wno-pedantic -Wno-missing-prototypes)
    target_link_options(${name} PRIVATE -fno-sanitize=all)
    target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
endforeach()
