if(NOT TARGET cltally_python)
  return()
endif()
get_target_property(python cltally_python PYTHON_EXECUTABLE)
execute_process(COMMAND "${python}" -c "import distributed, hypothesis, ml_dtypes, numpy, pandas, polars, pyarrow, pyopencl, pytest"
                RESULT_VARIABLE lacks_modules OUTPUT_QUIET ERROR_QUIET)
if(lacks_modules)
  cltally_skip_tests("the Python tests" "numpy, ml_dtypes, pytest, hypothesis and pyopencl")
  return()
endif()

function(add_python_test name)
  add_test(NAME python.${name} COMMAND "${python}" -B -m pytest -q -p no:cacheprovider ${ARGN}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(python.${name} PROPERTIES LABELS long TIMEOUT 1200 ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;HYPOTHESIS_STORAGE_DIRECTORY=${CMAKE_CURRENT_BINARY_DIR}/hypothesis")
endfunction()

set(core test_arrays.py test_misuse.py test_operations.py)
list(TRANSFORM core PREPEND --ignore= OUTPUT_VARIABLE without_core)
add_python_test(core ${core})
add_python_test(rest ${without_core} --ignore test_mpi.py --ignore-glob test_torch_*.py)
set_tests_properties(python.core PROPERTIES LABELS "")
set_tests_properties(python.rest PROPERTIES COST 200 TIMEOUT 2400)

execute_process(COMMAND "${python}" -c "__import__('importlib.metadata').metadata.version('torch')"
                RESULT_VARIABLE lacks_torch OUTPUT_QUIET ERROR_QUIET)
if(lacks_torch)
  cltally_skip_tests("the tests of cltally.torch" "PyTorch")
else()
  add_python_test(torch test_torch_exact.py test_torch_functions.py)
endif()

execute_process(COMMAND "${python}" -c "import mpi4py" RESULT_VARIABLE lacks_mpi4py OUTPUT_QUIET ERROR_QUIET)
find_program(CLTALLY_MPIRUN mpirun)
if(CLTALLY_MPIRUN AND NOT lacks_mpi4py)
  add_python_test(mpi test_mpi.py)
elseif(CLTALLY_BUILD_MPI)
  cltally_skip_tests("the tests of cltally.mpi" "mpirun and mpi4py")
endif()

if(TARGET cltally_call_overhead)
  # The exit status reflects verification alone.
  add_test(NAME python.call_overhead COMMAND "${python}" -B "${PROJECT_SOURCE_DIR}/bench/call_overhead.py"
                                             --build "${PROJECT_BINARY_DIR}" --repeats 3)
  set_tests_properties(python.call_overhead PROPERTIES LABELS long)
endif()
