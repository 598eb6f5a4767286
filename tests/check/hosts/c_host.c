/* A host that, like many, ignores most statuses. The first argument picks what it does right or wrong. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { length = 64, bytes = length * sizeof(cl_int) };

static const char* const source =
    "kernel void twice(global const int *in,\n"
    "                  global int *out, int n) {\n"
    "  if (get_global_id(0) < n) out[get_global_id(0)] = 2 * in[get_global_id(0)];\n"
    "}\n";

static const char* scenario;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_int numbers[length];

static int is(const char* name) { return strcmp(scenario, name) == 0; }

static cl_program build(const char* text) {
  cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
  if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS && is("build-fallback"))
    return build(source);
  return program;
}

static cl_program through_binary(cl_program program) {
  size_t size = 0;
  clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
  unsigned char* binary = malloc(size);
  clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
  if (is("foreign-binary")) memset(binary, 'x', size);
  program = clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char**)&binary, NULL, NULL);
  free(binary);
  clBuildProgram(program, 1, &device, "", NULL, NULL);
  return program;
}

static cl_kernel make_kernel(void) {
  cl_program program = build(is("build-ignored") || is("build-fallback") ? "kernel void twice(" : source);
  if (is("binary-overrun") || is("foreign-binary")) program = through_binary(program);
  if (is("probing")) clCreateKernel(program, "twice_fast", NULL);
  return clCreateKernel(program, is("misspelt-kernel") ? "twise" : "twice", NULL);
}

static cl_mem make_input(void) {
  if (is("host-pointer")) return clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes, numbers, NULL);
  if (is("no-copy-flag")) return clCreateBuffer(context, CL_MEM_READ_ONLY, bytes, numbers, NULL);
  if (is("probing")) clCreateBuffer(context, CL_MEM_READ_WRITE, (size_t)1 << 40, NULL, NULL);
  cl_mem in = clCreateBuffer(context, CL_MEM_READ_WRITE, (size_t)bytes * 2, NULL, NULL);
  if (is("mapped-part")) {
    const cl_buffer_region half = {bytes, bytes};
    in = clCreateSubBuffer(in, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, NULL);
  }
  if (is("mapped-part") || is("still-mapped")) {
    void* mapped =
        clEnqueueMapBuffer(queue, in, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, NULL);
    memcpy(mapped, numbers, bytes);
    if (is("mapped-part")) clEnqueueUnmapMemObject(queue, in, mapped, 0, NULL, NULL);
  } else if (is("filled")) {
    clEnqueueFillBuffer(queue, in, &numbers[3], sizeof(cl_int), 0, bytes, 0, NULL, NULL);
  } else {
    const size_t size = is("write-in-elements") ? length : is("write-too-long") ? bytes * 3 : bytes;
    clEnqueueWriteBuffer(queue, in, CL_TRUE, 0, size, numbers, 0, NULL, NULL);
  }
  if (is("copied") || is("copied-too-little")) { /* The unwritten half travels along. */
    cl_mem copy = clCreateBuffer(context, CL_MEM_READ_WRITE, (size_t)bytes * 2, NULL, NULL);
    clEnqueueCopyBuffer(queue, in, copy, is("copied") ? 0 : 4, 0, bytes + 8, 0, NULL, NULL);
    return copy;
  }
  return in;
}

static void launch(cl_kernel kernel, cl_mem in, cl_mem out) {
  const int overruns = is("binary-overrun") || is("overrun-then-crash");
  const cl_int n = overruns ? length + 1 : is("mapped-output-short") ? length - 1 : length;
  const cl_long wide_n = n;
  clSetKernelArg(kernel, 0, sizeof(cl_mem), is("handle-not-address") ? (void*)numbers : (void*)&in);
  clSetKernelArg(kernel, 1, sizeof(cl_mem), &out);
  if (is("wide-scalar")) {
    clSetKernelArg(kernel, 2, sizeof wide_n, &wide_n);
  } else if (!is("argument-unset")) {
    clSetKernelArg(kernel, 2, sizeof n, &n);
  }
  if (is("extra-argument")) clSetKernelArg(kernel, 3, sizeof n, &n);
  if (is("released-early")) clReleaseMemObject(in);

  if (is("other-context"))
    queue = clCreateCommandQueue(clCreateContext(NULL, 1, &device, NULL, NULL, NULL), device, 0, NULL);
  if (is("null-wait-list")) clEnqueueMarkerWithWaitList(queue, 1, NULL, NULL);

  const size_t size = 2048;
  size_t group = is("uneven-groups") ? 48 : is("probing") ? size : 16;
  while (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &group, 0, NULL, NULL) != CL_SUCCESS &&
         is("probing")) {
    group /= 2;
  }
}

int main(int count, char** arguments) {
  if (count != 2) return EXIT_FAILURE;
  scenario = arguments[1];
  for (int i = 0; i < length; ++i) numbers[i] = i + 1;
  cl_platform_id platform = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  if (is("probing")) clGetDeviceIDs(platform, CL_DEVICE_TYPE_CUSTOM, 1, &device, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_int narrow = 0;
  if (is("probing")) clGetDeviceInfo(device, 0x4003 /* NVIDIA's warp size */, sizeof narrow, &narrow, NULL);
  if (is("narrow-query"))
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof narrow, &narrow, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);

  srand(7);
  cl_kernel kernel = make_kernel();
  if (is("seeded")) numbers[0] = rand() % 100000;
  if (is("no-launch")) return EXIT_SUCCESS;
  cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, bytes, NULL, NULL);
  launch(kernel, make_input(), out);
  if (is("crash") || is("overrun-then-crash")) raise(SIGSEGV);

  if (is("other-context")) return EXIT_SUCCESS;
  cl_int results[length * 2] = {0};
  if (is("mapped-output-short")) {
    clEnqueueMapBuffer(queue, out, CL_TRUE, CL_MAP_READ, 0, bytes, 0, NULL, NULL, NULL);
  } else {
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, is("read-too-long") ? sizeof results : bytes, results, 0,
                        NULL, NULL);
  }
  printf("%d\n", results[length - 1]);
  return EXIT_SUCCESS;
}
