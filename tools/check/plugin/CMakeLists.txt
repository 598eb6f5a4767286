# Loaded into the user's program. api/ is the OpenCL driver that it calls, code/ reads and prepares its
# kernels, and checks/ watches them run.
add_library(cltally_check_plugin MODULE
  host_state.cpp
  journal.cpp
  observer.cpp
  oclgrind_internals.cpp
  api/arguments.cpp
  api/build_log.cpp
  api/device.cpp
  api/error_words.cpp
  api/events.cpp
  api/failures.cpp
  api/guard.cpp
  api/icd.cpp
  api/launches.cpp
  api/memory.cpp
  api/programs.cpp
  api/signature.cpp
  checks/barriers.cpp
  checks/bounds.cpp
  checks/coverage.cpp
  checks/definedness.cpp
  checks/kernel_check.cpp
  checks/launch.cpp
  checks/origins.cpp
  checks/race_report.cpp
  checks/races.cpp
  checks/readback.cpp
  checks/taint.cpp
  code/element.cpp
  code/intrinsics.cpp
  code/ir.cpp
  code/kernel_facts.cpp
  code/pass_entry.cpp
  code/prepare.cpp
  code/replacement.cpp
  code/source.cpp)
set_target_properties(cltally_check_plugin PROPERTIES
  OUTPUT_NAME "${plugin_file}" PREFIX "" SUFFIX ""
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/cltally"
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(cltally_check_plugin SYSTEM PRIVATE
  "${OCLGRIND_INCLUDE_DIR}" "${OCLGRIND_LLVM_INCLUDE_DIR}" ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(cltally_check_plugin PRIVATE CLTALLY_VERSION_TEXT="${PROJECT_VERSION}")
# Oclgrind has no RTTI, and it unloads its plug-ins with each context although this one's state must last.
target_compile_options(cltally_check_plugin PRIVATE -fno-rtti)
target_link_options(cltally_check_plugin PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)
# As a header, fmt triples the time to compile a file. But a static one may not suit a module.
get_target_property(fmt_kind fmt::fmt TYPE)
target_link_libraries(cltally_check_plugin PRIVATE
  "$<IF:$<STREQUAL:${fmt_kind},SHARED_LIBRARY>,fmt::fmt,fmt::fmt-header-only>"
  cltally_check_findings "${OCLGRIND_LIBRARY}" "${OCLGRIND_LLVM_LIBRARY}" ${CMAKE_DL_LIBS})
