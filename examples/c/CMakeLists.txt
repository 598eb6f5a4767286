add_executable(example_bounded_append_c bounded_append.c)
set_target_properties(example_bounded_append_c PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
target_link_libraries(example_bounded_append_c PRIVATE cltally::cltally)
add_test(NAME example.bounded_append_c COMMAND example_bounded_append_c "${CMAKE_CURRENT_SOURCE_DIR}/trace_rays.cl")
