file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/*.cl")
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/embedded_kernels.inc")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}/kernels" "-DOUTPUT=${embedded}"
          -P "${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake"
  DEPENDS ${kernel_files} "${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake"
  COMMENT "Embedding the kernels"
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/*.cpp")
add_library(cltally STATIC ${sources} "${embedded}")
add_library(cltally::cltally ALIAS cltally)
set_target_properties(cltally PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(cltally PUBLIC cxx_std_20)
target_compile_definitions(cltally PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(cltally
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
find_package(Threads REQUIRED)
target_link_libraries(cltally PUBLIC OpenCL::OpenCL PRIVATE Threads::Threads)
