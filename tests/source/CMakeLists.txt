add_test(NAME source.layers
         COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake")

# Each check must find the faults in a tree that has them.
set(faulty "${CMAKE_CURRENT_BINARY_DIR}/faulty")
file(WRITE "${faulty}/src/core/low.cpp" "#include \"ops/high.hpp\"\nclFinish(queue);\n")
file(WRITE "${faulty}/src/ops/high.hpp" "program.input(\"term\").define(\"MEAN\", 1).define(\"MAEN\", 1);\n")
file(WRITE "${faulty}/kernels/kernel.cl"
     "#define \${NAME}_SIZE 4\n#if MEAN && TERM_SIZE == 4\n#elif MEEN || TREM_SIZE\n#endif\n")
add_test(NAME source.layers_are_checked
         COMMAND "${CMAKE_COMMAND}" "-DROOT=${faulty}" -P "${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake")
set_tests_properties(source.layers_are_checked PROPERTIES PASS_REGULAR_EXPRESSION "includes from ops/.*uses OpenCL")
add_test(NAME source.macros_are_checked
         COMMAND "${CMAKE_COMMAND}" "-DROOT=${faulty}" -P "${PROJECT_SOURCE_DIR}/cmake/check_kernel_macros.cmake")
set_tests_properties(source.macros_are_checked PROPERTIES
  PASS_REGULAR_EXPRESSION "tests MEEN.*tests TREM_SIZE.*defines MAEN"
  FAIL_REGULAR_EXPRESSION "MEAN|TERM_SIZE")
