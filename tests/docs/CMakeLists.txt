find_package(GTest QUIET)
find_package(Python3 COMPONENTS Interpreter QUIET)
if(NOT TARGET GTest::gmock OR NOT Python3_FOUND OR NOT TARGET cltally_c_test_support)
  cltally_skip_tests("the tests of the manual's code" "GoogleMock, cmocka and Python")
  return()
endif()

# Extracted now rather than in the build, so that the linter finds the files too.
set(script "${CMAKE_CURRENT_SOURCE_DIR}/snippets.py")
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages} "${script}")
execute_process(COMMAND "${Python3_EXECUTABLE}" -B "${script}" extract "${CMAKE_CURRENT_BINARY_DIR}"
                COMMAND_ERROR_IS_FATAL ANY)
add_test(NAME docs.complete COMMAND "${Python3_EXECUTABLE}" -B "${script}" check)

add_executable(cltally_docs_c c_test.c)
set_target_properties(cltally_docs_c PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
target_link_libraries(cltally_docs_c PRIVATE cltally_c_test_support)

add_executable(cltally_docs_cpp cpp_test.cpp)
target_link_libraries(cltally_docs_cpp PRIVATE cltally::shared GTest::gmock GTest::gtest_main)
target_include_directories(cltally_docs_cpp PRIVATE ../library)
target_compile_definitions(cltally_docs_cpp PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_compile_options(cltally_docs_cpp PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)

foreach(language IN ITEMS c cpp)
  target_include_directories(cltally_docs_${language} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
  add_test(NAME docs.${language} COMMAND cltally_docs_${language})
  set_tests_properties(docs.${language} PROPERTIES ENVIRONMENT "CLTALLY_DEVICE=cpu;CLTALLY_CACHE_DIR=")
endforeach()

if(TARGET cltally_cuda_stand_in)
  add_dependencies(cltally_docs_cpp cltally_cuda_stand_in)
  set_property(TEST docs.cpp APPEND PROPERTY ENVIRONMENT "LD_LIBRARY_PATH=$<TARGET_FILE_DIR:cltally_cuda_stand_in>")
endif()

if(TARGET cltally::mpi)
  add_executable(cltally_docs_mpi mpi_test.cpp)
  target_include_directories(cltally_docs_mpi PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(cltally_docs_mpi PRIVATE cltally::mpi GTest::gtest_main)
  target_compile_options(cltally_docs_mpi PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
  add_test(NAME docs.mpi COMMAND cltally_docs_mpi)
  # One process, for which Open MPI needs no daemon and no network.
  set_tests_properties(docs.mpi PROPERTIES ENVIRONMENT
    "CLTALLY_DEVICE=cpu;CLTALLY_CACHE_DIR=;OMPI_MCA_ess_singleton_isolated=1;OMPI_MCA_pml=ob1;OMPI_MCA_btl=self")
endif()
