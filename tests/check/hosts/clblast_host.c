/* A dot product and a matrix product by CLBlast. */
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <stdio.h>

enum { side = 6, length = side * side };

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  float values[length];
  for (int i = 0; i < length; ++i) values[i] = 2;
  cl_mem twos = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
  cl_mem product = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof values, NULL, NULL);
  cl_mem dot = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(float), NULL, NULL);

  CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, side, side, side, 1, twos, 0,
               side, twos, 0, side, 0, product, 0, side, &queue, NULL);
  CLBlastSdot(length, dot, 0, product, 0, 1, twos, 0, 1, &queue, NULL);
  clEnqueueReadBuffer(queue, dot, CL_TRUE, 0, sizeof(float), values, 0, NULL, NULL);
  printf("%g\n", values[0]);
  return 0;
}
