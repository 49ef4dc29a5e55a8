# CMAKE_C_FLAGS brings the sanitizers: see tests/fuzz/run.
foreach(target srcnn_objects srcnn_io)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()
foreach(name boxes metadata model picture y4m)
    add_executable(fuzz_${name} ${name}.c)
    target_link_libraries(fuzz_${name} PRIVATE srcnn_io -fsanitize=fuzzer)
endforeach()
