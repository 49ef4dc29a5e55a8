# libsrcnn. The program and the tests link srcnn_objects, whose inner functions they share.
find_package(Threads REQUIRED)
find_path(CJSON_INCLUDE_DIR cJSON.h PATH_SUFFIXES cjson REQUIRED)
find_library(CJSON_LIBRARY cjson REQUIRED)

sources_in(library base image model engine engine/reference engine/cpu engine/gpu api)
add_library(srcnn_objects OBJECT ${library})
embed(srcnn_objects embedded_models ../models/*.safetensors)
set_target_properties(srcnn_objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_compile_definitions(srcnn_objects PRIVATE SRCNN_VERSION="${PROJECT_VERSION}" GLEW_NO_GLU)
target_compile_options(srcnn_objects PRIVATE -fno-lto) # objcopy cannot hide names in LTO objects
target_include_directories(srcnn_objects PUBLIC .)
target_include_directories(srcnn_objects SYSTEM PUBLIC ${CJSON_INCLUDE_DIR})
set(dependencies ${CJSON_LIBRARY} ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)

if(SRCNN_OPENGL)
    find_package(GLEW REQUIRED)
    sources_in(gl engine/gl)
    if(WIN32 OR APPLE)
        find_package(OpenGL REQUIRED)
        list(TRANSFORM gl REPLACE "/(egl|host_context)\\.c" "/\\1_absent.c")
        list(APPEND dependencies ${GLEW_LIBRARIES} ${OPENGL_gl_LIBRARY})
    else()
        find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL GLX)
        list(APPEND dependencies
            ${GLEW_LIBRARIES} ${OPENGL_opengl_LIBRARY} ${OPENGL_egl_LIBRARY} ${OPENGL_glx_LIBRARY})
    endif()
    target_sources(srcnn_objects PRIVATE ${gl})
    target_include_directories(srcnn_objects SYSTEM PRIVATE
        ${GLEW_INCLUDE_DIRS} ${OPENGL_INCLUDE_DIR})
    embed(srcnn_objects embedded_shaders ../shaders/*.*)
else()
    target_sources(srcnn_objects PRIVATE engine/gl/gl_engine_absent.c)
endif()

# Vulkan leaves some work to OpenGL. Its loader is not linked, but opened when a run needs it.
if(SRCNN_OPENGL AND SRCNN_VULKAN)
    find_path(VULKAN_INCLUDE_DIR vulkan/vulkan_core.h)
else()
    unset(VULKAN_INCLUDE_DIR CACHE)
endif()
if(VULKAN_INCLUDE_DIR)
    sources_in(vulkan engine/vulkan)
    target_sources(srcnn_objects PRIVATE ${vulkan})
    target_include_directories(srcnn_objects SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR})
    embed(srcnn_objects embedded_spirv ../shaders/vulkan/compiled/*.spv)
else()
    target_sources(srcnn_objects PRIVATE engine/vulkan/vulkan_engine_absent.c)
endif()
target_link_libraries(srcnn_objects PUBLIC ${dependencies})

add_library(srcnn_shared SHARED $<TARGET_OBJECTS:srcnn_objects>)
set_target_properties(srcnn_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
if(WIN32) # which has no visibility, and takes a list of exports
    file(READ srcnn.h header)
    string(REGEX MATCHALL "\n[a-z][^\n(]*srcnn_[a-z_]+\\(" exports "${header}")
    list(TRANSFORM exports REPLACE ".*[ *](srcnn_[a-z_]+)\\($" "\\1")
    list(JOIN exports "\n" exports)
    file(CONFIGURE OUTPUT srcnn.def CONTENT "EXPORTS\n${exports}\n")
    target_sources(srcnn_shared PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/srcnn.def)
elseif(NOT APPLE) # where the linker would add names of its own
    file(CONFIGURE OUTPUT srcnn.map CONTENT "{ global: srcnn_*; local: *; };\n")
    target_link_options(srcnn_shared PRIVATE
        "-Wl,--version-script=${CMAKE_CURRENT_BINARY_DIR}/srcnn.map")
endif()

# Joined into one object, the inner names can be made local, and so clash with none of a program's.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    add_custom_command(OUTPUT joined.o DEPENDS srcnn_objects $<TARGET_OBJECTS:srcnn_objects>
        COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o joined.o $<TARGET_OBJECTS:srcnn_objects>
        COMMAND ${CMAKE_OBJCOPY} --localize-hidden joined.o
        COMMAND_EXPAND_LISTS VERBATIM)
    add_library(srcnn_static STATIC ${CMAKE_CURRENT_BINARY_DIR}/joined.o)
else()
    add_library(srcnn_static STATIC $<TARGET_OBJECTS:srcnn_objects>)
endif()

configure_file(srcnn.h include/srcnn.h COPYONLY)
foreach(target srcnn_shared srcnn_static)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME srcnn LINKER_LANGUAGE C)
    target_link_libraries(${target} PRIVATE ${dependencies})
    target_include_directories(${target} INTERFACE
        $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
set_target_properties(srcnn_shared PROPERTIES EXPORT_NAME srcnn)
set_target_properties(srcnn_static PROPERTIES EXPORT_NAME static)
add_library(srcnn::srcnn ALIAS srcnn_shared)
add_library(srcnn::static ALIAS srcnn_static)
