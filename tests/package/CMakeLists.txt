# .ci/packages tests the installed packages themselves.
find_package(Python3 COMPONENTS Interpreter QUIET)
if(Python3_FOUND)
  execute_process(COMMAND "${Python3_EXECUTABLE}" -c "import pytest"
                  RESULT_VARIABLE lacks_pytest OUTPUT_QUIET ERROR_QUIET)
endif()
if(NOT Python3_FOUND OR lacks_pytest)
  cltally_skip_tests("the test of the exported symbols" "pytest")
elseif(CLTALLY_INSTALL AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  add_test(NAME package.exports COMMAND "${Python3_EXECUTABLE}" -B -m pytest -q -p no:cacheprovider
                                        "${CMAKE_CURRENT_SOURCE_DIR}/test_exports.py")
  set_tests_properties(package.exports PROPERTIES ENVIRONMENT
    "NM=${CMAKE_NM};CLTALLY_SHARED=$<TARGET_FILE:cltally_shared>;CLTALLY_STATIC=$<TARGET_FILE:cltally>")
endif()

# Never built here: it gives the linter these files' flags.
add_library(cltally_consumer_sources OBJECT EXCLUDE_FROM_ALL consumer/bincount.c consumer/bincount.cpp)
target_link_libraries(cltally_consumer_sources PRIVATE cltally::cltally)
if(TARGET cltally::mpi)
  target_sources(cltally_consumer_sources PRIVATE consumer/bincount_mpi.cpp)
  target_link_libraries(cltally_consumer_sources PRIVATE cltally::mpi)
endif()
