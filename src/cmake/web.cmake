# libsrcnn as WebAssembly, the npm package around it, and the page: all of it in site/.
set(CJSON_SOURCE "" CACHE PATH "A folder that holds cJSON.c and cJSON.h")
set(site ${PROJECT_BINARY_DIR}/site)
set(package ${site}/srcnn)

sources_in(library base image model engine engine/reference engine/cpu engine/gpu engine/gl api web)
list(REMOVE_ITEM library base/loader.c model/builtin_files.c)
list(FILTER library EXCLUDE REGEX "/gl/(compute|srcnn915|step_by_step)\\.c")
list(TRANSFORM library REPLACE "/(egl|host_context)\\.c" "/\\1_absent.c")
add_executable(srcnn_wasm ${library} engine/gl/desktop_absent.c
    engine/vulkan/vulkan_engine_absent.c ${CJSON_SOURCE}/cJSON.c)
embed(srcnn_wasm embedded_shaders ../shaders/*.frag ../shaders/*.vert ../shaders/*.glsl)
set_source_files_properties(${CJSON_SOURCE}/cJSON.c PROPERTIES COMPILE_OPTIONS -w)
target_include_directories(srcnn_wasm PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(srcnn_wasm SYSTEM PRIVATE ${CJSON_SOURCE})
target_compile_definitions(srcnn_wasm PRIVATE SRCNN_VERSION="${PROJECT_VERSION}" CJSON_HIDE_SYMBOLS)
target_compile_options(srcnn_wasm PRIVATE -O3 -msimd128 -mnontrapping-fptoint -mbulk-memory)
# Without these, Winograd's mixing goes a lane at a time, and takes a quarter of the time.
set_source_files_properties(engine/cpu/kernel_wasm.c PROPERTIES
    COMPILE_FLAGS "-mllvm -enable-interleaved-mem-accesses -mllvm -enable-load-pre=false")

file(GLOB models CONFIGURE_DEPENDS ../models/*.safetensors)
list(TRANSFORM models REPLACE ".*/(.*)" "{.name = \"\\1\"}," OUTPUT_VARIABLE entries)
list(JOIN entries "\n" entries)
file(CONFIGURE OUTPUT model_files.inc CONTENT "${entries}\n")

# Under Node too it is given its bytes, so it needs none of Emscripten's code for Node.
set(exports _malloc,_free,_srcnn_close,_srcnn_end,_srcnn_model_free,_srcnn_model_scale)
set(webgl ${CMAKE_CURRENT_SOURCE_DIR}/web/webgl.js)
target_link_options(srcnn_wasm PRIVATE -O3 --no-entry -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web
    -sFILESYSTEM=0 -sALLOW_MEMORY_GROWTH -sTOTAL_STACK=1MB -sDYNAMIC_EXECUTION=0
    -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2 --js-library=${webgl}
    -sEXPORTED_FUNCTIONS=${exports} -sEXPORTED_RUNTIME_METHODS=ccall,HEAPU8)
set_target_properties(srcnn_wasm PROPERTIES
    OUTPUT_NAME srcnn RUNTIME_OUTPUT_DIRECTORY ${package} LINK_DEPENDS ${webgl})

function(copy_into folder)
    file(GLOB files CONFIGURE_DEPENDS ${ARGN})
    foreach(file IN LISTS files)
        get_filename_component(name ${file} NAME)
        configure_file(${file} ${folder}/${name} COPYONLY)
    endforeach()
endfunction()

configure_file(web/package/package.json.in ${package}/package.json @ONLY)
configure_file(../docs/web.md ${package}/README.md COPYONLY)
copy_into(${package} web/package/*.js web/package/*.ts ../LICENSE)
copy_into(${package}/models ${models})
copy_into(${site} web/page/* viewer/* ../samples/cat.jpg)
