// The header for users' kernels, append lists and exact bins.
#include "support.h"

enum { work_items = 256, group_size = 64 };

static const char* const source =
    "kernel void append_odd(global cltally_list* list, global int* ids) {\n"
    "  local cltally_space space;\n"
    "  ulong slot;\n"
    "  if (cltally_append(list, get_global_id(0) % 2 == 1, &slot, &space)) ids[slot] = get_global_id(0);\n"
    "}\n"
    "kernel void add_cancelling(global cltally_bins* bins) {\n"
    "  const int i = get_global_id(0);\n"
    "  cltally_add_float(bins, i % 2, i == 0 ? 1e30f : i == 2 ? -1e30f : 1);\n"
    "}\n";

/// Builds the source and enqueues one of its kernels.
static cl_int run_kernel(const char* name, const cl_mem* arguments, cl_uint count) {
  char* text = NULL;
  cl_context context = NULL;
  cl_command_queue native = NULL;
  OK(cltally_with_kernel_header(queue, source, &text));
  OK(cltally_queue_context(queue, &context));
  OK(cltally_queue_native(queue, &native));
  cl_program program = clCreateProgramWithSource(context, 1, &(const char*){text}, NULL, NULL);
  cltally_text_release(text);
  assert_int_equal(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_SUCCESS);
  cl_kernel kernel = clCreateKernel(program, name, NULL);
  for (cl_uint i = 0; i < count; ++i) clSetKernelArg(kernel, i, sizeof(cl_mem), &arguments[i]);
  const cl_int status = clEnqueueNDRangeKernel(native, kernel, 1, NULL, &(size_t){work_items},
                                               &(size_t){group_size}, 0, NULL, NULL);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  return status;
}

static int append_odd(const cltally_append_list* list, void* launches) {
  cl_mem arguments[2];
  uint64_t offset = 0;
  OK(cltally_append_list_counter(list, &arguments[0]));
  OK(cltally_append_list_column(list, 0, new_array()));
  OK(cltally_array_buffer(array(), &arguments[1], &offset));
  ++*(int*)launches;
  return run_kernel("append_odd", arguments, 2);
}

static int decline(const cltally_append_list* list, void* context) { return -42; }

/// Each id is odd and comes once.
static void expect_odd_ids(const cltally_selection* appended, uint64_t expected_count) {
  int32_t ids[work_items];
  int seen[work_items] = {0};
  uint64_t count = 0;
  OK(cltally_selection_count(appended, &count));
  assert_int_equal(count, expected_count);
  assert_int_equal(needed(appended), work_items / 2);
  OK(cltally_array_read(kept(appended, 0), ids, sizeof ids));
  for (uint64_t i = 0; i < count; ++i) {
    assert_true(ids[i] > 0 && ids[i] < work_items && ids[i] % 2 == 1);
    assert_int_equal(seen[ids[i]]++, 0);
  }
}

static void the_header_is_given_alone(void** state) {
  char* text = NULL;
  OK(cltally_kernel_header(queue, &text));
  assert_non_null(strstr(text, "cltally_append"));
  cltally_text_release(text);
  REFUSED(cltally_with_kernel_header(queue, NULL, &text), "source: it is null");
  assert_null(text);
}

static void a_list_keeps_within_your_array(void** state) {
  int launches = 0;
  int32_t past_the_end = 0;
  cltally_append_list* list = NULL;
  const cltally_array* whole = INTS(-1, -1, -1, -1);
  OK(cltally_array_slice(whole, 0, 3, new_array()));
  OK(cltally_append_list_wrap(queue, (cltally_array* const[]){array()}, 1, &list));
  assert_int_equal(append_odd(list, &launches), CL_SUCCESS);
  OK(cltally_append_list_result(list, NULL, new_selection()));
  expect_odd_ids(selection(), 3);
  OK(cltally_array_slice(whole, 3, 1, new_array()));
  OK(cltally_array_read(array(), &past_the_end, sizeof past_the_end));
  assert_int_equal(past_the_end, -1);

  cl_event emptied = NULL;
  uint64_t capacity = 0;
  OK(cltally_append_list_reset(list, 10, NULL, &emptied));
  assert_int_equal(clWaitForEvents(1, &emptied), CL_SUCCESS);
  assert_int_equal(clReleaseEvent(emptied), CL_SUCCESS);
  OK(cltally_append_list_capacity(list, &capacity));
  OK(cltally_append_list_result(list, NULL, new_selection()));
  assert_true(capacity == 10 && needed(selection()) == 0);
  cltally_append_list_release(list);
}

static void a_list_grows_on_request(void** state) {
  int launches = 0;
  cltally_append_list* list = NULL;
  OK(cltally_append_list_create(queue, (const cltally_type[]){CLTALLY_INT32}, 1, 5, &list));
  OK(cltally_append_list_run(list, append_odd, &launches,
                             CLTALLY_OPTIONS(append, .grow = 1, .max_capacity = 100), new_selection()));
  expect_odd_ids(selection(), 100);
  assert_int_equal(launches, 2);
  FAILS(cltally_append_list_run(list, decline, NULL, NULL, new_selection()), CLTALLY_OTHER_ERROR, "-42");
  REFUSED(cltally_append_list_run(list, NULL, NULL, NULL, new_selection()), "launch: it is null");
  cltally_append_list_release(list);
}

static void kernels_add_to_exact_bins(void** state) {
  cltally_exact_bins* bins = NULL;
  cl_mem native = NULL;
  OK(cltally_exact_bins_create(queue, 2, CLTALLY_FLOAT, &bins));
  OK(cltally_exact_bins_native(bins, &native));
  assert_int_equal(run_kernel("add_cancelling", &native, 1), CL_SUCCESS);
  OK(cltally_exact_bins_round(bins, CLTALLY_OPTIONS(round, .into = FLOATS(1000, 2000), .add = 1),
                              new_array()));
  HOLDS_FLOATS(array(), 1126, 2128);
  OK(cltally_exact_bins_clear(bins, NULL, NULL));
  OK(cltally_exact_bins_round(bins, CLTALLY_OPTIONS(round, .type = CLTALLY_DOUBLE), new_array()));
  HOLDS_DOUBLES(array(), 0, 0);
  cltally_exact_bins_release(bins);
}

int run_kernel_tests(void) {
  const struct CMUnitTest tests[] = {
      TEST(the_header_is_given_alone),
      TEST(a_list_keeps_within_your_array),
      TEST(a_list_grows_on_request),
      TEST(kernels_add_to_exact_bins),
  };
  return cmocka_run_group_tests_name("kernel", tests, NULL, NULL);
}
