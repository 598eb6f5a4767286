if(NOT TARGET cltally_test_support OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  cltally_skip_tests("the tests of the CUDA backend" "Linux, and what the library's tests need")
  return()
endif()
find_package(GTest REQUIRED)
find_package(Threads REQUIRED)
add_compile_options(-O0)

# One library under both of the driver's names.
set(stand_in "${CMAKE_CURRENT_BINARY_DIR}/stand_in")
add_library(cltally_cuda_stand_in MODULE stand_in.cpp)
target_compile_definitions(cltally_cuda_stand_in PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(cltally_cuda_stand_in PRIVATE OpenCL::OpenCL)
set_target_properties(cltally_cuda_stand_in PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY "$<1:${stand_in}>")
file(MAKE_DIRECTORY "${stand_in}")
file(CREATE_LINK libcuda.so.1 "${stand_in}/libnvidia-opencl.so.1" SYMBOLIC)

add_executable(cltally_cuda_tests cuda_test.cpp)
target_include_directories(cltally_cuda_tests PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(cltally_cuda_tests PRIVATE cltally::cltally GTest::gtest Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(cltally_cuda_tests cltally_cuda_stand_in)

set(on_stand_in "LD_LIBRARY_PATH=${stand_in};CLTALLY_PATH=;CLTALLY_TUNING=tiny;CLTALLY_CACHE_DIR=")
add_test(NAME cuda.stand_in COMMAND cltally_cuda_tests)
set_tests_properties(cuda.stand_in PROPERTIES ENVIRONMENT "${on_stand_in}" TIMEOUT 600)
add_test(NAME cuda.nvidia COMMAND cltally_cuda_tests)
set_tests_properties(cuda.nvidia PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)

if(TARGET cltally_python)
  get_target_property(python cltally_python PYTHON_EXECUTABLE)
  execute_process(COMMAND "${python}" -c "import numpy, pytest" RESULT_VARIABLE lacks_modules OUTPUT_QUIET ERROR_QUIET)
  if(lacks_modules)
    cltally_skip_tests("the tests of Python on CUDA" "numpy and pytest")
    return()
  endif()
  add_test(NAME cuda.python COMMAND "${python}" -B -m pytest -q -p no:cacheprovider test_stand_in.py
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(cuda.python PROPERTIES LABELS long TIMEOUT 600
    ENVIRONMENT "${on_stand_in};PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endif()
