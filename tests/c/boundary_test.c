// Errors, null arguments and structs that grow.
#include <pthread.h>

#include "support.h"

static void an_older_shorter_struct_gets_the_defaults(void** state) {
  // What follows the short struct would be refused if it were read.
  cltally_scan_options options;
  memset(&options, 0xff, sizeof options);
  options.struct_size = offsetof(cltally_scan_options, initial);
  options.into = NULL;
  options.exclusive = 1;
  OK(cltally_scan(queue, INTS(1, 2, 3), &options, new_array()));
  HOLDS_LONGS(array(), 0, 1, 3);
}

static void a_newer_longer_struct_serves_unless_a_new_field_is_set(void** state) {
  struct {
    cltally_scan_options known;
    uint64_t added[2];
  } options = {{.struct_size = sizeof options, .exclusive = 1}, {0, 0}};
  OK(cltally_scan(queue, INTS(1, 2, 3), &options.known, new_array()));
  HOLDS_LONGS(array(), 0, 1, 3);
  options.added[1] = UINT64_C(1) << 63;
  REFUSED(cltally_scan(queue, INTS(1, 2, 3), &options.known, new_array()), "newer than this library");
}

static void a_struct_without_a_credible_size_is_refused(void** state) {
  const size_t sizes[] = {0, 1, sizeof(size_t) + 1, SIZE_MAX - 7};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; ++i) {
    const cltally_sum_options options = {.struct_size = sizes[i]};
    REFUSED(cltally_sum(queue, INTS(1), &options, new_future()), "options: its struct_size");
  }
}

static void an_answer_fills_as_much_as_the_struct_has(void** state) {
  struct {
    cltally_usage known;
    uint64_t added;
  } usage;
  memset(&usage, 0xff, sizeof usage);
  usage.known.struct_size = offsetof(cltally_usage, buffers_allocated);
  OK(cltally_queue_usage(queue, &usage.known));
  assert_int_equal(usage.known.struct_size, offsetof(cltally_usage, buffers_allocated));
  assert_true(usage.known.pooled_bytes != UINT64_MAX && usage.known.buffers_allocated == UINT64_MAX);

  usage.known.struct_size = sizeof usage;
  OK(cltally_queue_usage(queue, &usage.known));
  assert_true(usage.known.buffers_allocated != UINT64_MAX && usage.added == 0);
}

static void each_kind_of_error_has_its_status(void** state) {
  REFUSED(cltally_bincount(queue, INTS(0, 1), FLOATS(1), NULL, new_array()), "weights");
  FAILS(cltally_select(queue, INTS(1), CLTALLY_EXPRESSION("x > nonsense"), NULL, new_selection()),
        CLTALLY_COMPILE_ERROR, "x > nonsense");
  FAILS(cltally_array_create(queue, CLTALLY_DOUBLE, UINT64_MAX / 2, new_array()), CLTALLY_DEVICE_ERROR,
        "fit");

  OK(cltally_bincount(queue, INTS(0, 1, -7, 9), NULL, CLTALLY_OPTIONS(bincount, .bins = 2), new_array()));
  FAILS(cltally_array_wait(array()), CLTALLY_INDEX_ERROR, "-7");
  assert_true(cltally_error_position() == 2 && cltally_error_value() == -7);
  REFUSED(cltally_array_wait(NULL), "array");
  assert_true(cltally_error_position() == 0 && cltally_error_value() == 0);
}

static void an_exception_of_the_standard_library_does_not_cross(void** state) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  skip();  // Their allocators end the process instead of throwing.
#endif
  const double edge = 0;
  cltally_edges* edges = NULL;
  // No copy this long can be allocated, so none is read.
  FAILS(cltally_edges_create(&edge, SIZE_MAX / 64, &edges), CLTALLY_OUT_OF_HOST_MEMORY, "memory");
  assert_null(edges);
}

static void* fail_elsewhere(void* was_blank) {
  *(int*)was_blank = cltally_error_message()[0] == '\0';
  cltally_queue_finish(NULL);
  return NULL;
}

