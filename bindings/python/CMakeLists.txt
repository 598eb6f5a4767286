# The package. Outside pip it is laid out in the build folder: put build/python on PYTHONPATH.
if(Python3_EXECUTABLE AND NOT SKBUILD)
  set(Python_EXECUTABLE "${Python3_EXECUTABLE}")
endif()
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                  OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind 3.1 QUIET CONFIG HINTS "${nanobind_folder}")
endif()
if(NOT nanobind_FOUND)
  set(needs "Python 3.10 or later with its headers (python3-dev), and nanobind 3.1")
  if(SKBUILD)
    message(FATAL_ERROR "The Python module needs ${needs}")
  endif()
  cltally_skip_tests("the Python module and its tests" "${needs}")
  return()
endif()

file(GLOB bindings CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(cltally_python NB_DOMAIN cltally NB_SUPPRESS_WARNINGS ${bindings})
target_link_libraries(cltally_python PRIVATE cltally::cltally)
target_compile_definitions(cltally_python PRIVATE "CLTALLY_PYTHON_VERSION=\"${PROJECT_VERSION}\"")
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(cltally_python PRIVATE LINKER:--exclude-libs,ALL)
endif()
set(package "${CMAKE_CURRENT_BINARY_DIR}/cltally")
set_target_properties(cltally_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "$<1:${package}>"
                                                PYTHON_EXECUTABLE "${Python_EXECUTABLE}")
# nanobind's own sources are not written for our warnings.
target_compile_options(nanobind-static PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-w>)

if(SKBUILD)
  install(TARGETS cltally_python LIBRARY DESTINATION cltally)
  return()
endif()
file(MAKE_DIRECTORY "${package}/torch")
file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/cltally"
     cltally/*.py* cltally/py.typed cltally/torch/*.py)
foreach(module IN LISTS modules)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/cltally/${module}" "${package}/${module}" SYMBOLIC COPY_ON_ERROR)
endforeach()

if(CLTALLY_BUILD_BENCH)
  # The C++ side of bench/call_overhead.py.
  add_library(cltally_call_overhead MODULE "${PROJECT_SOURCE_DIR}/bench/native/call_overhead.cpp")
  target_link_libraries(cltally_call_overhead PRIVATE cltally::cltally)
  set_target_properties(cltally_call_overhead PROPERTIES
    PREFIX "" OUTPUT_NAME native-calls SUFFIX .so LIBRARY_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>")
endif()
