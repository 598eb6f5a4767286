// 4,032 work-items each append a pair to arrays that have room for 768. Those that fit arrive intact, nothing
// is written past the end, and the host learns how much room was needed.
//
// Usage: example_bounded_append_c trace_rays.cl
#include <cltally/cltally.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { rays = 4032, group_size = 64, capacity = 768 };

static void stop(const char* what, const char* why) {
  fprintf(stderr, "%s: %s\n", what, why);
  exit(EXIT_FAILURE);
}

static void check(cltally_status status) {
  if (status != CLTALLY_OK) stop("cltally", cltally_error_message());
}

static void check_opencl(cl_int status, const char* what) {
  if (status != CL_SUCCESS) stop(what, "OpenCL refused");
}

static cl_kernel build_kernel(const cltally_queue* queue, const char* path) {
  static char source[16384];
  FILE* file = fopen(path, "r");
  if (file == NULL || fread(source, 1, sizeof source - 1, file) == 0 || !feof(file))
    stop(path, "cannot read it");
  fclose(file);

  char* text;
  cl_context context;
  cl_int status;
  check(cltally_with_kernel_header(queue, source, &text));
  check(cltally_queue_context(queue, &context));
  cl_program program = clCreateProgramWithSource(context, 1, &(const char*){text}, NULL, &status);
  cltally_text_release(text);
  check_opencl(status, "creating the program");
  check_opencl(clBuildProgram(program, 0, NULL, "", NULL, NULL), "building the program");
  cl_kernel kernel = clCreateKernel(program, "trace_rays", &status);
  check_opencl(status, "creating the kernel");
  clReleaseProgram(program);
  return kernel;
}

static void launch(const cltally_queue* queue, cl_kernel kernel, const cltally_append_list* list) {
  cl_mem buffer;
  check(cltally_append_list_counter(list, &buffer));
  check_opencl(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), "setting the counter");
  for (cl_uint column = 0; column < 2; ++column) {
    cltally_array* array;
    uint64_t offset;
    check(cltally_append_list_column(list, column, &array));
    check(cltally_array_buffer(array, &buffer, &offset));
    check_opencl(clSetKernelArg(kernel, 1 + column, sizeof(cl_mem), &buffer), "setting a column");
    cltally_array_release(array);
  }
  cl_command_queue native;
  check(cltally_queue_native(queue, &native));
  check_opencl(
      clEnqueueNDRangeKernel(native, kernel, 1, NULL, &(size_t){rays}, &(size_t){group_size}, 0, NULL, NULL),
      "launching the kernel");
}

static void read_column(const cltally_selection* appended, size_t column, void* destination, size_t bytes) {
  cltally_array* array;
  check(cltally_selection_kept(appended, column, &array));
  check(cltally_array_read(array, destination, bytes));
  cltally_array_release(array);
}

int main(int argc, char** argv) {
  if (argc != 2) stop("usage", "give the path of trace_rays.cl");
  const cltally_type types[] = {CLTALLY_FLOAT, CLTALLY_UINT32};
  cltally_queue* queue;
  cltally_append_list* list;
  check(cltally_queue_create(NULL, &queue));
  check(cltally_append_list_create(queue, types, 2, capacity, &list));
  cl_kernel kernel = build_kernel(queue, argv[1]);
  launch(queue, kernel, list);

  cltally_selection* appended;
  uint64_t count, needed;
  float weights[capacity];
  uint32_t cells[capacity];
  check(cltally_append_list_result(list, NULL, &appended));
  check(cltally_selection_count(appended, &count));
  check(cltally_selection_needed(appended, &needed));
  read_column(appended, 0, weights, sizeof weights);
  read_column(appended, 1, cells, sizeof cells);

  static char seen[rays];
  uint64_t intact = 0;
  for (uint64_t i = 0; i < count; ++i) {
    intact += cells[i] < rays && !seen[cells[i]]++ && weights[i] == 0.5F * (float)cells[i];
  }
  printf("%" PRIu64 " intact pairs; %" PRIu64 " needed\n", intact, needed);

  cltally_selection_release(appended);
  clReleaseKernel(kernel);
  cltally_append_list_release(list);
  cltally_queue_release(queue);
  return intact == capacity && needed == rays ? EXIT_SUCCESS : EXIT_FAILURE;
}
