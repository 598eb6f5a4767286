// <cltally.cl>, from a kernel such as a user would write.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "cltally/append.hpp"
#include "cltally/exact_bins.hpp"
#include "cltally/kernel_header.hpp"
#include "host_sum.hpp"
#include "trial.hpp"

namespace cltally::cli::selftest {
namespace {

constexpr std::size_t group = 24;
constexpr std::size_t bin_count = 7;

constexpr const char* source = R"(
kernel void own(uint n, global const int* numbers, global const float* weights, global long* prefixes,
                global uint* negatives, global cltally_list* list, global cltally_bins* bins) {
  local cltally_space space;
  const uint i = get_global_id(0);
  const int number = i < n ? numbers[i] : 0;
  const long prefix = cltally_group_inclusive_sum_long(number, &space);
  ulong slot;
  if (cltally_append(list, number < 0, &slot, &space)) negatives[slot] = i;
  if (i < n) {
    prefixes[i] = prefix;
    cltally_add_float(bins, i % 7, weights[i]);
  }
})";

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error(fmt::format("OpenCL status {}", status));
}

using Program = std::unique_ptr<_cl_program, decltype(&clReleaseProgram)>;
using Kernel = std::unique_ptr<_cl_kernel, decltype(&clReleaseKernel)>;

Kernel build(const Queue& queue) {
  const std::string whole = with_kernel_header(queue, source);
  const char* text = whole.c_str();
  cl_int status = CL_SUCCESS;
  const Program program(clCreateProgramWithSource(queue.context(), 1, &text, nullptr, &status),
                        clReleaseProgram);
  check(status);
  const Device& device = queue.device();
  const char* options = device.platform == "Oclgrind" ? "-w -cl-opt-disable" : "-w";
  if (clBuildProgram(program.get(), 1, &device.id, options, nullptr, nullptr) != CL_SUCCESS) {
    std::size_t size = 0;
    check(clGetProgramBuildInfo(program.get(), device.id, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size));
    std::string log(size, '\0');
    check(clGetProgramBuildInfo(program.get(), device.id, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr));
    throw std::runtime_error("the kernel does not compile:\n" + log);
  }
  Kernel kernel(clCreateKernel(program.get(), "own", &status), clReleaseKernel);
  check(status);
  return kernel;
}

void launch(const Queue& queue, cl_uint n, const std::vector<cl_mem>& buffers) {
  const Kernel kernel = build(queue);
  check(clSetKernelArg(kernel.get(), 0, sizeof n, &n));
  for (cl_uint k = 0; k < buffers.size(); ++k)
    check(clSetKernelArg(kernel.get(), k + 1, sizeof(cl_mem), &buffers[k]));
  const std::size_t work_items = (n / group + 1) * group;
  check(clEnqueueNDRangeKernel(queue.native(), kernel.get(), 1, nullptr, &work_items, &group, 0, nullptr,
                               nullptr));
  queue.finish();
}

void header_functions(Trial& trial) {
  const Samples& data = trial.data;
  const auto numbers = trial.upload(data.integers);
  const auto weights = trial.upload(data.singles.wide);
  const Array<std::int64_t> prefixes(trial.queue, data.size);
  const AppendList list(trial.queue, {Scalar::u32}, data.size);
  const ExactBins bins(trial.queue, bin_count);
  launch(trial.queue, static_cast<cl_uint>(data.size),
         {numbers.native(), weights.native(), prefixes.native(), list.column(0).native(), list.counter(),
          bins.native()});

  std::vector<std::int64_t> right_prefixes(data.size);
  std::vector<std::uint32_t> negatives;
  std::vector<HostSum> sums(bin_count);
  for (std::uint32_t i = 0; i < data.size; ++i) {
    right_prefixes[i] = (i % group == 0 ? 0 : right_prefixes[i - 1]) + data.integers[i];
    if (data.integers[i] < 0) negatives.push_back(i);
    sums[i % bin_count].add(data.singles.wide[i]);
  }
  trial.expect("group scan", prefixes, right_prefixes);
  trial.expect("exact add", bins.round(), rounded<float>(sums));
  // Records are appended in no fixed order.
  std::vector<std::uint32_t> appended = list.result().kept<std::uint32_t>().to_vector();
  std::sort(appended.begin(), appended.end());
  trial.expect("append", trial.upload(appended), negatives);
}

}  // namespace

std::vector<Check> own_kernel_checks() {
  return {{.name = "header for your own kernels", .run = header_functions, .needs_opencl = true}};
}

}  // namespace cltally::cli::selftest
