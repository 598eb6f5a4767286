# What .ci/systems cross-builds: cltally, and a user's programs on each of its libraries.
cmake_minimum_required(VERSION 3.21)
project(systems C CXX)

set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CLTALLY_INSTALL ON)
set(CLTALLY_PRECOMPILE ON)
# Only the headers of this machine's fmt suit another system.
add_library(fmt::fmt INTERFACE IMPORTED)
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY=1)
add_subdirectory(../.. cltally)
if(CLTALLY_BUILD_CLI AND NOT TARGET cltally_cli)
  message(FATAL_ERROR "The program was left out")
endif()

add_executable(c_on_shared ../package/consumer/bincount.c)
add_executable(cpp_on_shared ../package/consumer/bincount.cpp)
add_executable(cpp_on_static ../package/consumer/bincount.cpp)
target_link_libraries(c_on_shared PRIVATE cltally::shared)
target_link_libraries(cpp_on_shared PRIVATE cltally::shared)
target_link_libraries(cpp_on_static PRIVATE cltally::cltally)
