/* A host with two queues and non-blocking calls. The first argument picks the wait that it has or lacks. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { length = 64, half = length / 2, bytes = length * sizeof(cl_int) };

static const char* source = "kernel void bump(global int *a) { a[get_global_id(0)] += 1; }";
static const char* scenario;
static cl_context context;
static cl_command_queue first, second, unordered;
static cl_kernel kernel;
static cl_mem buffer;
static cl_int numbers[length];

static int is(const char* name) { return strcmp(scenario, name) == 0; }

static cl_event bump(cl_command_queue queue, size_t start, size_t size, const cl_event* wait) {
  cl_event done = NULL;
  clEnqueueNDRangeKernel(queue, kernel, 1, &start, &size, NULL, wait != NULL, wait, &done);
  return done;
}

static cl_event fetch(cl_command_queue queue, cl_bool blocking, const cl_event* wait) {
  cl_event done = NULL;
  clEnqueueReadBuffer(queue, buffer, blocking, 0, bytes, numbers, wait != NULL, wait, &done);
  return done;
}

static void two_queues(void) {
  cl_event done = bump(first, 0, length, NULL);
  cl_int state = CL_QUEUED;
  if (is("queues-flushed")) clFlush(first);
  if (is("queues-finished")) clFinish(first);
  if (is("queues-marker")) clEnqueueMarkerWithWaitList(second, 1, &done, NULL);
  while (is("queues-polled") && state != CL_COMPLETE)
    clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  fetch(second, CL_TRUE, is("queues-event") ? &done : NULL);
}

static void halves(void) {
  bump(first, 0, is("halves-overlap") ? half + 1 : half, NULL);
  bump(second, half, half, NULL);
  clFinish(second);
  fetch(first, CL_TRUE, NULL);
}

static void out_of_order(void) {
  cl_event done = bump(unordered, 0, length, NULL);
  if (is("unordered-barrier")) clEnqueueBarrierWithWaitList(unordered, 0, NULL, NULL);
  if (is("unordered-marker")) clEnqueueMarkerWithWaitList(unordered, 0, NULL, NULL);
  done = bump(unordered, 0, length, is("unordered-event") ? &done : NULL);
  clFinish(unordered);
  fetch(unordered, CL_TRUE, &done);
}

static void pending_read(void) {
  bump(first, 0, length, NULL);
  cl_event done = fetch(first, CL_FALSE, NULL);
  printf("%d ", numbers[0]);
  if (is("read-changed")) numbers[3] = 9;
  if (is("read-relayed")) { /* The queue orders the two, so the host need not. */
    clEnqueueWriteBuffer(first, buffer, CL_FALSE, 0, bytes, numbers, 0, NULL, NULL);
    bump(first, 0, length, NULL);
    fetch(first, CL_TRUE, NULL);
  } else if (is("read-other-queue")) {
    clFinish(second);
  } else {
    clWaitForEvents(1, &done);
  }
}

static void pending_write(void) {
  cl_int* values = calloc(1 << 20, sizeof(cl_int));
  for (int round = 1; round <= 2; ++round) {
    values[0] = round;
    clEnqueueWriteBuffer(first, buffer, CL_FALSE, 0, bytes, values, 0, NULL, NULL);
    bump(first, 0, length, NULL);
    if (is("write-finished") || (is("write-freed") && round == 1)) clFinish(first);
  }
  if (is("write-freed")) free(values);
  fetch(first, CL_TRUE, NULL);
  if (!is("write-freed")) free(values);
}

static void pending_map(void) {
  bump(first, 0, length, NULL);
  cl_int* mapped = clEnqueueMapBuffer(first, buffer, CL_FALSE, CL_MAP_READ, 0, bytes, 0, NULL, NULL, NULL);
  if (is("map-finished")) clFinish(first);
  numbers[0] = mapped[0];
  clEnqueueUnmapMemObject(first, buffer, mapped, 0, NULL, NULL);
  clFinish(first);
}

static void many_commands(int count) {
  for (int i = 0; i < count; ++i) {
    cl_event done = NULL;
    cl_command_queue queue = is("many-unordered") ? unordered : first;
    clEnqueueFillBuffer(queue, buffer, &i, sizeof i, 0, bytes, 0, NULL, &done);
    if (queue == unordered) clWaitForEvents(1, &done);
    if (!is("many-kept")) clReleaseEvent(done);
  }
  bump(first, 0, length, NULL);
  fetch(first, CL_TRUE, NULL);
}

int main(int count, char** arguments) {
  if (count < 2) return EXIT_FAILURE;
  scenario = arguments[1];
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  first = clCreateCommandQueue(context, device, 0, NULL);
  second = clCreateCommandQueue(context, device, 0, NULL);
  unordered = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 1, &device, "", NULL, NULL);
  kernel = clCreateKernel(program, "bump", NULL);
  buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, numbers, NULL);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);

  if (strstr(scenario, "queues") == scenario) two_queues();
  if (strstr(scenario, "halves") == scenario) halves();
  if (strstr(scenario, "unordered") == scenario) out_of_order();
  if (strstr(scenario, "read") == scenario) pending_read();
  if (strstr(scenario, "write") == scenario) pending_write();
  if (strstr(scenario, "map") == scenario) pending_map();
  if (strstr(scenario, "many") == scenario) many_commands(count > 2 ? atoi(arguments[2]) : 150);
  printf("%d\n", numbers[0]);
  return EXIT_SUCCESS;
}
