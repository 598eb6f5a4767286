if(NOT (TARGET cltally::mpi AND TARGET cltally_test_support AND MPIEXEC_EXECUTABLE))
  cltally_skip_tests("the tests across ranks" "Open MPI, and what the library's tests need")
  return()
endif()

add_executable(cltally_mpi_tests ranks_test.cpp)
target_link_libraries(cltally_mpi_tests PRIVATE cltally::mpi cltally_test_support)
target_compile_options(cltally_mpi_tests PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)

# For Open MPI: this machine alone, with more ranks than cores, and as root if need be. Others ignore these.
set(environment
  CLTALLY_CACHE_DIR=
  OMPI_ALLOW_RUN_AS_ROOT=1
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_btl=self,vader
  OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_oob_tcp_if_include=lo
  OMPI_MCA_plm=isolated
  OMPI_MCA_pml=ob1
  OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

function(cltally_mpi_test name ranks program)
  add_test(NAME mpi.${name}
           COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS} $<TARGET_FILE:${program}>)
  set_tests_properties(mpi.${name} PROPERTIES ENVIRONMENT "${environment}" LABELS mpi TIMEOUT 600 ${ARGN})
endfunction()

# One rank goes first, so that the others find their kernels in the driver's cache.
cltally_mpi_test(ranks_1 1 cltally_mpi_tests)
foreach(ranks 2 3 4)
  cltally_mpi_test(ranks_${ranks} ${ranks} cltally_mpi_tests DEPENDS mpi.ranks_1)
endforeach()
set_property(TEST mpi.ranks_1 mpi.ranks_2 mpi.ranks_3 mpi.ranks_4 APPEND PROPERTY LABELS long)

if(TARGET cltally_particles)
  # The totals are those of Python's math.fsum.
  string(JOIN "\n" expected
    "total charge -6816536.8519403851"
    "last running sum -6816536.8519403851"
    "highest charge 999596, of particle 921710"
    "in a cell 1365023727.084167"
    "in a cell -1369326772.7158234"
    "in a cell 1363287315.3635149"
    "in a cell -1365800806.5837989")
  cltally_mpi_test(example 3 cltally_particles DEPENDS mpi.ranks_1 PASS_REGULAR_EXPRESSION "${expected}")
endif()
