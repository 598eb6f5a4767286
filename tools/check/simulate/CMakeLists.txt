# The engine that runs kernels on Oclgrind. api/ is the OpenCL driver that the program calls, code/ reads and
# prepares its kernels, and checks/ watches them run.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(cltally_check_plugin MODULE ${sources})
set_target_properties(cltally_check_plugin PROPERTIES
  OUTPUT_NAME cltally-check.so PREFIX "" SUFFIX ""
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/cltally"
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(cltally_check_plugin SYSTEM PRIVATE
  "${OCLGRIND_INCLUDE_DIR}" "${OCLGRIND_LLVM_INCLUDE_DIR}")
target_compile_definitions(cltally_check_plugin PRIVATE CLTALLY_VERSION_TEXT="${PROJECT_VERSION}")
# Oclgrind unloads its plug-ins with each context although this one's state must last.
target_link_options(cltally_check_plugin PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)
target_link_libraries(cltally_check_plugin PRIVATE
  cltally_check_intercept cltally_check_findings "${OCLGRIND_LIBRARY}" "${OCLGRIND_LLVM_LIBRARY}")
