#include "arguments.hpp"
#include "cltally/cuda.hpp"

using namespace cltally;
using namespace cltally::detail::c_api;

namespace {

static_assert(static_cast<int>(Path::cpu) == CLTALLY_PATH_CPU &&
              static_cast<int>(DeviceKind::other) == CLTALLY_DEVICE_OTHER);

Path path_of(cltally_path path) {
  return one_of(path, "path", {Path::automatic, Path::nvidia, Path::portable, Path::cpu});
}

void describe(const Device& device, cltally_device_info* destination) {
  cltally_device_info info{};
  info.id = device.id;
  device.name.copy(info.name, sizeof info.name - 1);
  device.vendor.copy(info.vendor, sizeof info.vendor - 1);
  device.platform.copy(info.platform, sizeof info.platform - 1);
  device.driver.copy(info.driver, sizeof info.driver - 1);
  info.kind = static_cast<cltally_device_kind>(device.kind);
  info.compute_units = device.compute_units;
  info.default_path = static_cast<cltally_path>(device.paths.at(0));
  for (const Path path : device.paths) info.paths |= 1U << static_cast<unsigned>(path);
  info.memory_bytes = device.memory_bytes;
  write_sized(destination, "info", &info, sizeof info);
}

}  // namespace

cltally_status cltally_device_count(size_t* count) {
  return answer(count, "count", [] { return devices().size(); });
}

cltally_status cltally_device_at(size_t position, cltally_device_info* info) {
  return guarded([&] {
    const std::vector<Device> all = devices();
    if (position >= all.size()) refuse("position", "the last device is " + std::to_string(all.size() - 1));
    describe(all[position], info);
  });
}

cltally_status cltally_queue_create(const cltally_queue_options* options, cltally_queue** queue) {
  return give(queue, "queue", [&] {
    const auto given = options_of(options);
    return Queue(QueueOptions{.device = text_or_empty(given.device), .path = path_of(given.path)});
  });
}

cltally_status cltally_queue_wrap(cl_command_queue native, const cltally_queue_options* options,
                                  cltally_queue** queue) {
  return give(queue, "queue", [&] {
    const auto given = options_of(options);
    if (given.device != nullptr) refuse("device", "your queue already has one");
    return Queue(native, path_of(given.path));
  });
}

cltally_status cltally_queue_wrap_cuda(CUstream_st* stream, const cltally_queue_options* options,
                                       cltally_queue** queue) {
  return give(queue, "queue", [&] {
    const auto given = options_of(options);
    if (given.device != nullptr) refuse("device", "your stream already has one");
    return cuda_queue(stream, {.path = path_of(given.path)});
  });
}

void cltally_queue_release(cltally_queue* queue) { delete queue; }

cltally_status cltally_queue_native(const cltally_queue* queue, cl_command_queue* native) {
  return answer(native, "native", [&] { return queue_of(queue).native(); });
}

cltally_status cltally_queue_context(const cltally_queue* queue, cl_context* context) {
  return answer(context, "context", [&] { return queue_of(queue).context(); });
}

cltally_status cltally_queue_device(const cltally_queue* queue, cltally_device_info* info) {
  return guarded([&] { describe(queue_of(queue).device(), info); });
}

cltally_status cltally_queue_path(const cltally_queue* queue, cltally_path* path) {
  return answer(path, "path", [&] { return static_cast<cltally_path>(queue_of(queue).path()); });
}

cltally_status cltally_queue_usage(const cltally_queue* queue, cltally_usage* usage) {
  return guarded([&] {
    const QueueUsage used = queue_of(queue).usage();
    const cltally_usage ours{.struct_size = sizeof ours,
                             .peak_scratch_bytes = used.peak_scratch_bytes,
                             .pooled_bytes = used.pooled_bytes,
                             .buffers_allocated = used.buffers_allocated,
                             .programs_compiled = used.programs_compiled};
    write_sized(usage, "usage", &ours, sizeof ours);
  });
}

cltally_status cltally_queue_finish(const cltally_queue* queue) {
  return guarded([&] { queue_of(queue).finish(); });
}

cltally_status cltally_queue_trim(const cltally_queue* queue) {
  return guarded([&] { queue_of(queue).trim(); });
}
