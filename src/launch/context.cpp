#include "launch/context.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "launch/disk_cache.hpp"

namespace cltally::detail {
namespace {

ContextHandle create_context(cl_device_id device) {
  auto* platform = info<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              reinterpret_cast<cl_context_properties>(platform), 0};
  cl_int status = CL_SUCCESS;
  ContextHandle context(clCreateContext(properties, 1, &device, nullptr, nullptr, &status));
  check(status, "clCreateContext");
  return context;
}

/// PoCL, for one, names its compiler only in the platform's version.
std::string identity_of(const Device& device) {
  auto* platform = info<cl_platform_id>(clGetDeviceInfo, device.id, CL_DEVICE_PLATFORM);
  return device.platform + '\n' + text_info(clGetPlatformInfo, platform, CL_PLATFORM_VERSION) + '\n' +
         device.name + '\n' + text_info(clGetDeviceInfo, device.id, CL_DEVICE_VERSION) + '\n' + device.driver;
}

}  // namespace

std::shared_ptr<Context> Context::shared(cl_context context, cl_device_id device) {
  // Weak, because releasing an OpenCL object from a static destructor crashes some drivers.
  static std::map<std::pair<cl_context, cl_device_id>, std::weak_ptr<Context>> known;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);

  if (auto found = known[{context, device}].lock()) return found;
  std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
  auto made = std::make_shared<Context>(
      context != nullptr ? ContextHandle::retain(context) : create_context(device), device);
  known[{context, device}] = known[{made->native(), device}] = made;
  return made;
}

Context::Context(ContextHandle handle, cl_device_id device)
    : handle_(std::move(handle)), facts_(facts_of(device)), identity_(identity_of(facts_.device)) {}

ProgramHandle Context::program(const std::string& source, const std::string& options) {
  const std::string key = identity_ + '\n' + options + '\n' + std::to_string(source.size()) + '\n' + source;
  const std::scoped_lock lock(mutex_);
  if (const auto found = programs_.find(key); found != programs_.end()) return found->second;

  // The simulator's reports quote source lines, which a binary lacks.
  const bool use_disk = !facts_.simulator;
  ProgramHandle program;
  if (const auto binary = use_disk ? disk_cache::load(key) : std::nullopt) {
    program = from_binary(*binary, options);
  }
  if (!program) {
    program = from_source(source, options);
    ++programs_compiled_;
    // A driver may compile the program again to give us its binary.
    if (use_disk && disk_cache::writable()) disk_cache::store(key, binary_of(program));
  }
  if (programs_.size() >= max_cached_programs) programs_.clear();
  return programs_[key] = program;
}

ProgramHandle Context::from_binary(const std::string& binary, const std::string& options) const {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  cl_int status = CL_SUCCESS;
  ProgramHandle program(
      clCreateProgramWithBinary(native(), 1, &facts_.device.id, &size, &bytes, nullptr, &status));
  if (status == CL_SUCCESS) {
    status = clBuildProgram(program.get(), 1, &facts_.device.id, options.c_str(), nullptr, nullptr);
  }
  return status == CL_SUCCESS ? program : ProgramHandle();
}

ProgramHandle Context::from_source(const std::string& source, const std::string& options) const {
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  ProgramHandle program(clCreateProgramWithSource(native(), 1, &text, nullptr, &status));
  check(status, "clCreateProgramWithSource");
  status = clBuildProgram(program.get(), 1, &facts_.device.id, options.c_str(), nullptr, nullptr);
  // NVIDIA's driver reports a call to an undefined function as a bad binary.
  if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY) {
    throw BuildFailure(
        text_info(clGetProgramBuildInfo, program.get(), facts_.device.id, CL_PROGRAM_BUILD_LOG));
  }
  check(status, "clBuildProgram");
  return program;
}

std::string Context::binary_of(const ProgramHandle& program) const {
  // The answers have an entry for each of the program's devices.
  const auto query = [&](cl_program_info what, auto& answers) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some answers are pointers
    const std::size_t bytes = answers.size() * sizeof(answers[0]);
    return clGetProgramInfo(program.get(), what, bytes, answers.data(), nullptr) == CL_SUCCESS;
  };
  std::array<cl_uint, 1> devices{};
  if (!query(CL_PROGRAM_NUM_DEVICES, devices)) return {};
  const cl_uint count = devices[0];
  std::vector<cl_device_id> ids(count);
  std::vector<std::size_t> sizes(count);
  if (!query(CL_PROGRAM_DEVICES, ids) || !query(CL_PROGRAM_BINARY_SIZES, sizes)) return {};

  std::vector<std::string> binaries(count);
  std::vector<char*> destinations(count);
  for (std::size_t k = 0; k < count; ++k) {
    binaries[k].resize(sizes[k]);
    destinations[k] = binaries[k].data();
  }
  const auto ours = static_cast<std::size_t>(std::ranges::find(ids, facts_.device.id) - ids.begin());
  return ours < count && query(CL_PROGRAM_BINARIES, destinations) ? binaries[ours] : std::string();
}

}  // namespace cltally::detail
