// Gives each C snippet of the manual the variables that it assumes, and checks what it made.

// The name lets the first example stay a whole program.
#define main first_example
#include "c/top.c.inc"
#undef main

#include "support.h"

static void top(void** state) { assert_int_equal(first_example(), 0); }

static void options(void** state) {
  const cltally_array* ints = INTS(1, 2, 3);
#include "c/options.c.inc"
  HOLDS_LONGS(running, 100, 101, 103);
  cltally_array_release(running);
}

static void operations(void** state) {
  const cltally_array* floats = FLOATS(1, 7, 3);
#include "c/operations.c.inc"
  assert_true(value == 7 && position == 1);
}

static void types(void** state) {
#include "c/types.c.inc"
  OK(cltally_transform(upload(particle, ELEMENTS(Particle, {1, 20}, {2, 30})), CLTALLY_INT32,
                       CLTALLY_EXPRESSION("x.cell"), new_array()));
  OK(cltally_sum(queue, array(), NULL, new_future()));
  assert_true(part(future(), CLTALLY_PART_VALUE) == 50);
}

static void expressions(void** state) {
  const cltally_array* floats = FLOATS(20, 40, 30, 100);
#include "c/expressions_and_computed_arrays.c.inc"
  HOLDS_FLOATS(kept(hot, 0), 104, 212);
  cltally_selection_release(hot);
  cltally_array_release(fahrenheit);
}

static void your_queue(void** state) {
  const cltally_array* whole = FLOATS(9, 1, 2, 3, 9);
  const uint64_t size = 3;
  uint64_t offset = 0;
  cl_command_queue my_cl_command_queue = NULL;
  cl_mem my_cl_mem = NULL;
  cl_event kernel_done = NULL;
  OK(cltally_queue_native(queue, &my_cl_command_queue));
  OK(cltally_array_buffer(whole, &my_cl_mem, &offset));
  assert_int_equal(clEnqueueMarkerWithWaitList(my_cl_command_queue, 0, NULL, &kernel_done), CL_SUCCESS);
  offset += 1;
#include "c/your_queue_buffers_and_events.c.inc"
  assert_int_equal(clWaitForEvents(1, &done), CL_SUCCESS);
  HOLDS_FLOATS(whole, 9, 1, 3, 6, 9);
  clReleaseEvent(kernel_done);
  cltally_array_release(scanned);
  cltally_array_release(view);
  cltally_queue_release(yours);
}

static void chunks(void** state) {
  const float host[] = {1e30F, 1};
  const uint64_t size = 2;
  const cltally_array* floats = FLOATS(-1e30F, 2);
#include "c/chunk_by_chunk.c.inc"
  assert_true(part(total, CLTALLY_PART_VALUE) == 3);
  cltally_future_release(total);
  cltally_accumulator_release(sum);
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(top),         TEST(options),    TEST(operations), TEST(types),
                                     TEST(expressions), TEST(your_queue), TEST(chunks)};
  OK(cltally_queue_create(NULL, &queue));
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  cltally_queue_release(queue);
  return failures != 0;
}
