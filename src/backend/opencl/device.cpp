#include <algorithm>
#include <cctype>
#include <mutex>
#include <tuple>
#include <vector>

#include "backend/mask.hpp"
#include "backend/opencl/opencl.hpp"
#include "cltally/error.hpp"
#include "core/support.hpp"

namespace cltally {
namespace detail {
namespace {

// From cl_nv_device_attribute_query.
constexpr cl_device_info nvidia_major = 0x4000;
constexpr cl_device_info nvidia_minor = 0x4001;
// The nvidia path uses the memory model that came with Volta.
constexpr unsigned oldest_nvidia = 70;

bool contains(std::string_view text, std::string_view part) {
  const auto same = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
  return std::search(text.begin(), text.end(), part.begin(), part.end(), same) != text.end();
}

DeviceKind kind_of(cl_device_id id) {
  const auto type = info<cl_device_type>(clGetDeviceInfo, id, CL_DEVICE_TYPE);
  const bool gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  const bool cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
  if (gpu == cpu) return DeviceKind::other;
  return gpu ? DeviceKind::gpu : DeviceKind::cpu;
}

bool has_extension(cl_device_id id, const std::string& name) {
  return contains(' ' + text_info(clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS) + ' ', ' ' + name + ' ');
}

/// A group has one dimension, which may have a lower limit than the whole.
std::uint64_t largest_group(cl_device_id id) {
  std::vector<std::size_t> sizes(
      std::max(1U, info<cl_uint>(clGetDeviceInfo, id, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS)));
  check(clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizes.size() * sizeof sizes[0], sizes.data(),
                        nullptr),
        "clGetDeviceInfo");
  return std::min(sizes[0], info<std::size_t>(clGetDeviceInfo, id, CL_DEVICE_MAX_WORK_GROUP_SIZE));
}

bool usable(cl_device_id id) {
  const std::string version = text_info(clGetDeviceInfo, id, CL_DEVICE_VERSION);
  const bool has_int64 = text_info(clGetDeviceInfo, id, CL_DEVICE_PROFILE) != "EMBEDDED_PROFILE" ||
                         has_extension(id, "cles_khr_int64");
  return has_int64 && info<cl_bool>(clGetDeviceInfo, id, CL_DEVICE_AVAILABLE) != 0 &&
         info<cl_bool>(clGetDeviceInfo, id, CL_DEVICE_COMPILER_AVAILABLE) != 0 &&
         info<cl_bool>(clGetDeviceInfo, id, CL_DEVICE_ENDIAN_LITTLE) != 0 &&
         !version.starts_with("OpenCL 1.0") && !version.starts_with("OpenCL 1.1");
}

/// Cards, then GPUs that share the host's memory, then CPUs; among equals the larger. Last comes
/// llvmpipe, which is likely to fail the probe for long loops.
auto merit(const Device& device) {
  const bool card = device.kind == DeviceKind::gpu &&
                    info<cl_bool>(clGetDeviceInfo, device.id, CL_DEVICE_HOST_UNIFIED_MEMORY) == 0;
  return std::tuple(!contains(device.name, "llvmpipe"), card, device.kind == DeviceKind::gpu,
                    device.kind == DeviceKind::cpu, device.paths.front() == Path::nvidia,
                    device.compute_units);
}

template <class Id, class List>
std::vector<Id> listed(List list) {
  cl_uint count = 0;
  if (list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  if (list(count, ids.data(), nullptr) != CL_SUCCESS) return {};
  return ids;
}

}  // namespace

DeviceFacts opencl::facts_of(cl_device_id id) {
  DeviceFacts facts;
  Device& device = facts.device;
  device.id = id;
  device.name = text_info(clGetDeviceInfo, id, CL_DEVICE_NAME);
  device.vendor = text_info(clGetDeviceInfo, id, CL_DEVICE_VENDOR);
  device.platform = text_info(
      clGetPlatformInfo, info<cl_platform_id>(clGetDeviceInfo, id, CL_DEVICE_PLATFORM), CL_PLATFORM_NAME);
  device.driver = text_info(clGetDeviceInfo, id, CL_DRIVER_VERSION);
  device.kind = kind_of(id);
  device.compute_units = std::max(1U, info<cl_uint>(clGetDeviceInfo, id, CL_DEVICE_MAX_COMPUTE_UNITS));
  device.memory_bytes = info<cl_ulong>(clGetDeviceInfo, id, CL_DEVICE_GLOBAL_MEM_SIZE);

  facts.fp64 = has_extension(id, "cl_khr_fp64");
  facts.int64_atomics = has_extension(id, "cl_khr_int64_base_atomics");
  facts.sub_groups = has_extension(id, "cl_intel_subgroups") || has_extension(id, "cl_khr_subgroups");
  const auto floats = info<cl_device_fp_config>(clGetDeviceInfo, id, CL_DEVICE_SINGLE_FP_CONFIG);
  facts.exact_divide = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  facts.flushes_subnormals = (floats & CL_FP_DENORM) == 0;
  facts.simulator = contains(device.platform, "Oclgrind");
  facts.trusted_loops = facts.simulator || contains(device.platform, "NVIDIA") ||
                        contains(device.platform, "Portable Computing Language");
  if (contains(device.platform, "NVIDIA") && has_extension(id, "cl_nv_device_attribute_query")) {
    facts.compute_capability = 10 * info<cl_uint>(clGetDeviceInfo, id, nvidia_major) +
                               info<cl_uint>(clGetDeviceInfo, id, nvidia_minor);
  }
  facts.max_group = largest_group(id);
  facts.local_bytes = info<cl_ulong>(clGetDeviceInfo, id, CL_DEVICE_LOCAL_MEM_SIZE);
  facts.cache_bytes = info<cl_ulong>(clGetDeviceInfo, id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  facts.max_parameter_bytes = info<std::size_t>(clGetDeviceInfo, id, CL_DEVICE_MAX_PARAMETER_SIZE);
  facts.max_allocation = info<cl_ulong>(clGetDeviceInfo, id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  if (info<cl_uint>(clGetDeviceInfo, id, CL_DEVICE_ADDRESS_BITS) == 32) {
    facts.max_allocation = std::min<std::uint64_t>(facts.max_allocation, UINT32_MAX);
  }
  apply_mask(environment("CLTALLY_MASK"), facts);
  device.paths = paths_of(facts);
  return facts;
}

std::vector<Path> paths_of(const DeviceFacts& facts) {
  std::vector<Path> paths = {Path::portable, Path::cpu};
  if (facts.device.kind == DeviceKind::cpu) std::ranges::reverse(paths);
  if (facts.compute_capability >= oldest_nvidia && facts.int64_atomics)
    paths.insert(paths.begin(), Path::nvidia);
  return paths;
}

Device choose_device(const std::string& wanted) {
  const std::vector<Device> all = devices();
  if (wanted.empty()) return all.front();

  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  const bool is_position = wanted.size() <= 2 && std::ranges::all_of(wanted, is_digit);
  std::string choices;
  for (std::size_t position = 0; position < all.size(); ++position) {
    const Device& device = all[position];
    const bool matches = is_position       ? std::stoul(wanted) == position
                         : wanted == "gpu" ? device.kind == DeviceKind::gpu
                         : wanted == "cpu"
                             ? device.kind == DeviceKind::cpu
                             : contains(device.name, wanted) || contains(device.platform, wanted);
    if (matches) return device;
    choices += "\n  " + std::to_string(position) + ": " + device.name + " (" + device.platform + ")";
  }
  throw DeviceError("no OpenCL device matches \"" + wanted + "\". The devices are:" + choices);
}

Path choose_path(const Device& device, Path wanted) {
  if (const std::string name = environment("CLTALLY_PATH"); wanted == Path::automatic && !name.empty()) {
    wanted = path_named(name);
  }
  if (wanted == Path::automatic) return device.paths.front();
  if (std::ranges::find(device.paths, wanted) == device.paths.end()) {
    throw DeviceError(device.name + " cannot run the " + std::string(name_of(wanted)) + " path");
  }
  return wanted;
}

}  // namespace detail

std::string_view name_of(Path path) noexcept {
  constexpr std::string_view names[] = {"automatic", "nvidia", "portable", "cpu"};
  return names[static_cast<std::size_t>(path)];
}

Path path_named(std::string_view name) {
  for (const Path path : {Path::automatic, Path::nvidia, Path::portable, Path::cpu}) {
    if (name == name_of(path)) return path;
  }
  throw UsageError("path: \"" + std::string(name) + "\" is none of automatic, nvidia, portable and cpu");
}

std::vector<Device> devices() {
  using namespace detail;
  // Some drivers initialise themselves in their first query, and not safely across threads.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);

  std::vector<Device> found;
  for (cl_platform_id platform : listed<cl_platform_id>(clGetPlatformIDs)) {
    const auto list = [platform](cl_uint room, cl_device_id* ids, cl_uint* count) {
      return clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, ids, count);
    };
    for (cl_device_id id : listed<cl_device_id>(list)) {
      if (usable(id)) found.push_back(opencl::facts_of(id).device);
    }
  }
  if (found.empty()) {
    throw DeviceError(
        "no OpenCL device was found. Install your GPU's OpenCL driver, or PoCL to run on the CPU "
        "(Debian and Ubuntu: apt install pocl-opencl-icd). OpenCL 1.2 or later is needed.");
  }
  std::ranges::stable_sort(found, std::greater{}, merit);
  return found;
}

}  // namespace cltally
