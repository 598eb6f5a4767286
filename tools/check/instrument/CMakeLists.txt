# The engine behind --native. rewrite/ puts the checks of device/ into a kernel's source, and is the only part that
# includes Clang's headers. The rest runs the result on the program's own device and reads its log.
set(device_files protocol.h log.cl races.cl memory.cl arithmetic.cl)
set(device_runtime "")
foreach(name IN LISTS device_files)
  file(READ "device/${name}" text)
  string(APPEND device_runtime "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "device/${name}")
endforeach()
file(READ "${CLTALLY_OPENCL_BASE_HEADER}" opencl_base_header)
configure_file(embedded.cpp.in embedded.cpp @ONLY)

file(GLOB rewriter_sources CONFIGURE_DEPENDS rewrite/*.cpp)
add_library(cltally_check_rewriter OBJECT ${rewriter_sources})
set_target_properties(cltally_check_rewriter PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(cltally_check_rewriter SYSTEM PRIVATE "${CLTALLY_CLANG_ROOT}/include")
target_link_libraries(cltally_check_rewriter PRIVATE cltally_check_intercept)
# It runs once for each kernel, and Clang's headers take far longer to optimise than that saves.
target_compile_options(cltally_check_rewriter PRIVATE -O0)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(cltally_check_native MODULE ${sources} "${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp")
set_target_properties(cltally_check_native PROPERTIES
  OUTPUT_NAME cltally-check-native.so PREFIX "" SUFFIX ""
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/cltally"
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  INSTALL_RPATH_USE_LINK_PATH ON)
target_link_options(cltally_check_native PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)
target_link_libraries(cltally_check_native PRIVATE cltally_check_rewriter cltally_check_intercept cltally_check_findings
                      "${CLTALLY_CLANG_LIBRARY}" "${CLTALLY_LLVM_LIBRARY}")
