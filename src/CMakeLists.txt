find_package(Threads REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_package(GLEW REQUIRED)
find_package(glfw3 3.3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cjson REQUIRED IMPORTED_TARGET libcjson)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

function(sources_in list)
    list(TRANSFORM ARGN APPEND /*.c)
    file(GLOB found CONFIGURE_DEPENDS ${ARGN})
    set(${list} ${found} PARENT_SCOPE)
endfunction()

function(embed target name)
    file(GLOB files CONFIGURE_DEPENDS ${ARGN})
    add_custom_command(OUTPUT ${name}.c DEPENDS ${files} embed.cmake VERBATIM
        COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${name}.c "-DFILES=${files}"
                -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)
    target_sources(${target} PRIVATE ${name}.c)
endfunction()

# ---- The library ----

sources_in(library base image model engine engine/reference engine/cpu engine/gl api)
add_library(srcnn_library STATIC ${library})
embed(srcnn_library embedded_shaders ../shaders/*)
embed(srcnn_library embedded_models ../models/*.safetensors)
set_target_properties(srcnn_library PROPERTIES OUTPUT_NAME srcnn)
target_compile_definitions(srcnn_library PRIVATE SRCNN_VERSION="${PROJECT_VERSION}" GLEW_NO_GLU)
target_include_directories(srcnn_library PUBLIC .)
target_link_libraries(srcnn_library
    PUBLIC Threads::Threads m
    PRIVATE PkgConfig::cjson GLEW::GLEW OpenGL::OpenGL OpenGL::EGL)

# ---- File formats ----

sources_in(io io io/formats)
list(FILTER io EXCLUDE REGEX "/formats/(lib|isal)[^/]*$")
add_library(srcnn_io STATIC ${io})

# If its pkg-config modules are there, defines HAVE_<NAME> and adds io/formats/<name>*.c.
function(optional_library name)
    string(TOUPPER HAVE_${name} symbol)
    if(SRCNN_OPTIONAL_CODECS)
        pkg_check_modules(${name} IMPORTED_TARGET ${ARGN})
    endif()
    if(SRCNN_OPTIONAL_CODECS AND ${name}_FOUND)
        file(GLOB sources CONFIGURE_DEPENDS io/formats/${name}*.c)
        target_sources(srcnn_io PRIVATE ${sources})
        target_compile_definitions(srcnn_io PRIVATE ${symbol})
        target_link_libraries(srcnn_io PRIVATE PkgConfig::${name})
    endif()
endfunction()
optional_library(libjpeg libjpeg)
optional_library(libpng libpng)
optional_library(isal libisal)
optional_library(libwebp libwebp libwebpdemux libwebpmux)
optional_library(libtiff libtiff-4)
optional_library(lcms lcms2)
target_include_directories(srcnn_io SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(srcnn_io PUBLIC srcnn_library)
# stb shifts into sign bits on purpose.
set_source_files_properties(io/formats/stb_libraries.c PROPERTIES
    COMPILE_OPTIONS "-w;-fwrapv;-fno-sanitize=shift")

# ---- The program ----

sources_in(cli cli cli/upscale cli/assess)
add_executable(srcnn ${cli})
embed(srcnn embedded_page cli/assess/*.html cli/assess/*.js)
target_link_libraries(srcnn PRIVATE srcnn_io glfw PkgConfig::cjson)
