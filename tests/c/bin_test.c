#include "support.h"

static void a_weighted_bincount(void** state) {
  OK(cltally_bincount(queue, INTS(0, 0, 1, 1, 2, 2, 3, 3, 4, 4), FLOATS(0, 1, 2, 3, 4, 5, 6, 7, 8, 9), NULL,
                      new_array()));
  HOLDS_FLOATS(array(), 1, 5, 9, 13, 17);
}

static void a_bincount_takes_its_options(void** state) {
  const cltally_array* table = FLOATS(100, 200, 300, 400);
  OK(cltally_bincount(queue, INTS(2, 1, 9, 1), FLOATS(1, 2, 3, 4, 5, 6, 7, 8),
                      CLTALLY_OPTIONS(bincount, .into = table, .add = 1, .columns = 2, .base = 1,
                                      .rows = INTS(0, 2, 3), .out_of_range = CLTALLY_OUT_OF_RANGE_DROP),
                      new_array()));
  HOLDS_FLOATS(table, 107, 208, 301, 402);
  OK(cltally_bincount(queue, INTS(2, 0, 2), NULL, CLTALLY_OPTIONS(bincount, .bins = 4, .type = CLTALLY_INT32),
                      new_array()));
  HOLDS_INTS(array(), 1, 0, 2, 0);
}

static void an_index_may_run_along_an_axis(void** state) {
  const uint64_t shape[] = {2, 3};
  OK(cltally_bincount(queue, INTS(0, 1, 0, 1, 1, 1), FLOATS(1, 2, 4, 8, 16, 32),
                      CLTALLY_OPTIONS(bincount, .bins = 2, .shape = shape, .dimensions = 2, .axis = 1),
                      new_array()));
  HOLDS_FLOATS(array(), 5, 2, 0, 56);
}

static void a_plan_may_be_a_matrix(void** state) {
  cltally_plan* plan = NULL;
  OK(cltally_plan_from_csr(queue, INTS(0, 2, 3), INTS(2, 0, 1), 3,
                           CLTALLY_OPTIONS(csr, .coefficients = FLOATS(1, 0.5F, 2)), &plan));
  OK(cltally_plan_apply(plan, INTS(1, 10, 100), NULL, new_array()));
  HOLDS_DOUBLES(array(), 100.5, 20);
  cltally_plan_release(plan);
}

static void an_integer_bin_must_fit(void** state) {
  OK(cltally_bincount(queue, INTS(0, 0), LONGS(INT64_MAX, 1), CLTALLY_OPTIONS(bincount, .bins = 1),
                      new_array()));
  FAILS(cltally_array_wait(array()), CLTALLY_OVERFLOW_ERROR, "64 bits");
}

static void no_bins_can_be_asked_for(void** state) {
  OK(cltally_bincount(queue, INTS(0), NULL, CLTALLY_OPTIONS(bincount, .bins = 0, .has_bins = 1),
                      new_array()));
  FAILS(cltally_array_wait(array()), CLTALLY_INDEX_ERROR, "");
}

static void a_scatter_does_each_reduction(void** state) {
  const cltally_array* index = INTS(0, 2, 0, 2);
  const cltally_array* values = FLOATS(1, 8, 3, 4);
  const int32_t none = -5;
  const cltally_scatter_options* options =
      CLTALLY_OPTIONS(scatter, .bins = 3, .empty = {CLTALLY_INT32, &none});
  OK(cltally_scatter(queue, index, values, CLTALLY_MIN, options, new_array()));
  HOLDS_FLOATS(array(), 1, -5, 4);
  OK(cltally_scatter(queue, index, values, CLTALLY_ARGMIN, options, new_array()));
  HOLDS_LONGS(array(), 0, -5, 3);
  OK(cltally_scatter(queue, index, values, CLTALLY_ARGMAX, options, new_array()));
  HOLDS_LONGS(array(), 2, -5, 1);
  OK(cltally_scatter(queue, index, values, CLTALLY_MEAN, options, new_array()));
  HOLDS_FLOATS(array(), 2, -5, 6);
  OK(cltally_scatter(queue, index, values, CLTALLY_MAX,
                     CLTALLY_OPTIONS(scatter, .into = FLOATS(0, 7, 9), .add = 1), new_array()));
  HOLDS_FLOATS(array(), 3, 7, 9);
}

