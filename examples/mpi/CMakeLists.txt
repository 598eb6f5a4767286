if(TARGET cltally::mpi)
  add_executable(cltally_particles particles.cpp)
  target_link_libraries(cltally_particles PRIVATE cltally::mpi)
endif()
