if(NOT TARGET cltally_test_support OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  cltally_skip_tests("the tests of faults" "Linux, and what the library's tests need")
  return()
endif()
add_compile_options(-O0)

add_library(cltally_sample_jobs OBJECT ../library/main.cpp operations.cpp)
target_link_libraries(cltally_sample_jobs PUBLIC cltally_test_support)

add_executable(cltally_fault_tests cache_test.cpp driver_test.cpp entry_points.cpp injection_test.cpp
                                   kept_state_test.cpp ledger.cpp limits_test.cpp recovery_test.cpp)
target_include_directories(cltally_fault_tests PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(cltally_fault_tests PRIVATE cltally_sample_jobs ${CMAKE_DL_LIBS})
# The program defines nearly all that it takes from the OpenCL loader.
target_link_options(cltally_fault_tests PRIVATE LINKER:--no-as-needed)

set(CLTALLY_SANITIZED_TESTS "" CACHE STRING "Files of tests/library to add to cltally_thread_tests")
list(TRANSFORM CLTALLY_SANITIZED_TESTS PREPEND ../library/ OUTPUT_VARIABLE borrowed)
add_executable(cltally_thread_tests threads_test.cpp ${borrowed})
target_link_libraries(cltally_thread_tests PRIVATE cltally_sample_jobs)

function(cltally_fault_test name device path)
  add_test(NAME faults.${name} COMMAND ${ARGN})
  set_tests_properties(faults.${name} PROPERTIES
    ENVIRONMENT "CLTALLY_DEVICE=${device};CLTALLY_PATH=${path};CLTALLY_TUNING=tiny;CLTALLY_CACHE_DIR="
    SKIP_RETURN_CODE 77
    TIMEOUT 900)
endfunction()

cltally_fault_test(cpu cpu cpu cltally_fault_tests)
cltally_fault_test(portable cpu portable cltally_fault_tests --gtest_filter=-Cache*:Limits*:*SmallCalls*)
cltally_fault_test(nvidia NVIDIA nvidia cltally_fault_tests --needs-nvidia --gtest_filter=-Limits*)
cltally_fault_test(threads cpu portable cltally_thread_tests --gtest_filter=Threads*)
set_tests_properties(faults.cpu faults.portable faults.threads PROPERTIES LABELS long)

add_test(NAME faults.entry_points
  COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DLIBRARY=$<TARGET_FILE:cltally>"
          "-DPROGRAM=$<TARGET_FILE:cltally_fault_tests>" -P "${CMAKE_CURRENT_SOURCE_DIR}/all_entry_points.cmake")
