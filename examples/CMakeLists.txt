# Each example checks its own result, and says so by its exit status.
foreach(example azimuthal/azimuthal hull/hull tomography/tomography
        jobs/append jobs/bincount jobs/highest_point jobs/running_sum jobs/sum)
  cmake_path(GET example FILENAME name)
  add_executable(example_${name} ${example}.cpp)
  target_include_directories(example_${name} PRIVATE .)
  target_compile_definitions(example_${name} PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
  target_link_libraries(example_${name} PRIVATE cltally::cltally)
  add_test(NAME example.${name} COMMAND example_${name})
endforeach()

add_subdirectory(c)
add_subdirectory(mpi)
