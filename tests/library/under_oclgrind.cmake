# Runs the Simulated tests under Oclgrind. It exits 0 after finding faults, so any report fails the test.
# Needs OCLGRIND, TESTS and LOG.
file(REMOVE "${LOG}")
execute_process(
  COMMAND "${OCLGRIND}" --data-races --uniform-writes --compute-units 4 --max-errors 20 --log "${LOG}"
          "${TESTS}" --gtest_filter=Simulated.*
  RESULT_VARIABLE status)

if(NOT EXISTS "${LOG}")
  message(FATAL_ERROR "Oclgrind ran nothing (status ${status})")
endif()
file(READ "${LOG}" reports)
if(NOT reports STREQUAL "")
  message("${reports}")
  message(FATAL_ERROR "Oclgrind reported faults")
endif()
if(NOT status EQUAL 0)
  message(FATAL_ERROR "The tests failed under Oclgrind (status ${status})")
endif()
