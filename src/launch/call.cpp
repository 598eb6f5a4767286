#include "launch/call.hpp"

#include <algorithm>

#include "core/types.hpp"

namespace cltally::detail {
namespace {

[[noreturn]] void refuse(const char* argument, const std::string& reason) {
  throw UsageError(std::string(argument) + ": " + reason);
}

}  // namespace

Location start_of(const AnyArray& array) {
  Location start = Access::memory(array)->location();
  start.start += array.offset() * array.type().size();
  return start;
}

Call::Call(const Queue& queue, const WaitList& after)
    : owner_(queue), queue_(*Access::state(queue)), lock_(queue_.mutex) {
  if (!queue_.tuning)
    queue_.tuning = std::make_shared<Tuning>(tuning_for(facts(), path(), queue_.tuning_overrides));
  for (const Event& event : after) {
    const auto& state = Access::state(event);
    if (state && info<cl_context>(clGetEventInfo, state->handle.get(), CL_EVENT_CONTEXT) != queue.context()) {
      refuse("after", "an event belongs to another context");
    }
    wait_for(event);
  }
}

Call::~Call() {
  if (!finished_) abandon();
}

void Call::abandon() noexcept {
  // Cut short, the kernels may have left their scratch memory in any state.
  for (const Buffer& memory : pooled_) memory->retire();
  if (!has_enqueued_) return;
  // The caller gets no event to wait for, but may well try again or free the inputs.
  if (!queue_.in_order) clEnqueueBarrierWithWaitList(queue_.handle.get(), 0, nullptr, nullptr);
  // The user's event may be one that this very thread has yet to set.
  if (uses_borrowed_memory_ && !waits_for_user_) clFinish(queue_.handle.get());
}

void Call::reads(const Node& input, const char* argument) {
  require_length(input->size, argument);
  read_node(*input, argument, true);
}

void Call::read_node(const InputNode& node, const char* argument, bool is_elementwise) {
  if (node.array) read_array(*node.array, argument, is_elementwise);
  if (node.checked_ids && std::ranges::count(gathers_, &node) == 0) gathers_.push_back(&node);
  for (const auto& part : node.parts) {
    read_node(*part.node, argument, is_elementwise && part.name == std::string_view("source"));
  }
  for (const Argument& named : node.arguments) {
    if (const auto* array = std::get_if<AnyArray>(&named.value))
      read_array(*array, named.name.c_str(), false);
  }
}

void Call::read_array(const AnyArray& array, const char* argument, bool is_elementwise) {
  if (!Access::memory(array)->kernels_may_read()) refuse(argument, "its buffer is write-only");
  extents_.push_back(use_array(array, argument, is_elementwise));
  inherit_fault(array);
}

void Call::writes(const AnyArray& output, const char* argument, Use use) {
  const Memory& memory = *Access::memory(output);
  if (!memory.kernels_may_write()) refuse(argument, "its buffer is read-only");
  if (use == Use::update) {
    if (!memory.kernels_may_read()) refuse(argument, "its buffer is write-only, so it cannot be added to");
    inherit_fault(output);
  }
  const Extent own = use_array(output, argument, false);
  for (const Extent& other : extents_) {
    const bool overlaps = own.start.root == other.start.root &&
                          std::max(own.start.start, other.start.start) <
                              std::min(own.start.start + own.bytes, other.start.start + other.bytes);
    const bool in_place = use == Use::in_place && other.is_elementwise &&
                          own.start.start == other.start.start && own.element_size == other.element_size;
    if (overlaps && !in_place) refuse(argument, std::string("it overlaps ") + other.argument);
  }
  extents_.push_back(own);
}

Call::Extent Call::use_array(const AnyArray& array, const char* argument, bool is_elementwise) {
  const Buffer& memory = Access::memory(array);
  if (memory->context() != queue_.context->native())
    refuse(argument, "its buffer belongs to another context");
  wait_for(array.event());
  use_memory(memory);
  uses_borrowed_memory_ = uses_borrowed_memory_ || memory->is_borrowed();
  const std::size_t element_size = array.type().size();
  return {start_of(array), array.size() * element_size, element_size, is_elementwise, argument};
}

void Call::use_memory(const Buffer& memory) {
  if (memory->belongs_to(*queue_.pool)) {
    pooled_.push_back(memory);
  } else {
    memory->retire();
  }
}

void Call::inherit_fault(const AnyArray& array) {
  const Buffer& record = Access::fault(array);
  if (!record || std::ranges::count(faults_, record) != 0) return;
  use_memory(record);
  faults_.push_back(record);
}

void Call::wait_for(const Event& event) {
  const auto& state = Access::state(event);
  if (!state) return;
  const auto origin = state->queue.lock();
  const bool is_ours = origin.get() == &queue_;
  if (!is_ours) queue_.may_be_cancelled = true;
  // A driver need not pass on a failure that has already happened.
  if (queue_.may_be_cancelled && state->has_failed()) {
    throw DeviceError("a command that this call depends on has failed");
  }
  if (is_ours && queue_.in_order) return;
  waits_for_user_ = waits_for_user_ || !origin;
  waits_.push_back(is_ours ? state->handle : EventHandle::retain(event.native()));
}

Buffer Call::take(std::uint64_t bytes, Contents contents) {
  Buffer memory = queue_.pool->take(bytes, contents);
  pooled_.push_back(memory);
  for (EventHandle& user : memory->take_users()) {
    if (!queue_.in_order) waits_.push_back(std::move(user));
  }
  return memory;
}

AnyArray Call::new_result(Type type, std::uint64_t size) {
  return Access::make<AnyArray>(owner_, take(bytes_of(type, size), Contents::anything), type, size);
}

Buffer Call::scratch(std::uint64_t bytes, Contents contents) {
  Buffer memory = take(bytes, contents);
  scratch_bytes_ += memory->bytes();
  if (memory->next_use() == 1 && contents != Contents::anything) {
    submit("clEnqueueFillBuffer", !ends_with_marker(), [&](auto... events) {
      const cl_uint zero = 0;
      return clEnqueueFillBuffer(queue_.handle.get(), memory->native(), &zero, sizeof zero, 0,
                                 memory->bytes(), events...);
    });
  }
  return memory;
}

AnyArray Call::scratch_array(Type type, std::uint64_t size, Contents contents) {
  return Access::make<AnyArray>(owner_, scratch(bytes_of(type, size), contents), type, size);
}

const Buffer& Call::fault() {
  static const Buffer none;
  while (faults_.size() > 1) {
    const Buffer merged = take(sizeof(Fault), Contents::anything);
    launch(Program(Shape{}).file("blocks/merge_faults.cl"), "merge_faults", 1, faults_[0], faults_[1],
           merged);
    faults_.erase(faults_.begin());
    faults_[0] = merged;
  }
  return faults_.empty() ? none : faults_[0];
}

FaultReport Call::report(FaultKind kind) {
  FaultReport report = {kind, fault(), nullptr};
  if (kind != FaultKind::none) {
    report.record = take(sizeof(Fault), Contents::anything);
    faults_ = {report.record};
  }
  return report;
}

Buffer Call::overflow_record() {
  if (!overflow_) {
    overflow_ = scratch(sizeof(Fault), Contents::zeros);
    overflow_->retire();
  }
  return overflow_;
}

void Call::add_argument(ArgumentWriter& arguments, const FaultReport& report) {
  arguments.add(static_cast<std::uint32_t>(report.kind));
  arguments.add(report.earlier);
  arguments.add(report.record);
}

cl_kernel Call::find_kernel(const Program& program, const char* name) {
  auto found = queue_.programs.find(program.key());
  if (found == queue_.programs.end()) {
    Kernels kernels(program.build(*queue_.context, path()));
    if (queue_.programs.size() >= max_cached_programs) queue_.programs.clear();
    found = queue_.programs.emplace(program.key(), std::move(kernels)).first;
  }
  return found->second.named(name);
}

template <class Enqueue>
void Call::submit(const char* function, bool needs_event, Enqueue enqueue_command) {
  if (latest_ && !queue_.in_order) waits_.push_back(latest_);
  std::vector<cl_event> events(waits_.size());
  std::ranges::transform(waits_, events.begin(), &EventHandle::get);
  cl_event event = nullptr;
  queue_.check_work(enqueue_command(static_cast<cl_uint>(events.size()),
                                    events.empty() ? nullptr : events.data(), needs_event ? &event : nullptr),
                    function);
  latest_ = EventHandle(event);
  has_enqueued_ = true;
  waits_.clear();
}

void Call::enqueue(cl_kernel kernel, std::uint64_t groups, std::size_t group_size) {
  // OpenCL 1.2 has no empty launches.
  if (groups == 0) return;
  const std::size_t work_items = groups * group_size;
  submit("clEnqueueNDRangeKernel", !ends_with_marker(), [&](auto... events) {
    return clEnqueueNDRangeKernel(queue_.handle.get(), kernel, 1, nullptr, &work_items, &group_size,
                                  events...);
  });
}

AnyArray Call::finish(const AnyArray& result) {
  if (!finished_) {
    if (overflow_) faults_.push_back(overflow_);
    fault();
    // Even a call that launched nothing has an event, which comes after all that the call waits for.
    if (!latest_ || !waits_.empty()) {
      submit("clEnqueueMarkerWithWaitList", true,
             [&](auto... events) { return clEnqueueMarkerWithWaitList(queue_.handle.get(), events...); });
    }
    for (const Buffer& memory : pooled_) {
      if (!queue_.in_order || (queue_.may_be_cancelled && memory->carries_state())) memory->add_user(latest_);
    }
    queue_.peak_scratch_bytes = std::max(queue_.peak_scratch_bytes.load(), scratch_bytes_);
    done_ = Access::event(latest_, Access::state(owner_));
    finished_ = true;
  }
  return Access::stamped(result, done_, fault());
}

}  // namespace cltally::detail
