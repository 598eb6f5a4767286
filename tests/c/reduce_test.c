// Sums, extremes, scans, operators and computed inputs.
#include "support.h"

#define VALUE_IS(expected) assert_true(part(future(), CLTALLY_PART_VALUE) == (expected))

static void a_sum_is_exact_in_the_chosen_type(void** state) {
  const cltally_array* terms = FLOATS(0x1p100F, 1, -0x1p100F, 0x1p-30F);
  OK(cltally_sum(queue, terms, NULL, new_future()));
  VALUE_IS(1);
  OK(cltally_sum(queue, terms, CLTALLY_OPTIONS(sum, .type = CLTALLY_DOUBLE), new_future()));
  VALUE_IS(1 + 0x1p-30);
  OK(cltally_sum(queue, FLOATS(1, 2, 4), CLTALLY_OPTIONS(sum, .precision = CLTALLY_FAST), new_future()));
  VALUE_IS(7);
}

static void a_future_converts_only_what_fits(void** state) {
  int64_t wide = 0;
  int32_t narrow = 0;
  cl_event done = NULL;
  OK(cltally_sum(queue, INTS(INT32_MAX, INT32_MAX), NULL, new_future()));
  OK(cltally_future_event(future(), &done));
  assert_int_equal(clWaitForEvents(1, &done), CL_SUCCESS);
  OK(cltally_future_wait(future()));
  OK(cltally_future_get(future(), CLTALLY_INT64, &wide));
  assert_int_equal(wide, INT64_C(4294967294));
  REFUSED(cltally_future_get(future(), CLTALLY_INT32, &narrow), "4294967294");
  REFUSED(cltally_future_part(future(), CLTALLY_PART_POSITION, CLTALLY_INT64, &wide), "part");
  REFUSED(cltally_future_get(future(), CLTALLY_INT64, NULL), "destination");
}

static void vectors_are_summed_lane_by_lane(void** state) {
  const cltally_type int2 = CLTALLY_VECTOR(CLTALLY_INT32, 2);
  cltally_type total = 0;
  int64_t lanes[2] = {0, 0};
  OK(cltally_total_type(int2, &total));
  assert_int_equal(total, CLTALLY_VECTOR(CLTALLY_INT64, 2));
  OK(cltally_sum(queue, upload(int2, ELEMENTS(int32_t, 1, 10, 2, 20)), NULL, new_future()));
  OK(cltally_future_get(future(), total, lanes));
  assert_true(lanes[0] == 3 && lanes[1] == 30);
}

static void each_scalar_has_its_size_and_sign(void** state) {
  cltally_type pairs = 0;
  OK(cltally_total_type(CLTALLY_VECTOR(CLTALLY_BFLOAT16, 2), &pairs));
  assert_int_equal(pairs, CLTALLY_VECTOR(CLTALLY_BFLOAT16, 2));
  const size_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
  for (cltally_type type = CLTALLY_INT8; type <= CLTALLY_DOUBLE; ++type) {
    size_t size = 0;
    cltally_type total = 0;
    OK(cltally_type_size(type, &size));
    OK(cltally_total_type(type, &total));
    assert_int_equal(size, sizes[type - CLTALLY_INT8]);
    assert_int_equal(total, type >= CLTALLY_HALF ? type : type % 2 ? CLTALLY_INT64 : CLTALLY_UINT64);
  }
}

static void a_dot_product_rounds_once(void** state) {
  OK(cltally_dot(queue, FLOATS(4097, -4096), FLOATS(4097, 4096), NULL, new_future()));
  VALUE_IS(8193);
}

static void extremes_and_their_positions(void** state) {
  const cltally_array* values = INTS(3, -2, 9, 9, -2);
  uint64_t id = 0;
  OK(cltally_min(queue, values, NULL, new_future()));
  VALUE_IS(-2);
  OK(cltally_max(queue, values, NULL, new_future()));
  VALUE_IS(9);
  OK(cltally_argmin(queue, values, NULL, new_future()));
  assert_true(part(future(), CLTALLY_PART_POSITION) == 1);
  OK(cltally_argmax(queue, values, NULL, new_future()));
  assert_true(part(future(), CLTALLY_PART_POSITION) == 2);
  FAILS(cltally_future_part(future(), CLTALLY_PART_ID, CLTALLY_UINT64, &id), CLTALLY_NO_VALUE, "gathered");

  OK(cltally_max(queue, upload(CLTALLY_INT32, NULL, 0), NULL, new_future()));
  FAILS(cltally_future_get(future(), CLTALLY_UINT64, &id), CLTALLY_NO_VALUE, "no elements");
}

static void a_summary_has_four_parts(void** state) {
  OK(cltally_summarize(queue, INTS(4, -1, 7), NULL, new_future()));
  VALUE_IS(10);
  assert_true(part(future(), CLTALLY_PART_COUNT) == 3);
  assert_true(part(future(), CLTALLY_PART_MIN) == -1 && part(future(), CLTALLY_PART_MAX) == 7);
}

