// A host on the Khronos C++ bindings. The first argument picks what it does.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <future>
#include <iostream>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr const char* source = R"(
kernel void count(global int *out) { out[get_global_id(0)] = get_global_id(0); }
kernel void total(global const int *in, global int *sum) { *sum += in[get_global_id(0)]; }
kernel void paint(write_only image2d_t image) {
  write_imagei(image, (int2)(get_global_id(0), get_global_id(1)), (int4)(5));
}
kernel void sample(read_only image2d_t image, sampler_t sampler, global int *out) {
  out[get_global_id(0)] = read_imagei(image, sampler, (int2)(get_global_id(0) + 2, 1)).x;
})";
constexpr std::size_t length = 8;

// Released by static destructors, which Oclgrind alone does not survive.
cl::Context context;
cl::Program program;
cl::CommandQueue queue;

cl::Buffer new_buffer() { return {context, CL_MEM_READ_WRITE, length * sizeof(int)}; }

template <typename... Arguments>
cl::Event launch(const cl::EnqueueArgs& where, const char* name, Arguments... arguments) {
  return cl::KernelFunctor<Arguments...>(program, name)(where, arguments...);
}

int last_of(const cl::CommandQueue& from, const cl::Buffer& buffer) {
  std::vector<int> values(length);
  from.enqueueReadBuffer(buffer, CL_TRUE, 0, length * sizeof(int), values.data());
  return values.back();
}

int plain() {
  cl::CommandQueue own(context);
  const cl::Buffer out = new_buffer();
  launch({own, cl::NDRange(length)}, "count", out);
  return last_of(own, out);
}

int threads() {
  std::vector<std::future<int>> results(32);
  for (std::future<int>& result : results) result = std::async(std::launch::async, plain);
  int sum = 0;
  for (std::future<int>& result : results) sum += result.get();
  return sum;
}

int user_event() {
  const cl::Buffer out = new_buffer();
  cl::UserEvent gate(context);
  launch({queue, gate, cl::NDRange(length)}, "count", out);
  queue.flush();
  const std::jthread opener([&gate] { gate.setStatus(CL_COMPLETE); });
  return last_of(queue, out);
}

int callback() {
  std::promise<int> called;
  launch({queue, cl::NDRange(length)}, "count", new_buffer())
      .setCallback(
          CL_COMPLETE,
          [](cl_event, cl_int, void* data) { static_cast<std::promise<int>*>(data)->set_value(1); }, &called);
  queue.finish();
  return called.get_future().get();
}

int image(std::size_t rows_painted) {
  const cl::Image2D picture(context, CL_MEM_READ_WRITE, cl::ImageFormat(CL_RGBA, CL_SIGNED_INT32), length, 2);
  const cl::Buffer out = new_buffer();
  launch({queue, cl::NDRange(length, rows_painted)}, "paint", picture);
  launch({queue, cl::NDRange(length)}, "sample", picture,
         cl::Sampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST), out);
  return last_of(queue, out);
}

int second_kernel_races() {
  const cl::Buffer numbers = new_buffer();
  const cl::Buffer sum = new_buffer();
  queue.enqueueFillBuffer(sum, 0, 0, length * sizeof(int));
  launch({queue, cl::NDRange(length)}, "count", numbers);
  launch({queue, cl::NDRange(length)}, "total", numbers, sum);
  return last_of(queue, sum);
}

int linked_overrun() {
  const cl::Program helper(context, "void put(global int *p, int i) {\n  p[i] = i;\n}");
  const cl::Program caller(
      context, "void put(global int *, int);\nkernel void count(global int *out) { put(out, 8); }");
  helper.compile();
  caller.compile();
  program = cl::linkProgram(helper, caller);
  launch({queue, cl::NDRange(1)}, "count", new_buffer());
  return 0;
}

}  // namespace

int main(int count, char** arguments) try {
  const std::map<std::string, int (*)()> scenarios = {{"plain", plain},
                                                      {"threads", threads},
                                                      {"user-event", user_event},
                                                      {"callback", callback},
                                                      {"image", [] { return image(2); }},
                                                      {"image-half-painted", [] { return image(1); }},
                                                      {"second-kernel-races", second_kernel_races},
                                                      {"linked-overrun", linked_overrun}};
  context = cl::Context(CL_DEVICE_TYPE_DEFAULT);
  queue = cl::CommandQueue(context);
  program = cl::Program(context, source, true);
  std::cout << scenarios.at(count == 2 ? arguments[1] : "")() << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
