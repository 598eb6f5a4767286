// Usage: cltally_c_tests [PATTERN], where * in the pattern matches any part of a test's name.
#include "support.h"

int main(int argc, char** argv) {
  if (argc > 1) cmocka_set_test_filter(argv[1]);
  if (cltally_queue_create(NULL, &queue) != CLTALLY_OK) {
    print_error("%s\n", cltally_error_message());
    return 1;
  }
  int failures = run_boundary_tests();
  failures += run_queue_tests();
  failures += run_reduce_tests();
  failures += run_bin_tests();
  failures += run_rearrange_tests();
  failures += run_segment_tests();
  failures += run_order_tests();
  failures += run_kernel_tests();
  failures += run_accumulator_tests();
  cltally_queue_release(queue);
  return failures != 0;
}
