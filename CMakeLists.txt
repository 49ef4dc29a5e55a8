cmake_minimum_required(VERSION 3.20)
project(srcnn VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release or RelWithDebInfo" FORCE)
endif()
option(SRCNN_OPTIONAL_CODECS "Use libjpeg, libpng, ISA-L, libwebp, libtiff and lcms2 if found" ON)
option(SRCNN_TESTS "Build what the tests need" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wvla -Wformat=2 -Wmissing-prototypes
    -fno-math-errno -fno-trapping-math) # the last two let clamping loops vectorise

add_subdirectory(src)
if(SRCNN_TESTS)
    add_subdirectory(tests)
endif()
