#include "support.h"

static void a_select_fills_parallel_arrays_up_to_their_capacity(void** state) {
  const cltally_column columns[] = {{.into = INTS(0, 0)}, {.from = FLOATS(10, 20, 30, 40)}};
  uint64_t count = 0;
  uint64_t capacity = 0;
  cl_event done = NULL;
  OK(cltally_select(queue, INTS(5, -1, 6, 7), CLTALLY_EXPRESSION("x > 0"),
                    CLTALLY_OPTIONS(select, .columns = columns, .column_count = 2), new_selection()));
  OK(cltally_selection_event(selection(), &done));
  assert_int_equal(clWaitForEvents(1, &done), CL_SUCCESS);
  OK(cltally_selection_count(selection(), &count));
  OK(cltally_selection_capacity(selection(), &capacity));
  assert_true(needed(selection()) == 3 && count == 2 && capacity == 2);
  HOLDS_INTS(columns[0].into, 5, 6);
  HOLDS_FLOATS(kept(selection(), 1), 10, 30);
  REFUSED(cltally_selection_kept(selection(), 2, new_array()), "column");

  OK(cltally_selection_input(selection(), 0, new_array()));
  OK(cltally_sum(queue, array(), NULL, new_future()));
  assert_true(part(future(), CLTALLY_PART_VALUE) == 11);
}

static void a_capacity_of_zero_only_counts(void** state) {
  uint64_t count = 1;
  OK(cltally_select(queue, INTS(5, -1, 6), CLTALLY_EXPRESSION("x > 0"),
                    CLTALLY_OPTIONS(select, .has_capacity = 1), new_selection()));
  OK(cltally_selection_count(selection(), &count));
  assert_true(needed(selection()) == 2 && count == 0);
}

static void the_highest_point_and_a_filter_in_one_pass(void** state) {
  const cltally_array* points =
      upload(CLTALLY_VECTOR(CLTALLY_FLOAT, 4), ELEMENTS(float, 1, 0, -3, 0, -1, 0, -1, 0, 2, 0, -2, 0));
  const cltally_column ids = {.from = INTS(3, 1, 2)};
  OK(cltally_gather(points, ids.from, CLTALLY_OPTIONS(gather, .base = 1), new_array()));
  OK(cltally_argmax_and_select(
      queue, array(), CLTALLY_FLOAT, CLTALLY_EXPRESSION("x.z"), CLTALLY_EXPRESSION("x.x > 0"),
      CLTALLY_OPTIONS(select, .columns = &ids, .column_count = 1), new_future(), new_selection()));
  assert_true(part(future(), CLTALLY_PART_VALUE) == -1);
  assert_true(part(future(), CLTALLY_PART_POSITION) == 2 && part(future(), CLTALLY_PART_ID) == 2);
  HOLDS_INTS(kept(selection(), 0), 3, 1);
}

static void positions_of_matches(void** state) {
  OK(cltally_select_positions(queue, INTS(-5, 1, -6, 7, 8), CLTALLY_EXPRESSION("x > 0"),
                              CLTALLY_OPTIONS(select_positions, .type = CLTALLY_INT32, .capacity = 2),
                              new_selection()));
  HOLDS_INTS(kept(selection(), 0), 1, 3);
}

static void a_partition_has_two_sides(void** state) {
  const cltally_partition_column column = {
      .from = INTS(1, 2, 3, 4), .matching = INTS(0, 0, 0), .rest = INTS(0)};
  cltally_selection** matching = new_selection();
  OK(cltally_partition(queue, INTS(5, -2, -8, 7), CLTALLY_EXPRESSION("x > 0"),
                       CLTALLY_OPTIONS(partition, .columns = &column, .column_count = 1), matching,
                       new_selection()));
  HOLDS_INTS(kept(*matching, 0), 1, 4);
  HOLDS_INTS(column.rest, 2);
  assert_int_equal(needed(selection()), 2);
}

static void runs_of_equal_neighbours(void** state) {
  const cltally_array* keys = INTS(7, 7, 3, 3, 3, 7);
  const cltally_array* firsts = INTS(0, 0, 0);
  const cltally_array* lengths = INTS(0, 0, 0);
  OK(cltally_unique(queue, keys, NULL, new_selection()));
  HOLDS_INTS(kept(selection(), 0), 7, 3, 7);
  OK(cltally_run_length_encode(queue, keys,
                               CLTALLY_OPTIONS(run_length, .values_into = firsts, .lengths_into = lengths),
                               new_selection()));
  HOLDS_INTS(firsts, 7, 3, 7);
  HOLDS_INTS(lengths, 2, 3, 1);
}

static void elements_expand_into_records(void** state) {
  const cltally_record_column columns[] = {{.type = CLTALLY_INT32, .value = {.text = "i"}},
                                           {.type = CLTALLY_FLOAT, .value = {.text = "k * 0.5f"}}};
  OK(cltally_expand(queue, INTS(2, 0, 3), CLTALLY_EXPRESSION("x"), columns, 2,
                    CLTALLY_OPTIONS(expand, .capacity = 4), new_selection()));
  assert_int_equal(needed(selection()), 5);
  HOLDS_INTS(kept(selection(), 0), 0, 0, 2, 2);
  HOLDS_FLOATS(kept(selection(), 1), 0, 0.5F, 0, 0.5F);
}

static void sorts_are_stable(void** state) {
  const cltally_array* keys = INTS(30, 10, 30, 20);
  const cltally_array* values = FLOATS(1, 2, 3, 4);
  OK(cltally_sort(queue, keys, CLTALLY_OPTIONS(sort, .descending = 1), new_array()));
  HOLDS_INTS(array(), 30, 30, 20, 10);
  cltally_array** sorted_keys = new_array();
  OK(cltally_sort_by_key(queue, keys, values, NULL, sorted_keys, new_array()));
  HOLDS_INTS(*sorted_keys, 10, 20, 30, 30);
  HOLDS_FLOATS(array(), 2, 4, 1, 3);

  REFUSED(cltally_sort_by_key(queue, keys, values, CLTALLY_OPTIONS(sort, .keys_into = keys), new_array(),
                              new_array()),
          "values_into");
  OK(cltally_sort_by_key(queue, keys, values, CLTALLY_OPTIONS(sort, .keys_into = keys, .values_into = values),
                         new_array(), new_array()));
  HOLDS_FLOATS(values, 2, 4, 1, 3);
  OK(cltally_sort(queue, keys, CLTALLY_OPTIONS(sort, .keys_into = keys, .descending = 1), new_array()));
  HOLDS_INTS(keys, 30, 30, 20, 10);
}

int run_rearrange_tests(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_select_fills_parallel_arrays_up_to_their_capacity),
      TEST(a_capacity_of_zero_only_counts),
      TEST(the_highest_point_and_a_filter_in_one_pass),
      TEST(positions_of_matches),
      TEST(a_partition_has_two_sides),
      TEST(runs_of_equal_neighbours),
      TEST(elements_expand_into_records),
      TEST(sorts_are_stable),
  };
  return cmocka_run_group_tests_name("rearrange", tests, NULL, NULL);
}
