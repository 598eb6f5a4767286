find_package(fmt 8 QUIET)
find_package(nlohmann_json 3 QUIET)
if(NOT fmt_FOUND OR NOT nlohmann_json_FOUND)
  return()  # The program needs both too, and ../cli says what to install.
endif()

# The simulator's plug-in uses Oclgrind's C++ interface, so it needs the headers of the very LLVM inside Oclgrind.
find_path(OCLGRIND_INCLUDE_DIR oclgrind/Plugin.h)
find_library(OCLGRIND_LIBRARY oclgrind)
find_library(OCLGRIND_ICD_LIBRARY oclgrind-rt-icd PATH_SUFFIXES oclgrind ../oclgrind)
find_path(OCLGRIND_LLVM_INCLUDE_DIR llvm/Passes/PassPlugin.h PATHS /usr/lib/llvm-14/include /usr/lib64/llvm14/include
          NO_DEFAULT_PATH)
find_library(OCLGRIND_LLVM_LIBRARY LLVM-14 HINTS "${OCLGRIND_LLVM_INCLUDE_DIR}/../lib")
if(OCLGRIND_LIBRARY)
  file(STRINGS "${OCLGRIND_LIBRARY}" oclgrind_uses_llvm_14 REGEX "^libLLVM-14" LIMIT_COUNT 1)
endif()

# As a header, fmt triples the time to compile a file. But a static one may not suit a module.
get_target_property(fmt_kind fmt::fmt TYPE)
set(fmt_for_modules "$<IF:$<STREQUAL:${fmt_kind},SHARED_LIBRARY>,fmt::fmt,fmt::fmt-header-only>")

add_library(cltally_check_findings OBJECT report/finding.cpp)
target_include_directories(cltally_check_findings PUBLIC "${PROJECT_SOURCE_DIR}/tools")
target_link_libraries(cltally_check_findings PUBLIC nlohmann_json::nlohmann_json)

# What every engine loads into the user's program: the checks on its calls, and the words for all faults.
file(GLOB intercept_sources CONFIGURE_DEPENDS intercept/*.cpp report/*faults.cpp)
add_library(cltally_check_intercept OBJECT EXCLUDE_FROM_ALL ${intercept_sources})
target_include_directories(cltally_check_intercept PUBLIC "${PROJECT_SOURCE_DIR}/tools")
target_include_directories(cltally_check_intercept SYSTEM PUBLIC ${OpenCL_INCLUDE_DIRS})
target_compile_options(cltally_check_intercept PUBLIC -fno-rtti)  # Oclgrind has none.
target_link_libraries(cltally_check_intercept PUBLIC "${fmt_for_modules}" ${CMAKE_DL_LIBS})
set_target_properties(cltally_check_findings cltally_check_intercept PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

file(GLOB driver_sources CONFIGURE_DEPENDS driver/*.cpp)
add_library(cltally_check STATIC check.cpp report/causes.cpp report/report.cpp report/suppressions.cpp
            ${driver_sources})
target_include_directories(cltally_check PUBLIC "${PROJECT_SOURCE_DIR}/tools")
target_link_libraries(cltally_check PRIVATE cltally_check_findings fmt::fmt)

set(simulator "")
if(OCLGRIND_INCLUDE_DIR AND OCLGRIND_ICD_LIBRARY AND OCLGRIND_LLVM_INCLUDE_DIR AND OCLGRIND_LLVM_LIBRARY
   AND oclgrind_uses_llvm_14)
  set(simulator "${OCLGRIND_ICD_LIBRARY}")
  add_subdirectory(simulate)
  add_dependencies(cltally_check cltally_check_plugin)
else()
  message(STATUS "Oclgrind 21.10 with LLVM 14 not found: `cltally check` will have no simulator")
endif()

# The engine for --native takes any Clang from 14 on. The folder that CLTALLY_CLANG_ROOT names holds include/ and lib/.
file(GLOB llvm_folders /usr/lib/llvm-* /usr/lib64/llvm*)
list(SORT llvm_folders COMPARE NATURAL ORDER DESCENDING)
list(FILTER llvm_folders EXCLUDE REGEX "llvm-?([0-9]|1[0-3])$")
find_path(CLTALLY_CLANG_ROOT include/clang/Tooling/Tooling.h PATHS ${llvm_folders} ${CMAKE_PREFIX_PATH} /usr NO_DEFAULT_PATH)
find_library(CLTALLY_CLANG_LIBRARY clang-cpp PATHS "${CLTALLY_CLANG_ROOT}" PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH)
find_library(CLTALLY_LLVM_LIBRARY LLVM PATHS "${CLTALLY_CLANG_ROOT}" PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH)
file(GLOB clang_header_folders "${CLTALLY_CLANG_ROOT}/lib*/clang/*/include")
find_file(CLTALLY_OPENCL_BASE_HEADER opencl-c-base.h PATHS ${clang_header_folders} NO_DEFAULT_PATH)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CLTALLY_CLANG_LIBRARY AND CLTALLY_LLVM_LIBRARY AND CLTALLY_OPENCL_BASE_HEADER)
  add_subdirectory(instrument)
  add_dependencies(cltally_check cltally_check_native)
else()
  message(STATUS "Clang's headers not found: `cltally check --native` will say what to install")
endif()

# Both places are relative to the program, so that a build or an installation can be moved.
file(RELATIVE_PATH plugins_installed "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/cltally")
set_source_files_properties(driver/runner.cpp PROPERTIES COMPILE_DEFINITIONS
  "CLTALLY_OCLGRIND_ICD=\"${simulator}\";CLTALLY_PLUGINS_INSTALLED=\"${plugins_installed}\";CLTALLY_PLUGINS_BUILT=\"../lib/cltally\"")
