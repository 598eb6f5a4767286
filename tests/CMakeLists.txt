option(CLTALLY_REQUIRE_TESTS "Fail, rather than skip tests, when their dependencies are missing" OFF)

function(cltally_skip_tests tests dependencies)
  if(CLTALLY_REQUIRE_TESTS)
    message(FATAL_ERROR "Cannot build ${tests}: they need ${dependencies}")
  endif()
  message(STATUS "Skipping ${tests}: they need ${dependencies}")
endfunction()

add_subdirectory(library)
if(TARGET cltally_cli)
  add_subdirectory(cli)
  add_subdirectory(check)
endif()
