find_package(Python3 COMPONENTS Interpreter QUIET)
if(Python3_FOUND)
  execute_process(COMMAND "${Python3_EXECUTABLE}" -c "import numpy, pyopencl, pytest"
                  RESULT_VARIABLE lacks_modules OUTPUT_QUIET ERROR_QUIET)
endif()
if(NOT TARGET cltally_check_plugin OR NOT Python3_FOUND OR lacks_modules)
  cltally_skip_tests("the tests of `cltally check`" "Oclgrind, NumPy, PyOpenCL and pytest")
  return()
endif()

find_package(Threads REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_executable(check_c_host hosts/c_host.c)
add_executable(check_cpp_host hosts/cpp_host.cpp)
add_executable(check_waits_host hosts/waits_host.c)
target_link_libraries(check_c_host PRIVATE OpenCL::OpenCL)
target_link_libraries(check_cpp_host PRIVATE OpenCL::OpenCL Threads::Threads)
target_link_libraries(check_waits_host PRIVATE OpenCL::OpenCL)
target_compile_options(check_waits_host PRIVATE -g -O0)  # Its call stacks are tested.

find_library(CLBLAST_LIBRARY clblast)
find_path(CLBLAST_INCLUDE_DIR clblast_c.h)
if(CLBLAST_LIBRARY AND CLBLAST_INCLUDE_DIR)
  add_executable(check_clblast_host hosts/clblast_host.c)
  target_include_directories(check_clblast_host SYSTEM PRIVATE "${CLBLAST_INCLUDE_DIR}")
  target_link_libraries(check_clblast_host PRIVATE "${CLBLAST_LIBRARY}" OpenCL::OpenCL)
  set(clblast_host "$<TARGET_FILE:check_clblast_host>")
else()
  cltally_skip_tests("the tests of `cltally check` on CLBlast" "CLBlast")
endif()

set(engines simulator)
set(subjects faulty_kernels correct_kernels hosts waits libraries report command sweep)
if(TARGET cltally_check_native)
  string(APPEND engines " native")
  list(APPEND subjects native native_features)
else()
  cltally_skip_tests("the tests of `cltally check --native`" "Clang's headers")
endif()

set(environment
  "CLTALLY_PROGRAM=$<TARGET_FILE:cltally_cli>"
  "CLTALLY_ENGINES=${engines}"
  "CLTALLY_C_HOST=$<TARGET_FILE:check_c_host>"
  "CLTALLY_CPP_HOST=$<TARGET_FILE:check_cpp_host>"
  "CLTALLY_WAITS_HOST=$<TARGET_FILE:check_waits_host>"
  "CLTALLY_CLBLAST_HOST=${clblast_host}"
  "CLTALLY_BUILD_FOLDER=${PROJECT_BINARY_DIR}"
  "CMAKE_COMMAND=${CMAKE_COMMAND}")
foreach(subject IN LISTS subjects)
  add_test(NAME check.${subject} COMMAND "${Python3_EXECUTABLE}" -B -m pytest -q -p no:cacheprovider
                                         "${CMAKE_CURRENT_SOURCE_DIR}/test_${subject}.py")
  set_tests_properties(check.${subject} PROPERTIES ENVIRONMENT "${environment}")
  if(subject MATCHES "kernels|libraries|sweep|native")
    set_tests_properties(check.${subject} PROPERTIES LABELS long)
  endif()
endforeach()