static void each_thread_has_its_own_message(void** state) {
  pthread_t thread;
  int was_blank = 0;
  REFUSED(cltally_future_wait(NULL), "future");
  assert_int_equal(pthread_create(&thread, NULL, fail_elsewhere, &was_blank), 0);
  assert_int_equal(pthread_join(thread, NULL), 0);
  assert_true(was_blank);
  assert_string_equal(cltally_error_message(), "future: it is null");
}

static void a_failure_gives_null_handles(void** state) {
  cltally_array* ints = INTS(1);
  cltally_array* keys = ints;
  cltally_array* values = ints;
  REFUSED(cltally_scan(queue, NULL, NULL, &keys), "values");
  assert_null(keys);
  keys = ints;
  REFUSED(cltally_sort_by_key(queue, ints, INTS(1, 2), NULL, &keys, &values), "values");
  assert_true(keys == NULL && values == NULL);
  REFUSED(cltally_sort_by_key(queue, ints, ints, NULL, &keys, &keys), "sorted_values: it is sorted_keys");
}

#define NULL_REFUSED(call, argument) REFUSED(call, argument ": it is null")

static void null_is_refused_by_name(void** state) {
  const cltally_array* a = INTS(1);
  const cltally_expression* x = CLTALLY_EXPRESSION("x");
  uint64_t number = 0;
  cl_event event = NULL;
  cltally_plan* plan = NULL;
  cltally_edges* edges = NULL;
  cltally_queue* other = NULL;
  NULL_REFUSED(cltally_queue_create(NULL, NULL), "queue");
  NULL_REFUSED(cltally_queue_wrap(NULL, NULL, &other), "queue");
  NULL_REFUSED(cltally_queue_device(queue, NULL), "info");
  NULL_REFUSED(cltally_device_count(NULL), "count");
  NULL_REFUSED(cltally_array_copy(queue, CLTALLY_INT32, NULL, 1, new_array()), "data");
  NULL_REFUSED(cltally_array_wrap(queue, CLTALLY_INT32, NULL, 1, 0, new_array()), "buffer");
  NULL_REFUSED(cltally_array_read(a, NULL, 4), "destination");
  NULL_REFUSED(cltally_array_size(a, NULL), "size");
  NULL_REFUSED(cltally_array_event(NULL, &event), "array");
  NULL_REFUSED(cltally_sum(NULL, a, NULL, new_future()), "queue");
  NULL_REFUSED(cltally_sum(queue, NULL, NULL, new_future()), "values");
  NULL_REFUSED(cltally_sum(queue, a, NULL, NULL), "result");
  NULL_REFUSED(cltally_sum(queue, a, CLTALLY_OPTIONS(sum, .after = {NULL, 1}), new_future()), "after");
  NULL_REFUSED(cltally_future_get(NULL, CLTALLY_UINT64, &number), "future");
  NULL_REFUSED(cltally_dot(queue, a, NULL, NULL, new_future()), "b");
  NULL_REFUSED(cltally_reduce(queue, a, NULL, NULL, new_future()), "op");
  NULL_REFUSED(cltally_gather(a, NULL, NULL, new_array()), "ids");
  NULL_REFUSED(cltally_take(a, NULL, new_array()), "count");
  NULL_REFUSED(cltally_zip(NULL, 1, CLTALLY_INT32, x, new_array()), "inputs");
  NULL_REFUSED(cltally_select(queue, a, NULL, NULL, new_selection()), "where");
  NULL_REFUSED(cltally_select(queue, a, x, CLTALLY_OPTIONS(select, .column_count = 1), new_selection()),
               "columns");
  NULL_REFUSED(cltally_partition(queue, a, x, NULL, new_selection(), NULL), "rest");
  NULL_REFUSED(cltally_selection_needed(NULL, &number), "selection");
  NULL_REFUSED(cltally_bincount(queue, NULL, a, NULL, new_array()), "index");
  NULL_REFUSED(cltally_histogram(queue, &(cltally_histogram_axis){a, NULL}, 1, NULL, new_array()), "edges");
  NULL_REFUSED(cltally_edges_create(NULL, 2, &edges), "values");
  NULL_REFUSED(cltally_plan_create(queue, NULL, NULL, &plan), "index");
  NULL_REFUSED(cltally_plan_apply(NULL, a, NULL, new_array()), "plan");
  NULL_REFUSED(cltally_col2im(queue, a, NULL, 1, NULL, new_array()), "axes");
  NULL_REFUSED(cltally_reduce_segments(queue, a, NULL, NULL, new_array()), "segments");
  REFUSED(cltally_filter(a, CLTALLY_EXPRESSION(NULL), new_array()), "where: its text is null");
  REFUSED(cltally_reduce(queue, a, &(cltally_operator){.text = "a"}, NULL, new_future()), "identity is null");
  REFUSED(cltally_scan(queue, a, CLTALLY_OPTIONS(scan, .initial = {CLTALLY_INT32, NULL}), new_array()),
          "initial: its data is null");
}

