#include "support.h"

static void quantiles_of_segments_and_bins(void** state) {
  const cltally_array* values = INTS(9, 1, 4, 2, 8, 5);
  OK(cltally_median(queue, values, NULL, new_array()));
  HOLDS_DOUBLES(array(), 4.5);
  const cltally_segments rows = {.division = CLTALLY_EACH_ROW, .rows = 2, .columns = 3};
  const double q[] = {0.25, 1};
  OK(cltally_quantile(queue, values, q, 2,
                      CLTALLY_OPTIONS(quantile, .segments = &rows, .into = DOUBLES(0, 0, 0, 0)),
                      new_array()));
  HOLDS_DOUBLES(array(), 2.5, 3.5, 9, 8);
  REFUSED(cltally_quantile(queue, values, (const double[]){50}, 1, NULL, new_array()), "q: 50");

  const cltally_array* index = INTS(0, 1, 0, 1, 0, 1);
  OK(cltally_scatter(queue, index, values, CLTALLY_MEDIAN, CLTALLY_OPTIONS(scatter, .bins = 2), new_array()));
  HOLDS_DOUBLES(array(), 8, 2);
  OK(cltally_scatter_quantile(queue, index, values, q, 2, CLTALLY_OPTIONS(scatter, .bins = 2), new_array()));
  HOLDS_DOUBLES(array(), 6, 1.5, 9, 5);
}

static void rows_are_ranked(void** state) {
  const cltally_array* values = INTS(9, 1, 9, 2, 8, 5);
  const uint64_t shape[] = {2, 3};
  cltally_array** top = new_array();
  OK(cltally_top_k(queue, values, 1, CLTALLY_OPTIONS(top, .shape = shape, .rank = 2, .axis = -1), top,
                   new_array()));
  HOLDS_INTS(*top, 9, 8);
  HOLDS_LONGS(array(), 0, 1);
  top = new_array();
  REFUSED(cltally_top_k(queue, values, 7, NULL, top, new_array()), "k: 7");
  OK(cltally_sort_along(queue, values, shape, 2, 0, NULL, new_array()));
  HOLDS_INTS(array(), 2, 1, 5, 9, 8, 9);
  OK(cltally_argsort_along(queue, values, shape, 2, 1, CLTALLY_OPTIONS(sort_along, .descending = 1),
                           new_array()));
  HOLDS_LONGS(array(), 0, 2, 1, 1, 2, 0);
}

static void groups_have_several_results(void** state) {
  const cltally_array* keys = INTS(700, -3, 700, -3, 700);
  const cltally_array* values = INTS(1, 2, 3, 4, 11);
  const cltally_reduction ops[] = {CLTALLY_SUM, CLTALLY_MEDIAN, CLTALLY_ARGMAX};
  cltally_array* results[3];
  OK(cltally_group_by(queue, keys, values, ops, 2, NULL, new_array(), results));
  HOLDS_INTS(array(), -3, 700);
  HOLDS_LONGS(results[0], 6, 15);
  HOLDS_DOUBLES(results[1], 3, 3);
  cltally_array_release(results[0]);
  cltally_array_release(results[1]);
  REFUSED(cltally_group_by(queue, keys, values, ops, 3, NULL, new_array(), results), "ops");
  assert_null(results[0]);
}

int run_order_tests(void) {
  const struct CMUnitTest tests[] = {
      TEST(quantiles_of_segments_and_bins),
      TEST(rows_are_ranked),
      TEST(groups_have_several_results),
  };
  return cmocka_run_group_tests_name("order", tests, NULL, NULL);
}
