# Runs the Simulated tests under Oclgrind, given OCLGRIND and TESTS. It exits 0 after finding faults, so
# anything on stderr fails the test. Its --log is no use here: each new context empties the file.
execute_process(
  COMMAND "${OCLGRIND}" --data-races --uniform-writes --compute-units 4 --max-errors 20
          "${TESTS}" --gtest_filter=Simulated.*
  RESULT_VARIABLE status
  ERROR_VARIABLE reports)

string(REGEX REPLACE "[0-9]+ warnings? generated\\.\n" "" reports "${reports}")
if(NOT reports STREQUAL "")
  message("${reports}")
  message(FATAL_ERROR "Oclgrind reported faults")
endif()
if(NOT status EQUAL 0)
  message(FATAL_ERROR "The tests failed under Oclgrind: ${status}")
endif()
