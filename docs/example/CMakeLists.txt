cmake_minimum_required(VERSION 3.21)
project(enlarge LANGUAGES C)

if(SRCNN_URL)
    include(FetchContent)
    FetchContent_Declare(srcnn GIT_REPOSITORY ${SRCNN_URL} GIT_TAG origin/HEAD)
    FetchContent_MakeAvailable(srcnn)
else()
    find_package(srcnn 0.1 REQUIRED)
endif()

add_executable(enlarge enlarge.c)
target_link_libraries(enlarge PRIVATE srcnn::srcnn)

add_executable(enlarge_static enlarge.c)
target_link_libraries(enlarge_static PRIVATE srcnn::static)
