// Devices, arrays, and the user's own queue, buffers and events.
#include "support.h"

static void a_device_is_described_as_opencl_describes_it(void** state) {
  cltally_device_info info = {.struct_size = sizeof info};
  size_t count = 0;
  OK(cltally_device_count(&count));
  REFUSED(cltally_device_at(count, &info), "position");
  OK(cltally_device_at(count - 1, &info));

  char name[1024];
  cl_uint units = 0;
  assert_int_equal(clGetDeviceInfo(info.id, CL_DEVICE_NAME, sizeof name, name, NULL), CL_SUCCESS);
  assert_int_equal(clGetDeviceInfo(info.id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL),
                   CL_SUCCESS);
  assert_true(info.name[0] != '\0' && strstr(name, info.name) != NULL);
  assert_int_equal(info.compute_units, units);
  assert_true(info.paths & (1U << CLTALLY_PATH_PORTABLE));
  assert_true(info.paths & (1U << info.default_path));
}

static void options_choose_the_device_and_path(void** state) {
  cltally_queue* chosen = NULL;
  cltally_path path = CLTALLY_PATH_AUTOMATIC;
  OK(cltally_queue_create(CLTALLY_OPTIONS(queue, .device = "0", .path = CLTALLY_PATH_PORTABLE), &chosen));
  OK(cltally_queue_path(chosen, &path));
  assert_int_equal(path, CLTALLY_PATH_PORTABLE);
  cltally_queue_release(chosen);
  FAILS(cltally_queue_create(CLTALLY_OPTIONS(queue, .device = "an abacus"), &chosen), CLTALLY_DEVICE_ERROR,
        "an abacus");
}

static void arrays_are_borrowed_and_sliced(void** state) {
  static const int32_t host[] = {5, 6, 7, 8};
  cl_mem buffer = NULL;
  uint64_t offset = 0;
  OK(cltally_array_borrow(queue, CLTALLY_INT32, host, 4, new_array()));
  const cltally_array* whole = array();
  OK(cltally_array_slice(whole, 1, 2, new_array()));
  HOLDS_INTS(array(), 6, 7);
  OK(cltally_array_buffer(array(), &buffer, &offset));
  assert_true(buffer != NULL && offset == 1);
  REFUSED(cltally_array_slice(whole, 3, 2, new_array()), "slice");
}

static void trim_empties_the_pool(void** state) {
  cltally_usage usage = {.struct_size = sizeof usage};
  cltally_array* prefixes = NULL;
  OK(cltally_scan(queue, INTS(1, 2, 3), NULL, &prefixes));
  cltally_array_release(prefixes);
  OK(cltally_queue_finish(queue));
  OK(cltally_queue_usage(queue, &usage));
  assert_true(usage.pooled_bytes >= 3 * sizeof(int64_t));
  OK(cltally_queue_trim(queue));
  OK(cltally_queue_usage(queue, &usage));
  assert_int_equal(usage.pooled_bytes, 0);
}

static void a_call_uses_your_queue_buffers_and_events(void** state) {
  cltally_device_info device = {.struct_size = sizeof device};
  cl_context context = NULL;
  OK(cltally_queue_device(queue, &device));
  OK(cltally_queue_context(queue, &context));
  cl_command_queue mine =
      clCreateCommandQueue(context, device.id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  int32_t host[6] = {-1, -1, -1, -1, -1, -1};
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof host, host, NULL);

  // The terms arrive only once the gate opens, which is after the call.
  static const int32_t terms[] = {1, 2, 3, 4};
  cl_event gate = clCreateUserEvent(context, NULL);
  cl_event written = NULL;
  assert_int_equal(
      clEnqueueWriteBuffer(mine, buffer, CL_FALSE, sizeof *host, sizeof terms, terms, 1, &gate, &written),
      CL_SUCCESS);

  cltally_queue* wrapped = NULL;
  cl_command_queue native = NULL;
  cl_event scanned = NULL;
  REFUSED(cltally_queue_wrap(mine, CLTALLY_OPTIONS(queue, .device = "cpu"), &wrapped), "device");
  OK(cltally_queue_wrap(mine, NULL, &wrapped));
  OK(cltally_queue_native(wrapped, &native));
  assert_ptr_equal(native, mine);
  OK(cltally_array_wrap(wrapped, CLTALLY_INT32, buffer, 4, 1, new_array()));
  const cltally_array* view = array();
  OK(cltally_scan(wrapped, view, CLTALLY_OPTIONS(scan, .into = view, .after = {&written, 1}), new_array()));
  OK(cltally_array_event(array(), &scanned));
  cltally_queue_release(wrapped);

  assert_int_equal(clSetUserEventStatus(gate, CL_COMPLETE), CL_SUCCESS);
  assert_int_equal(clEnqueueReadBuffer(mine, buffer, CL_TRUE, 0, sizeof host, host, 1, &scanned, NULL),
                   CL_SUCCESS);
  assert_memory_equal(host, ((int32_t[]){-1, 1, 3, 6, 10, -1}), sizeof host);

  // Your references are still yours.
  release_all(NULL);
  assert_int_equal(clReleaseEvent(written), CL_SUCCESS);
  assert_int_equal(clReleaseEvent(gate), CL_SUCCESS);
  assert_int_equal(clReleaseMemObject(buffer), CL_SUCCESS);
  assert_int_equal(clReleaseCommandQueue(mine), CL_SUCCESS);
}

int run_queue_tests(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_device_is_described_as_opencl_describes_it),
      TEST(options_choose_the_device_and_path),
      TEST(arrays_are_borrowed_and_sliced),
      TEST(trim_empties_the_pool),
      TEST(a_call_uses_your_queue_buffers_and_events),
  };
  return cmocka_run_group_tests_name("queue", tests, NULL, NULL);
}
