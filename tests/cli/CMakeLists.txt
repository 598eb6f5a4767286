find_package(GTest QUIET)
if(GTest_FOUND AND TARGET GTest::gmock)
  add_executable(cltally_cli_io_tests npy_reader_test.cpp output_file_test.cpp text_cell_test.cpp
                                      text_layout_test.cpp)
  target_link_libraries(cltally_cli_io_tests PRIVATE cltally_cli_io GTest::gmock GTest::gtest_main)
  add_test(NAME cli.io COMMAND cltally_cli_io_tests)
else()
  cltally_skip_tests("the tests of the readers" "GoogleTest and GoogleMock")
endif()

find_package(Python3 COMPONENTS Interpreter QUIET)
if(Python3_FOUND)
  execute_process(COMMAND "${Python3_EXECUTABLE}" -c "import numpy, pytest"
                  RESULT_VARIABLE lacks_modules OUTPUT_QUIET ERROR_QUIET)
endif()
if(Python3_FOUND AND NOT lacks_modules)
  add_test(NAME cli.program
           COMMAND "${Python3_EXECUTABLE}" -B -m pytest -q -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(cli.program PROPERTIES ENVIRONMENT "CLTALLY_PROGRAM=$<TARGET_FILE:cltally_cli>")
else()
  cltally_skip_tests("the tests of the cltally program" "NumPy and pytest")
endif()
