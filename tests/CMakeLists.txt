find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE srcnn_io PkgConfig::cmocka)

add_executable(check_kernels kernels/check_kernels.c)
target_link_libraries(check_kernels PRIVATE srcnn_objects)

# Watching scopes would keep a kernel's sums out of the registers, and make it five times as slow.
if(CMAKE_C_FLAGS_RELEASE MATCHES "-fsanitize=address")
    file(GLOB vector_kernels ${PROJECT_SOURCE_DIR}/src/engine/cpu/kernel_*.c)
    set_source_files_properties(${vector_kernels} TARGET_DIRECTORY srcnn_objects
        PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize-address-use-after-scope")
endif()

# Libraries that the command-line tests preload, to make drivers and systems misbehave.
set(fault_libraries file_faults system_faults)

if(SRCNN_OPENGL)
    find_package(glfw3 3.3 REQUIRED)
    add_executable(check_host_context host/check_host_context.c)
    target_link_libraries(check_host_context PRIVATE srcnn_objects glfw)
    list(APPEND fault_libraries gl_faults)
endif()

if(VULKAN_INCLUDE_DIR)
    list(APPEND fault_libraries vulkan_faults)
endif()

foreach(name IN LISTS fault_libraries)
    add_library(${name} MODULE faults/${name}.c)
    target_compile_options(${name} PRIVATE -fno-sanitize=all -Wno-pedantic -Wno-missing-prototypes)
    target_link_options(${name} PRIVATE -fno-sanitize=all)
    target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
endforeach()
if(TARGET vulkan_faults)
    target_link_libraries(vulkan_faults PRIVATE -Wl,--no-as-needed vulkan)
endif()
set_source_files_properties(faults/system_faults.c PROPERTIES COMPILE_OPTIONS -U_FILE_OFFSET_BITS)
