cmake_minimum_required(VERSION 3.21)
project(srcnn VERSION 0.1.0 DESCRIPTION "Enlarges pictures with a super-resolution network"
        LANGUAGES C)

option(SRCNN_OPENGL "Build the GPU engines" ON)
option(SRCNN_VULKAN "Build the engine for matrix units too, if Vulkan's headers are found" ON)
option(SRCNN_PROGRAM "Build the program, and not the library alone" ${PROJECT_IS_TOP_LEVEL})
option(SRCNN_OPTIONAL_CODECS "Use the libraries for codecs, colours and XMP that are found" ON)
option(SRCNN_TESTS "Build what the tests need" OFF)
option(SRCNN_FUZZERS "Build the fuzz targets, with clang" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release or RelWithDebInfo" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wvla -Wformat=2 -Wmissing-prototypes
    -Wno-missing-field-initializers
    -fno-math-errno -fno-trapping-math # these two let clamping loops vectorise
    $<$<CONFIG:>:-O3>) # for a parent project that names no build type

include(GNUInstallDirs)
add_subdirectory(src)
if(SRCNN_TESTS)
    add_subdirectory(tests)
endif()
if(SRCNN_FUZZERS)
    add_subdirectory(tests/fuzz)
endif()
