#include "support.h"

static void each_division_is_reduced(void** state) {
  const cltally_array* values = INTS(1, 2, 3, 4, 5, 6);
  OK(cltally_reduce_segments(queue, values, &(cltally_segments){.offsets = INTS(0, 1, 1, 6)}, NULL,
                             new_array()));
  HOLDS_LONGS(array(), 1, 0, 20);
  OK(cltally_reduce_segments(queue, values, &(cltally_segments){CLTALLY_EACH_ROW, .rows = 2, .columns = 3},
                             CLTALLY_OPTIONS(segment_reduce, .op = CLTALLY_MAX, .into = INTS(0, 0)),
                             new_array()));
  HOLDS_INTS(array(), 3, 6);
  OK(cltally_reduce_segments(queue, values, &(cltally_segments){CLTALLY_EACH_COLUMN, .rows = 2, .columns = 3},
                             CLTALLY_OPTIONS(segment_reduce, .op = CLTALLY_MIN), new_array()));
  HOLDS_INTS(array(), 1, 2, 3);
}

static void views_are_folded_along_axes(void** state) {
  // The rows (5, 3, 1) and (6, 4, 2).
  const cltally_layout turned = {2, (const uint64_t[]){2, 3}, (const int64_t[]){1, -2}, 4};
  OK(cltally_view(INTS(1, 2, 3, 4, 5, 6), &turned, new_array()));
  const cltally_array* values = array();
  cltally_segments along = {.division = CLTALLY_ALONG_AXES,
                            .shape = turned.shape,
                            .rank = 2,
                            .axes = (const int[]){-1},
                            .axis_count = 1};
  OK(cltally_reduce_segments(queue, values, &along, CLTALLY_OPTIONS(segment_reduce, .op = CLTALLY_ARGMIN),
                             new_array()));
  HOLDS_LONGS(array(), 2, 2);

  const cltally_array* out = INTS(0, 0, 0);
  const cltally_layout ends = {1, (const uint64_t[]){2}, (const int64_t[]){2}, 0};
  OK(cltally_reduce_segments(queue, values, &along,
                             CLTALLY_OPTIONS(segment_reduce, .into = out, .layout = &ends), new_array()));
  HOLDS_INTS(out, 9, 0, 12);

  along.axes = (const int[]){2};
  REFUSED(cltally_reduce_segments(queue, values, &along, NULL, new_array()), "axes");
  REFUSED(cltally_view(out, &turned, new_array()), "layout");
}

static void scans_start_again(void** state) {
  const cltally_array* values = INTS(1, 2, 3, 4, 5, 6);
  const cltally_operator product = {.text = "a * b", .identity = "1"};
  const cltally_segments rows = {.division = CLTALLY_EACH_ROW, .rows = 2, .columns = 3};
  OK(cltally_scan_segments(queue, values, &rows,
                           CLTALLY_OPTIONS(segment_scan, .custom = &product, .exclusive = 1), new_array()));
  HOLDS_INTS(array(), 1, 1, 2, 1, 4, 20);
  REFUSED(cltally_scan_segments(queue, values, &rows,
                                CLTALLY_OPTIONS(segment_scan, .custom = &product, .op = CLTALLY_MAX),
                                new_array()),
          "custom");
  OK(cltally_scan_by_key(queue, INTS(7, 7, 3, 3, 3, 7), values, CLTALLY_OPTIONS(segment_scan, .into = values),
                         new_array()));
  HOLDS_INTS(values, 1, 3, 3, 7, 12, 6);
}

static void runs_of_keys_are_reduced(void** state) {
  const cltally_array* keys = INTS(0, 0, 0);
  OK(cltally_reduce_by_key(
      queue, INTS(7, 7, 3, 3, 3, 7), INTS(1, 2, 3, 4, 5, 6),
      CLTALLY_OPTIONS(reduce_by_key, .keys_into = keys, .type = CLTALLY_INT32, .capacity = 2),
      new_selection()));
  assert_int_equal(needed(selection()), 3);
  HOLDS_INTS(keys, 7, 3, 0);
  HOLDS_INTS(kept(selection(), 1), 3, 12);
}

int run_segment_tests(void) {
  const struct CMUnitTest tests[] = {
      TEST(each_division_is_reduced),
      TEST(views_are_folded_along_axes),
      TEST(scans_start_again),
      TEST(runs_of_keys_are_reduced),
  };
  return cmocka_run_group_tests_name("segment", tests, NULL, NULL);
}
