#include "launch/driver_checks.hpp"

#include <map>
#include <mutex>
#include <vector>

#include "launch/codegen/source.hpp"
#include "launch/memory.hpp"

namespace cltally::detail {
namespace {

/// Launches one work-item of the kernel `name` in kernels/platform/`name`.cl on a word, and waits for that.
cl_uint run_probe(Context& context, const std::string& name, cl_uint given) {
  Source source;
  source.add_file("platform/" + name + ".cl");
  const ProgramHandle program = context.program(source.text(), "-cl-std=CL1.2 -w");
  const auto word = Memory::allocate(context, sizeof given, &given);
  cl_int status = CL_SUCCESS;
  const KernelHandle kernel(clCreateKernel(program.get(), name.c_str(), &status));
  check(status, "clCreateKernel");
  const QueueHandle queue(clCreateCommandQueue(context.native(), context.facts().device.id, 0, &status));
  check(status, "clCreateCommandQueue");
  cl_mem buffer = word->native();
  check(clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), &buffer), "clSetKernelArg");
  const std::size_t one = 1;
  check(clEnqueueNDRangeKernel(queue.get(), kernel.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr),
        "clEnqueueNDRangeKernel");
  cl_uint found = 0;
  check(clEnqueueReadBuffer(queue.get(), buffer, CL_TRUE, 0, sizeof found, &found, 0, nullptr, nullptr),
        "clEnqueueReadBuffer");
  return found;
}

/// Asks the device once in a process. An exception leaves the question open.
template <class Ask>
bool verdict_on(const Context& context, Ask ask) {
  static std::map<cl_device_id, bool> verdicts;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  cl_device_id device = context.facts().device.id;
  if (!verdicts.contains(device)) verdicts.emplace(device, ask());
  return verdicts.at(device);
}

bool runs_long_loop(Context& context) {
  constexpr cl_uint rounds = 200'000;
  cl_uint expected = 0;
  for (cl_uint round = 0; round < rounds; ++round) expected = (expected ^ round) * 3 + 1;
  return run_probe(context, "long_loop", rounds) == expected;
}

std::vector<KernelHandle> kernels_of(const ProgramHandle& program) {
  cl_uint count = 0;
  check(clCreateKernelsInProgram(program.get(), 0, nullptr, &count), "clCreateKernelsInProgram");
  std::vector<cl_kernel> made(count);
  std::vector<KernelHandle> kernels;
  kernels.reserve(count);
  check(clCreateKernelsInProgram(program.get(), count, made.data(), nullptr), "clCreateKernelsInProgram");
  for (cl_kernel kernel : made) kernels.emplace_back(kernel);
  return kernels;
}

}  // namespace

void require_long_loops(Context& context) {
  const Device& device = context.facts().device;
  if (context.facts().trusted_loops || verdict_on(context, [&] { return runs_long_loop(context); })) return;
  throw DeviceError(device.name + " (" + device.platform +
                    ") ends long loops early, which would give wrong results. Choose another device, or "
                    "install PoCL to run on the CPU.");
}

bool holds_large_local(Context& context) {
  return verdict_on(context, [&] {
    constexpr cl_uint seed = 12'345;
    try {
      return run_probe(context, "large_local", seed) == 2 * seed + 1;
    } catch (const DeviceError&) {
      return false;
    }
  });
}

void require_within_mask(const Context& context, const ProgramHandle& program, unsigned group) {
  const DeviceFacts& facts = context.facts();
  if (facts.mask.empty()) return;
  // The driver's own limit is left to it: rusticl reports twice what a kernel takes.
  const bool lowers_local_bytes =
      facts.local_bytes < info<cl_ulong>(clGetDeviceInfo, facts.device.id, CL_DEVICE_LOCAL_MEM_SIZE);
  for (const KernelHandle& kernel : kernels_of(program)) {
    const auto local_bytes =
        info<cl_ulong>(clGetKernelWorkGroupInfo, kernel.get(), facts.device.id, CL_KERNEL_LOCAL_MEM_SIZE);
    if (group <= facts.max_group && (!lowers_local_bytes || local_bytes <= facts.local_bytes)) continue;
    throw DeviceError("CLTALLY_MASK: the kernel " +
                      text_info(clGetKernelInfo, kernel.get(), CL_KERNEL_FUNCTION_NAME) +
                      " needs groups of " + std::to_string(group) + " with " + std::to_string(local_bytes) +
                      " bytes of local memory");
  }
}

}  // namespace cltally::detail