static void histograms_of_one_and_two_axes(void** state) {
  const cltally_array* x = FLOATS(0, 1, 2, 4);
  cltally_edges* spanning = NULL;
  cltally_edges* even = NULL;
  cltally_edges* listed = NULL;
  const double* values = NULL;
  size_t count = 0;
  OK(cltally_edges_spanning(queue, x, 2, NULL, &spanning));
  OK(cltally_edges_values(spanning, &values, &count));
  assert_true(count == 3 && values[0] == 0 && values[1] == 2 && values[2] == 4);
  OK(cltally_histogram(queue, &(cltally_histogram_axis){x, spanning}, 1, NULL, new_array()));
  HOLDS_LONGS(array(), 2, 2);

  OK(cltally_edges_even(2, 0, 2, &even));
  OK(cltally_edges_create((const double[]){0, 10, 100}, 3, &listed));
  const cltally_histogram_axis axes[] = {{x, even}, {FLOATS(50, 5, 100, 5), listed}};
  OK(cltally_histogram(
      queue, axes, 2,
      CLTALLY_OPTIONS(histogram, .weights = FLOATS(1, 2, 4, 8), .into = FLOATS(16, 16, 16, 16), .add = 1),
      new_array()));
  HOLDS_FLOATS(array(), 16, 17, 18, 20);
  cltally_edges_release(spanning);
  cltally_edges_release(even);
  cltally_edges_release(listed);
}

static void a_plan_is_applied_again(void** state) {
  cltally_plan* plan = NULL;
  uint64_t size = 0;
  uint64_t bins = 0;
  OK(cltally_plan_create(queue, INTS(2, 1, 2, 7),
                         CLTALLY_OPTIONS(plan, .bins = 3, .base = 1, .coefficients = FLOATS(1, 2, 4, 8),
                                         .out_of_range = CLTALLY_OUT_OF_RANGE_DROP),
                         &plan));
  OK(cltally_plan_shape(plan, &size, &bins));
  assert_true(size == 4 && bins == 3);
  OK(cltally_plan_apply(plan, FLOATS(1, 1, 1, 1), NULL, new_array()));
  const cltally_array* first = array();
  HOLDS_FLOATS(first, 2, 5, 0);
  OK(cltally_plan_apply(plan, FLOATS(10, 20, 30, 40), CLTALLY_OPTIONS(apply, .into = first, .add = 1),
                        new_array()));
  HOLDS_FLOATS(array(), 42, 135, 0);
  cltally_plan_release(plan);
}

static void windows_are_added_back(void** state) {
  const cltally_array* values = FLOATS(1, 2, 4, 8, 16, 32);
  const cltally_window_axis plain = {.image = 4, .window = 2};
  OK(cltally_col2im(queue, values, &plain, 1, NULL, new_array()));
  HOLDS_FLOATS(array(), 1, 6, 24, 32);

  // The windows lie at -1 and 2, at 1 and 4, and at 3 and 6.
  const cltally_window_axis spread = {.image = 6, .window = 2, .stride = 2, .padding = 1, .dilation = 3};
  OK(cltally_col2im(queue, values, &spread, 1,
                    CLTALLY_OPTIONS(col2im, .layout = CLTALLY_BY_OFFSET, .into = FLOATS(9, 9, 9, 9, 9, 9)),
                    new_array()));
  HOLDS_FLOATS(array(), 0, 2, 8, 4, 16, 0);
}

int run_bin_tests(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_weighted_bincount),
      TEST(a_bincount_takes_its_options),
      TEST(an_index_may_run_along_an_axis),
      TEST(a_plan_may_be_a_matrix),
      TEST(an_integer_bin_must_fit),
      TEST(no_bins_can_be_asked_for),
      TEST(a_scatter_does_each_reduction),
      TEST(histograms_of_one_and_two_axes),
      TEST(a_plan_is_applied_again),
      TEST(windows_are_added_back),
  };
  return cmocka_run_group_tests_name("bin", tests, NULL, NULL);
}
