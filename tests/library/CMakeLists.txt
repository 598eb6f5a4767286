find_package(Threads REQUIRED)
find_package(GTest QUIET)
find_package(rapidcheck QUIET)
find_path(MPFR_INCLUDE_DIR mpfr.h)
# Static where possible, so that the program can be carried to a machine that has only a GPU driver.
find_library(MPFR_LIBRARY NAMES libmpfr.a mpfr)
find_library(GMP_LIBRARY NAMES libgmp.a gmp)
if(NOT (GTest_FOUND AND rapidcheck_FOUND AND MPFR_INCLUDE_DIR AND MPFR_LIBRARY AND GMP_LIBRARY))
  cltally_skip_tests("the library's tests" "GoogleTest, RapidCheck, MPFR and GMP")
  return()
endif()

add_library(cltally_test_support STATIC
  support/binning_oracle.cpp
  support/child.cpp
  support/harness.cpp
  support/host_array.cpp
  support/moment_oracle.cpp
  support/oracle.cpp
  support/order_oracle.cpp
  support/samples.cpp
  support/workloads.cpp)
target_include_directories(cltally_test_support PUBLIC .)
target_include_directories(cltally_test_support SYSTEM PRIVATE "${MPFR_INCLUDE_DIR}")
target_compile_definitions(cltally_test_support PUBLIC CL_USE_DEPRECATED_OPENCL_1_2_APIS=)
target_link_libraries(cltally_test_support
  PUBLIC cltally::cltally OpenCL::OpenCL GTest::gtest Threads::Threads
  PRIVATE "${MPFR_LIBRARY}" "${GMP_LIBRARY}")

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(cltally_tests main.cpp ${test_sources})
target_link_libraries(cltally_tests PRIVATE cltally_test_support rapidcheck)
# The long loops are in the support library. Optimising the test bodies would only slow the build.
target_compile_options(cltally_tests PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)

function(cltally_library_test name device path)
  add_test(NAME library.${name} COMMAND ${ARGN})
  # Our disk cache is off: PoCL has its own, and compiles each kernel again to give us a binary.
  set_tests_properties(library.${name} PROPERTIES
    ENVIRONMENT "CLTALLY_DEVICE=${device};CLTALLY_PATH=${path};CLTALLY_CACHE_DIR="
    LABELS library
    SKIP_RETURN_CODE 77
    TIMEOUT 2400)
endfunction()

# These take PoCL longest to compile, and vary the host's side or the data more than the kernels.
string(JOIN : left_to_other_paths Absent.* Accumulators.* BinOverflow.* FromHost.*
  Carries.Accumulators Carries.EveryStrategyForBins Carries.SegmentsAndKeys
  Quantile.Is* Quantile.Follows* Quantile.Integers* Quantile.B* Quantile.Leaves* Quantile.Writes* Quantile.Reports*
  Ranking.Lowest* Ranking.Absent* GroupBy.Sums* GroupBy.Gives*)
string(JOIN : cpu_core Bincount.* Extreme.* Half.* Jobs.* Misuse.* Moments.* Oracle.* Queue.* Scan.* Select.* Sort.* Sum.*
  Type.* Value.*)
string(JOIN : portable_core Jobs.* Sizes.*)
cltally_library_test(cpu_core cpu cpu cltally_tests "--gtest_filter=${cpu_core}")
cltally_library_test(cpu_rest cpu cpu cltally_tests "--gtest_filter=-${cpu_core}")
cltally_library_test(portable_core cpu portable cltally_tests "--gtest_filter=${portable_core}")
cltally_library_test(portable_rest cpu portable cltally_tests "--gtest_filter=-${portable_core}:${left_to_other_paths}")
set_property(TEST library.cpu_rest library.portable_rest APPEND PROPERTY LABELS long)
# Without a history ctest cannot know that these are the longest and should start first.
set_tests_properties(library.cpu_rest library.portable_rest PROPERTIES COST 300)
set_tests_properties(library.cpu_core library.portable_core PROPERTIES COST 100)
cltally_library_test(nvidia NVIDIA nvidia cltally_tests --needs-nvidia)
cltally_library_test(cuda cuda:0 nvidia cltally_tests --needs-nvidia)
cltally_library_test(portable_on_nvidia NVIDIA portable cltally_tests --needs-nvidia)

find_program(OCLGRIND_PROGRAM oclgrind)
if(NOT OCLGRIND_PROGRAM)
  cltally_skip_tests("the race and bounds checks of the kernels" "Oclgrind")
  return()
endif()
foreach(path portable cpu)
  cltally_library_test(oclgrind_${path} Oclgrind ${path}
    "${CMAKE_COMMAND}" "-DOCLGRIND=${OCLGRIND_PROGRAM}" "-DTESTS=$<TARGET_FILE:cltally_tests>"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/under_oclgrind.cmake")
  set_property(TEST library.oclgrind_${path} APPEND PROPERTY LABELS long)
endforeach()
