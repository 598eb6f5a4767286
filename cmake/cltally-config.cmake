# find_package(cltally) gives cltally::cltally. With COMPONENTS mpi it gives cltally::mpi too.
include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
include("${CMAKE_CURRENT_LIST_DIR}/cltally-targets.cmake")

if("mpi" IN_LIST cltally_FIND_COMPONENTS AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/cltally-mpi-targets.cmake")
  find_package(MPI QUIET COMPONENTS CXX)
  if(MPI_CXX_FOUND)
    include("${CMAKE_CURRENT_LIST_DIR}/cltally-mpi-targets.cmake")
    set(cltally_mpi_FOUND TRUE)
  endif()
endif()

foreach(_cltally_component IN LISTS cltally_FIND_COMPONENTS)
  if(cltally_FIND_REQUIRED_${_cltally_component} AND NOT cltally_${_cltally_component}_FOUND)
    set(cltally_FOUND FALSE)
    set(cltally_NOT_FOUND_MESSAGE
        "There is no component ${_cltally_component}. The only one is mpi, which needs MPI now and when cltally is built.")
  endif()
endforeach()
