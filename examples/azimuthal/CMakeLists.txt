add_executable(example_azimuthal azimuthal.cpp)
target_link_libraries(example_azimuthal PRIVATE cltally::cltally)
add_test(NAME example.azimuthal COMMAND example_azimuthal)