static void constants_out_of_range_are_refused(void** state) {
  const cltally_array* a = INTS(1);
  size_t bytes = 0;
  cltally_queue* other = NULL;
  REFUSED(cltally_type_size(CLTALLY_DEFAULT_TYPE, &bytes), "not a cltally_type");
  REFUSED(cltally_type_size(CLTALLY_BFLOAT16 + 1, &bytes), "not a cltally_type");
  REFUSED(cltally_type_size(CLTALLY_VECTOR(CLTALLY_FLOAT, 0), &bytes), "not a cltally_type");
  REFUSED(cltally_type_size(CLTALLY_VECTOR(CLTALLY_FLOAT, 3), &bytes), "lanes");
  REFUSED(cltally_queue_create(CLTALLY_OPTIONS(queue, .path = 4), &other), "path");
  REFUSED(cltally_sum(queue, a, CLTALLY_OPTIONS(sum, .precision = -1), new_future()), "precision");
  REFUSED(cltally_gather(a, a, CLTALLY_OPTIONS(gather, .out_of_range = 2), new_array()), "out_of_range");
  REFUSED(cltally_scatter(queue, a, a, CLTALLY_SUM, NULL, new_array()), "cltally_bincount");
  REFUSED(cltally_scatter(queue, a, a, CLTALLY_MEDIAN + 1, NULL, new_array()), "op");
  REFUSED(cltally_scan_by_key(queue, a, a, CLTALLY_OPTIONS(segment_scan, .op = CLTALLY_MEAN), new_array()),
          "op");
  REFUSED(cltally_reduce_segments(queue, a, &(cltally_segments){.division = 4}, NULL, new_array()),
          "division");
}

static void a_computed_array_is_only_an_input(void** state) {
  int32_t element = 0;
  OK(cltally_generate(1, CLTALLY_INT32, CLTALLY_EXPRESSION("i"), new_array()));
  const cltally_array* computed = array();
  REFUSED(cltally_array_read(computed, &element, sizeof element), "array: it is computed");
  REFUSED(cltally_scan(queue, INTS(1), CLTALLY_OPTIONS(scan, .into = computed), new_array()),
          "into: it is computed");
}

static void a_read_keeps_within_its_destination(void** state) {
  int32_t two[2] = {0, 0};
  REFUSED(cltally_array_read(INTS(1, 2), two, sizeof two - 1), "bytes: 7 are too few");
  assert_true(two[0] == 0 && two[1] == 0);
}

static void the_version_is_the_projects(void** state) {
  assert_string_equal(cltally_version(), EXPECTED_VERSION);
}

int run_boundary_tests(void) {
  const struct CMUnitTest tests[] = {
      TEST(an_older_shorter_struct_gets_the_defaults),
      TEST(a_newer_longer_struct_serves_unless_a_new_field_is_set),
      TEST(a_struct_without_a_credible_size_is_refused),
      TEST(an_answer_fills_as_much_as_the_struct_has),
      TEST(each_kind_of_error_has_its_status),
      TEST(an_exception_of_the_standard_library_does_not_cross),
      TEST(each_thread_has_its_own_message),
      TEST(a_failure_gives_null_handles),
      TEST(null_is_refused_by_name),
      TEST(constants_out_of_range_are_refused),
      TEST(a_computed_array_is_only_an_input),
      TEST(a_read_keeps_within_its_destination),
      TEST(the_version_is_the_projects),
  };
  return cmocka_run_group_tests_name("boundary", tests, NULL, NULL);
}
