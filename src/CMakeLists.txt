file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/*.cl" "${PROJECT_SOURCE_DIR}/src/*.cl")
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/embedded_kernels.inc")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${embedded}"
          -P "${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake"
  DEPENDS ${kernel_files} "${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake"
  COMMENT "Embedding the kernels"
  VERBATIM)
add_custom_target(cltally_embedded DEPENDS "${embedded}")  # For the linter.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/*.cpp" "${PROJECT_SOURCE_DIR}/bindings/c/*.cpp")
set(checked "${CMAKE_CURRENT_BINARY_DIR}/kernel_macros.checked")
add_custom_command(
  OUTPUT "${checked}"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -P "${PROJECT_SOURCE_DIR}/cmake/check_kernel_macros.cmake"
  COMMAND "${CMAKE_COMMAND}" -E touch "${checked}"
  DEPENDS ${kernel_files} ${sources} "${PROJECT_SOURCE_DIR}/cmake/check_kernel_macros.cmake"
  COMMENT "Checking the kernels' macros"
  VERBATIM)
add_library(cltally STATIC ${sources} "${embedded}" "${checked}")
set_target_properties(cltally PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(WIN32 AND NOT MINGW)
  set_target_properties(cltally PROPERTIES OUTPUT_NAME cltally_static)  # cltally.lib is the import library.
endif()
target_compile_features(cltally PUBLIC cxx_std_20)
target_compile_definitions(cltally PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(cltally
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
find_package(Threads REQUIRED)
target_link_libraries(cltally PUBLIC OpenCL::OpenCL PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(../bindings/c/boundary.cpp PROPERTIES
  COMPILE_DEFINITIONS "CLTALLY_VERSION_TEXT=\"${PROJECT_VERSION}\"")

# What is installed. It is linked from the static library's objects, so that they are compiled once.
add_library(cltally_shared SHARED $<TARGET_OBJECTS:cltally>)
add_library(cltally::shared ALIAS cltally_shared)
add_dependencies(cltally_shared cltally)
# Before 1.0, a minor version may change the binary interface.
set_target_properties(cltally_shared PROPERTIES
  OUTPUT_NAME cltally EXPORT_NAME cltally LINKER_LANGUAGE CXX
  VERSION "${PROJECT_VERSION}" SOVERSION "${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}")
target_include_directories(cltally_shared INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(cltally_shared PUBLIC OpenCL::OpenCL PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
include("${PROJECT_SOURCE_DIR}/cmake/exports.cmake")
if(NOT CLTALLY_INSTALL)
  set_target_properties(cltally_shared PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# A parent project in C alone can neither link the static library nor be asked for C++20.
if(parent_lacks_cxx)
  add_library(cltally::cltally ALIAS cltally_shared)
  target_compile_features(cltally_shared INTERFACE $<INSTALL_INTERFACE:cxx_std_20>)
else()
  add_library(cltally::cltally ALIAS cltally)
  target_compile_features(cltally_shared INTERFACE cxx_std_20)
endif()
