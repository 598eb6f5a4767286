// Launches a kernel's twin in its place, with the log and the shadow memory that its checks need.
#include <fmt/core.h>

#include <cstring>
#include <list>
#include <span>

#include "check/instrument/native.hpp"
#include "check/intercept/guard.hpp"
#include "check/intercept/journal.hpp"

namespace cltally::check {
namespace {
using Role = CheckVariable::Role;

struct Allocation {
  cl_mem memory = nullptr;
  std::size_t size = 0;
};

/// What one launch needs at a time. It is kept for the next, since allocating is slow.
struct Workspace {
  cl_context context = nullptr;
  std::vector<Allocation> allocations;
  std::vector<std::uint32_t> log = std::vector<std::uint32_t>(_ck_log_owners);
};

struct Running {
  std::shared_ptr<const KernelPlan> plan;
  std::shared_ptr<QueuedLaunch> launch;
  std::vector<std::uint64_t> offset;
  bool has_extents;
  Workspace workspace;
  cl_event log_is_read;
};

struct Launches {
  std::list<Workspace> idle;
  std::list<Running> running;
  std::map<const void*, cl_command_queue> own_queues;  ///< By context.
};

Launches& launches() {
  static auto& all = *new Launches;
  return all;
}

/// Collects a twin's arguments, and the commands that must come before it.
class Preparation {
 public:
  Preparation(cl_command_queue queue, cl_device_id device, const Twin& twin, const QueuedLaunch& launch)
      : queue_(queue), device_(device), twin_(twin), plan_(*twin.plan), launch_(launch) {
    workspace.context = query<cl_context>(below().clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
    std::list<Workspace>& idle = launches().idle;
    const auto spare = std::find_if(idle.begin(), idle.end(),
                                    [&](const Workspace& w) { return w.context == workspace.context; });
    if (spare != idle.end()) {
      workspace = std::move(*spare);
      idle.erase(spare);
    }
    // Only commands that may run side by side need to know which bytes a launch touched.
    has_extents = objects_alive(ObjectType::queue) > 1 ||
                  (query<cl_bitfield>(below().clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES) &
                   CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  }
  Preparation(const Preparation&) = delete;
  Preparation& operator=(const Preparation&) = delete;
  ~Preparation() {
    for (cl_event event : waits) below().clReleaseEvent(event);
    if (workspace.context != nullptr) launches().idle.push_back(std::move(workspace));
  }

  /// `kernel` is the program's own, with its arguments set.
  cl_int set_arguments(cl_kernel kernel) {
    for (const Argument& argument : launch_.arguments)
      set(argument.size, argument.value.empty() ? nullptr : argument.value.data());

    std::vector<cl_ulong2> local_facts(plan_.variables.size());
    std::size_t slot_cells = plan_.local_cells;
    for (std::size_t i = 0; i < plan_.variables.size(); ++i) {
      const CheckVariable& variable = plan_.variables[i];
      if (variable.role != Role::local_argument) continue;
      local_facts[i] = {{launch_.arguments.at(variable.parameter).size, slot_cells}};
      slot_cells += (local_facts[i].s[0] >> variable.cell_shift()) + 1;
    }
    const cl_uint2 slots = {
        {fits_locally(kernel, slot_cells) ? 0 : slot_count(slot_cells), static_cast<cl_uint>(slot_cells)}};
    set(log = allocate((_ck_log_owners + slots.s[0]) * sizeof(cl_uint), true));
    set(allocate(2 * plan_.sink_bytes, false));
    set(allocate(std::max<std::size_t>(slots.s[0] * slot_cells, 1) * sizeof(cl_ulong), false));
    set(slots);
    set((slots.s[0] == 0 ? std::max<std::size_t>(slot_cells, 1) : 1) * sizeof(cl_ulong), nullptr);
    if (std::any_of(workspace.allocations.begin(), workspace.allocations.begin() + 3,
                    [](const Allocation& a) { return a.memory == nullptr; }))
      return CL_MEM_OBJECT_ALLOCATION_FAILURE;

    for (std::size_t i = 0; i < plan_.variables.size(); ++i) {
      if (plan_.variables[i].role == Role::buffer) set_buffer(plan_.variables[i]);
      if (plan_.variables[i].role == Role::local_argument) set(local_facts[i]);
    }
    return status_;
  }

  Workspace workspace;
  std::vector<cl_event> waits;
  cl_mem log = nullptr;
  bool has_extents;

 private:
  /// The cells of one buffer, shared by all the arguments that lie in it.
  struct Cells {
    cl_mem memory = nullptr;
    std::size_t begin = 0;
    unsigned shift = 2;
    bool is_written = false;
  };

  void set(std::size_t size, const void* value) {
    const cl_int status = below().clSetKernelArg(twin_.kernel, next_argument_++, size, value);
    if (status_ == CL_SUCCESS) status_ = status;
  }
  template <typename T>
  void set(const T& value) {
    set(sizeof value, &value);  // NOLINT(bugprone-sizeof-expression): T may be a handle
  }

  bool fits_locally(cl_kernel kernel, std::size_t slot_cells) const {
    constexpr std::size_t for_the_checks = 1024;
    return query<cl_ulong>(below().clGetKernelWorkGroupInfo, kernel, device_, CL_KERNEL_LOCAL_MEM_SIZE) +
               slot_cells * sizeof(cl_ulong) + plan_.sink_bytes + for_the_checks <=
           query<cl_ulong>(below().clGetDeviceInfo, device_, CL_DEVICE_LOCAL_MEM_SIZE);
  }

  /// As many as there can be work-groups running at once.
  cl_uint slot_count(std::size_t slot_cells) const {
    const bool is_cpu =
        query<cl_device_type>(below().clGetDeviceInfo, device_, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU;
    constexpr std::size_t cells_for_each_unit = 64 << 10;
    const std::size_t for_each_unit =
        is_cpu ? 2 : std::min<std::size_t>(cells_for_each_unit / (slot_cells + 1) + 1, 32);
    const std::size_t groups = (volume(launch_.shape.global) - 1) / volume(launch_.shape.local) + 1;
    return std::clamp<std::size_t>(
        groups, 1,
        for_each_unit * query<cl_uint>(below().clGetDeviceInfo, device_, CL_DEVICE_MAX_COMPUTE_UNITS));
  }

  bool clear(cl_mem memory, std::size_t size) {
    const cl_ulong2 zero{};
    cl_event done = nullptr;
    if (memory == nullptr || below().clEnqueueFillBuffer(queue_, memory, &zero, sizeof zero, 0, size, 0,
                                                         nullptr, &done) != CL_SUCCESS)
      return false;
    waits.push_back(done);
    return true;
  }

  static std::size_t rounded_up(std::size_t size) { return (size + 15) / 16 * 16; }

  /// Null if there is no room.
  cl_mem allocate(std::size_t size, bool must_be_clear) {
    size = rounded_up(size);
    if (next_allocation_ == workspace.allocations.size()) workspace.allocations.emplace_back();
    Allocation& allocation = workspace.allocations[next_allocation_++];
    if (allocation.size < size) {
      if (allocation.memory != nullptr) below().clReleaseMemObject(allocation.memory);
      allocation = {below().clCreateBuffer(workspace.context, CL_MEM_READ_WRITE, size, nullptr, nullptr),
                    size};
      must_be_clear = true;  // Some drivers find out only now that they have no room.
    }
    if (must_be_clear && !clear(allocation.memory, size)) {
      if (allocation.memory != nullptr) below().clReleaseMemObject(allocation.memory);
      allocation = {};
    }
    return allocation.memory;
  }

  const Cells& cells_for(const Buffer& buffer, const std::string& name) {
    const auto [entry, is_new] = cells_.try_emplace(&buffer);
    Cells& cells = entry->second;
    if (!is_new) return cells;
    cells.begin = buffer.size;
    std::size_t end = 0;
    for (const CheckVariable& variable : plan_.variables) {
      if (variable.role != Role::buffer) continue;
      const View& view = launch_.arguments.at(variable.parameter).view;
      if (view.buffer.get() != &buffer) continue;
      cells.begin = std::min(cells.begin, view.offset);
      end = std::max(end, view.offset + view.size);
      cells.shift = std::min(cells.shift, variable.cell_shift());
      cells.is_written = cells.is_written || variable.may_be_written;
    }
    if (!cells.is_written) return cells;
    const std::size_t size = (((end - cells.begin) >> cells.shift) + 1) * sizeof(cl_ulong);
    cells.memory = allocate(size, true);
    if (cells.memory == nullptr)
      add_gap(launch_.kernel, fmt::format("races on {}: the device has no room for {} of shadow memory", name,
                                          counted(size, "byte")));
    return cells;
  }

  cl_mem marks_for(const View& view, const std::string& name) {
    Buffer& buffer = *view.buffer;
    cl_mem& marks = device_part(buffer).marks;
    if (marks != nullptr || buffer.shadow.is_defined(view.offset, view.size)) return marks;
    const std::size_t size = rounded_up(buffer.size);
    if (buffer.shadow.any_defined(0, buffer.size)) {
      std::vector<unsigned char> bytes(size);
      for (std::size_t byte = 0; byte < buffer.size; ++byte)
        bytes[byte] = buffer.shadow.at(byte) == unwritten ? 0 : 1;
      marks = below().clCreateBuffer(workspace.context, CL_MEM_COPY_HOST_PTR, size, bytes.data(), nullptr);
    } else {
      marks = below().clCreateBuffer(workspace.context, CL_MEM_READ_WRITE, size, nullptr, nullptr);
      if (marks != nullptr && !clear(marks, size)) below().clReleaseMemObject(std::exchange(marks, nullptr));
    }
    if (marks == nullptr) {
      add_gap(launch_.kernel,
              fmt::format("unwritten bytes of {}: the device has no room for {} of shadow memory", name,
                          counted(size, "byte")));
      buffer.shadow.reset(buffer.size, defined);
    }
    return marks;
  }

  void set_buffer(const CheckVariable& variable) {
    const View& view = launch_.arguments.at(variable.parameter).view;
    cl_mem cell_memory = nullptr;
    cl_mem marks = nullptr;
    cl_ulong4 facts = {{view.size, CL_ULONG_MAX, CL_ULONG_MAX, 0}};
    if (view.buffer) {
      const Cells& cells = cells_for(*view.buffer, variable.object.name);
      cell_memory = cells.memory;
      marks = marks_for(view, variable.object.name);
      if (cell_memory != nullptr) facts.s[1] = (view.offset - cells.begin) >> cells.shift;
      if (marks != nullptr) facts.s[2] = view.offset;
      facts.s[3] = cells.shift << 16 | (cells.is_written ? 0 : _ck_is_unwatched) |
                   ((view.flags & CL_MEM_READ_ONLY) != 0 ? _ck_is_read_only : 0) |
                   ((view.flags & CL_MEM_WRITE_ONLY) != 0 ? _ck_is_write_only : 0) |
                   (has_extents || !view.buffer->mappings.empty() || &variable - plan_.variables.data() >= 32
                        ? _ck_wants_extents
                        : 0);
    }
    set(cell_memory);
    set(marks);
    set(facts);
  }

  cl_command_queue queue_;
  cl_device_id device_;
  const Twin& twin_;
  const KernelPlan& plan_;
  const QueuedLaunch& launch_;
  std::map<const Buffer*, Cells> cells_;
  cl_uint next_argument_ = 0;
  std::size_t next_allocation_ = 0;
  cl_int status_ = CL_SUCCESS;
};

cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                          const size_t* global, const size_t* local, cl_uint wait_count,
                          const cl_event* waits, cl_event* event) {
  const std::shared_ptr<QueuedLaunch> queued = current_call()->launch;
  channel::Activity& activity = journal().activity();
  // The kernel's own status is the one to give, whatever became of its twin.
  const auto run_unchecked = [&](const std::string& problem) {
    const cl_int status = below().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                                         wait_count, waits, event);
    if (status != CL_SUCCESS) return status;
    ++activity.launches_begun;
    queued->assume_everything_written();
    if (!problem.empty())
      journal().add_obstacle(queued->kernel + problem,
                             fmt::format("kernel {} ran unchecked: {}", queued->kernel, problem));
    return status;
  };
  if (!queued->is_chosen) return run_unchecked("");
  if (std::any_of(queued->arguments.begin(), queued->arguments.end(),
                  [](const Argument& a) { return a.is_shared_pointer; }))
    return run_unchecked("it takes shared virtual memory");
  auto* device = query<cl_device_id>(below().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  const Twin& twin = twin_of(kernel, device);
  if (twin.kernel == nullptr) return run_unchecked(twin.problem);
  // A launch that waits for a user event would still have the marks when the host next needs them.
  if (user_event_is_open()) queued->assume_everything_written();

  Preparation preparation(queue, device, twin, *queued);
  cl_int status = preparation.set_arguments(kernel);
  std::vector<cl_event> all_waits = preparation.waits;
  if (wait_count > 0) all_waits.insert(all_waits.end(), waits, waits + wait_count);
  cl_event done = nullptr;
  if (status == CL_SUCCESS)
    status = below().clEnqueueNDRangeKernel(queue, twin.kernel, dimensions, offset, global, local,
                                            all_waits.size(), all_waits.data(), &done);
  if (status != CL_SUCCESS)
    return run_unchecked(
        fmt::format("the device has too little room for it with the checks in (status {})", status));

  ++activity.launches_begun;
  ++activity.launches_checked;
  journal().show_kernel(queued->kernel);
  for (const std::string& gap : twin.plan->gaps) add_gap(queued->kernel, gap);
  std::vector<std::uint64_t> origin(dimensions);
  if (offset != nullptr) origin.assign(offset, offset + dimensions);
  Running& running = launches().running.emplace_back(
      Running{twin.plan, queued, origin, preparation.has_extents, std::move(preparation.workspace), nullptr});
  preparation.workspace.context = nullptr;
  std::vector<std::uint32_t>& log = running.workspace.log;
  below().clEnqueueReadBuffer(queue, preparation.log, CL_FALSE, 0, log.size() * sizeof(cl_uint), log.data(),
                              1, &done, &running.log_is_read);
  if (event != nullptr) {
    *event = done;
  } else {
    below().clReleaseEvent(done);
  }
  // It stands until the log has been read.
  if (user_event_is_open())
    journal().add_obstacle("held back",
                           "the program ended before a kernel that waits for a user event was done");
  return status;
}

}  // namespace

DeviceBuffer::~DeviceBuffer() {
  if (marks != nullptr) below().clReleaseMemObject(marks);
}

DeviceBuffer& device_part(Buffer& buffer) {
  if (!buffer.extension) buffer.extension = std::make_unique<DeviceBuffer>();
  return static_cast<DeviceBuffer&>(*buffer.extension);
}

std::vector<unsigned char> read_buffer(cl_mem memory, std::size_t offset, std::size_t size) {
  auto* context = query<cl_context>(below().clGetMemObjectInfo, memory, CL_MEM_CONTEXT);
  cl_command_queue& queue = launches().own_queues[context];
  if (queue == nullptr)
    queue = below().clCreateCommandQueue(
        context, query_device(below().clGetContextInfo, context, CL_CONTEXT_DEVICES), 0, nullptr);
  std::vector<unsigned char> bytes(size, 1);  // Should it fail, marks of 1 accuse nobody.
  below().clEnqueueReadBuffer(queue, memory, CL_TRUE, offset, size, bytes.data(), 0, nullptr, nullptr);
  return bytes;
}

void fetch_device_marks(Buffer& buffer) {
  cl_mem marks = std::exchange(device_part(buffer).marks, nullptr);
  if (marks == nullptr) return;
  const std::vector<unsigned char> bytes = read_buffer(marks, 0, buffer.size);
  below().clReleaseMemObject(marks);
  buffer.shadow.reset(buffer.size, defined);
  const auto find = [&](int mark, std::size_t from) -> std::size_t {
    const void* found = from < bytes.size() ? std::memchr(&bytes[from], mark, bytes.size() - from) : nullptr;
    return found == nullptr ? bytes.size() : static_cast<const unsigned char*>(found) - bytes.data();
  };
  for (std::size_t gap = find(0, 0); gap < bytes.size();) {
    const std::size_t end = find(1, gap);
    buffer.shadow.fill(gap, end - gap, unwritten);
    gap = find(0, end);
  }
}

void collect_logs() {
  std::list<Running>& all = launches().running;
  while (true) {
    cl_int state = CL_QUEUED;
    const auto finished = std::find_if(all.begin(), all.end(), [&](const Running& running) {
      // The program may have waited for the kernel alone, and the log follows it.
      if (!user_event_is_open()) below().clWaitForEvents(1, &running.log_is_read);
      if (below().clGetEventInfo(running.log_is_read, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                                 nullptr) != CL_SUCCESS)
        state = CL_INVALID_EVENT;
      return state <= CL_COMPLETE;
    });
    if (finished == all.end()) break;
    Running running = std::move(*finished);
    all.erase(finished);
    below().clReleaseEvent(running.log_is_read);
    if (state == CL_COMPLETE) {
      read_log(*running.plan, *running.launch, running.offset, running.has_extents, running.workspace.log);
    } else {
      add_gap(running.launch->kernel,
              fmt::format("a launch that failed on the device with status {}", state));
    }
    launches().idle.push_back(std::move(running.workspace));
  }
  if (!all.empty()) return;
  journal().show_kernel("");
  journal().remove_obstacle("held back");
}

void forget_context(const void* object) {
  launches().idle.remove_if([&](const Workspace& workspace) {
    if (workspace.context != object) return false;
    for (const Allocation& allocation : workspace.allocations) {
      if (allocation.memory != nullptr) below().clReleaseMemObject(allocation.memory);
    }
    return true;
  });
  if (const auto queue = launches().own_queues.extract(object)) below().clReleaseCommandQueue(queue.mapped());
}

void follow_launches(cl_icd_dispatch& table) { table.clEnqueueNDRangeKernel = launch; }

}  // namespace cltally::check
