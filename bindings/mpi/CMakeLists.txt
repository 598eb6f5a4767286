# MPI's C interface is used, from C++.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 2.2 QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "Skipping cltally::mpi, which needs MPI. On Debian or Ubuntu: apt-get install libopenmpi-dev")
  return()
endif()

add_library(cltally_mpi STATIC communicator.cpp)
add_library(cltally::mpi ALIAS cltally_mpi)
set_target_properties(cltally_mpi PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(cltally_mpi PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(cltally_mpi PUBLIC cltally::cltally MPI::MPI_CXX)
