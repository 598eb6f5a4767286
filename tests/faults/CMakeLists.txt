if(NOT TARGET cltally_test_support OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  cltally_skip_tests("the tests of faults" "Linux, and what the library's tests need")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cltally_fault_tests ../library/main.cpp ${sources})
target_include_directories(cltally_fault_tests PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(cltally_fault_tests PRIVATE cltally_test_support ${CMAKE_DL_LIBS})
target_compile_options(cltally_fault_tests PRIVATE -O0)
# The program defines nearly all that it takes from the OpenCL loader.
target_link_options(cltally_fault_tests PRIVATE LINKER:--no-as-needed)

function(cltally_fault_test device path)
  add_test(NAME faults.${path} COMMAND cltally_fault_tests ${ARGN})
  set_tests_properties(faults.${path} PROPERTIES
    ENVIRONMENT "CLTALLY_DEVICE=${device};CLTALLY_PATH=${path};CLTALLY_TUNING=tiny;CLTALLY_CACHE_DIR="
    SKIP_RETURN_CODE 77
    TIMEOUT 900)
endfunction()

cltally_fault_test(cpu portable --gtest_filter=Injection*:Recovery*:Specification*)
cltally_fault_test(cpu cpu)
cltally_fault_test(NVIDIA nvidia --needs-nvidia)

add_test(NAME faults.entry_points
  COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DLIBRARY=$<TARGET_FILE:cltally>"
          "-DPROGRAM=$<TARGET_FILE:cltally_fault_tests>" -P "${CMAKE_CURRENT_SOURCE_DIR}/all_entry_points.cmake")
