find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  cltally_skip_tests("the tests of the C interface" "cmocka")
  return()
endif()

add_library(cltally_c_test_support STATIC support.c)
target_compile_options(cltally_c_test_support PUBLIC
  "$<$<C_COMPILER_ID:GNU,Clang>:-O0;-pedantic-errors;-Wstrict-prototypes;-Wno-unused-parameter>")
target_compile_definitions(cltally_c_test_support PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_include_directories(cltally_c_test_support PUBLIC .)
target_include_directories(cltally_c_test_support SYSTEM PUBLIC "${CMOCKA_INCLUDE_DIR}")
target_link_libraries(cltally_c_test_support PUBLIC cltally::shared "${CMOCKA_LIBRARY}")

find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *_test.c)
add_executable(cltally_c_tests main.c ${sources})
target_compile_definitions(cltally_c_tests PRIVATE "EXPECTED_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(cltally_c_tests PRIVATE cltally_c_test_support Threads::Threads)
set_target_properties(cltally_c_test_support cltally_c_tests PROPERTIES
  C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)

add_test(NAME c.interface COMMAND cltally_c_tests)
set_tests_properties(c.interface PROPERTIES ENVIRONMENT "CLTALLY_DEVICE=cpu;CLTALLY_CACHE_DIR=")

add_executable(cltally_c_at_exit at_exit.c)
target_link_libraries(cltally_c_at_exit PRIVATE cltally_c_test_support)
add_test(NAME c.at_exit COMMAND cltally_c_at_exit)
# glibc then spoils what is freed.
set_tests_properties(c.at_exit PROPERTIES ENVIRONMENT MALLOC_PERTURB_=65)
