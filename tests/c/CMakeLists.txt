find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  cltally_skip_tests("the tests of the C interface" "cmocka")
  return()
endif()

find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cltally_c_tests ${sources})
set_target_properties(cltally_c_tests PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
target_compile_options(cltally_c_tests PRIVATE
  "$<$<C_COMPILER_ID:GNU,Clang>:-O0;-pedantic-errors;-Wstrict-prototypes;-Wno-unused-parameter>")
target_compile_definitions(cltally_c_tests PRIVATE
  CL_TARGET_OPENCL_VERSION=120 "EXPECTED_VERSION=\"${PROJECT_VERSION}\"")
target_include_directories(cltally_c_tests SYSTEM PRIVATE "${CMOCKA_INCLUDE_DIR}")
target_link_libraries(cltally_c_tests PRIVATE cltally::shared "${CMOCKA_LIBRARY}" Threads::Threads)

add_test(NAME c.interface COMMAND cltally_c_tests)
set_tests_properties(c.interface PROPERTIES ENVIRONMENT "CLTALLY_DEVICE=cpu;CLTALLY_CACHE_DIR=")