static void a_scan_takes_its_options(void** state) {
  const int8_t hundred = 100;
  OK(cltally_scan(
      queue, INTS(1, 2, 3),
      CLTALLY_OPTIONS(scan, .exclusive = 1, .initial = {CLTALLY_INT8, &hundred}, .type = CLTALLY_INT32),
      new_array()));
  HOLDS_INTS(array(), 100, 101, 103);
}

static void an_operator_keeps_the_order(void** state) {
  const cltally_operator latest = {"later(a, b)", "0", "int later(int a, int b) { return b != 0 ? b : a; }"};
  const int32_t first = 9;
  const cltally_value initial = {CLTALLY_INT32, &first};
  const cltally_array* readings = INTS(0, 5, 0, 7, 0);
  OK(cltally_reduce(queue, INTS(0, 0), &latest, CLTALLY_OPTIONS(reduce, .initial = initial), new_future()));
  VALUE_IS(9);
  OK(cltally_scan(
      queue, readings,
      CLTALLY_OPTIONS(scan, .custom = &latest, .exclusive = 1, .initial = initial, .into = readings),
      new_array()));
  HOLDS_INTS(readings, 9, 9, 5, 5, 7);
  REFUSED(cltally_scan(queue, readings, CLTALLY_OPTIONS(scan, .custom = &latest, .type = CLTALLY_INT64),
                       new_array()),
          "custom");
}

typedef struct {
  float scale, shift;
} Affine;

static void a_struct_is_an_element(void** state) {
  const char* definition = "typedef struct { float scale, shift; } Affine;";
  const cltally_field fields[] = {{"scale", CLTALLY_FLOAT, offsetof(Affine, scale), 0},
                                  {"shift", CLTALLY_FLOAT, offsetof(Affine, shift), 0}};
  cltally_type affine = 0;
  cltally_type again = 0;
  OK(cltally_type_struct("Affine", definition, sizeof(Affine), fields, 2, &affine));
  OK(cltally_type_struct("Affine", definition, sizeof(Affine), fields, 2, &again));
  assert_int_equal(affine, again);

  const cltally_operator compose = {.text = "(Affine){a.scale * b.scale, a.shift * b.scale + b.shift}",
                                    .identity = "(Affine){1, 0}"};
  OK(cltally_scan(queue, upload(affine, ELEMENTS(Affine, {2, 1}, {3, 4})),
                  CLTALLY_OPTIONS(scan, .custom = &compose), new_array()));
  HOLDS(array(), affine, Affine, {2, 1}, {6, 7});
}

static void computed_arrays_nest(void** state) {
  const int32_t factor = 10;
  const cltally_argument arguments[] = {{.name = "factor", .value = {CLTALLY_INT32, &factor}},
                                        {.name = "table", .array = INTS(1, 2, 3, 4, 5)}};
  const cltally_expression scaled = {"x * factor + table[i]", arguments, 2, NULL};
  cltally_array** steps[6];
  for (int i = 0; i < 6; ++i) steps[i] = new_array();

  // 7, absent, 8, 9, 7; then 71, absent, 83, 94, 75; then less the position; then without the 81 and the
  // last.
  OK(cltally_gather(INTS(7, 8, 9), INTS(1, 0, 2, 3, 1),
                    CLTALLY_OPTIONS(gather, .base = 1, .out_of_range = CLTALLY_OUT_OF_RANGE_DROP), steps[0]));
  OK(cltally_transform(*steps[0], CLTALLY_INT32, &scaled, steps[1]));
  OK(cltally_generate(5, CLTALLY_INT32, CLTALLY_EXPRESSION("i"), steps[2]));
  const cltally_named_input both[] = {{"p", *steps[1]}, {"q", *steps[2]}};
  OK(cltally_zip(both, 2, CLTALLY_INT32, CLTALLY_EXPRESSION("p - q"), steps[3]));
  OK(cltally_filter(*steps[3], CLTALLY_EXPRESSION("x != 81"), steps[4]));
  OK(cltally_take(*steps[4], INTS(4), steps[5]));
  OK(cltally_sum(queue, *steps[5], NULL, new_future()));
  VALUE_IS(71 + 91);

  const cltally_expression unclear = {"x", &(cltally_argument){.name = "neither"}, 1, NULL};
  REFUSED(cltally_filter(*steps[0], &unclear, new_array()), "neither: give an array or a value");
}

int run_reduce_tests(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_sum_is_exact_in_the_chosen_type),
      TEST(a_future_converts_only_what_fits),
      TEST(vectors_are_summed_lane_by_lane),
      TEST(each_scalar_has_its_size_and_sign),
      TEST(a_dot_product_rounds_once),
      TEST(extremes_and_their_positions),
      TEST(a_summary_has_four_parts),
      TEST(a_scan_takes_its_options),
      TEST(an_operator_keeps_the_order),
      TEST(a_struct_is_an_element),
      TEST(computed_arrays_nest),
  };
  return cmocka_run_group_tests_name("reduce", tests, NULL, NULL);
}
