#include "launch/call.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "core/support.hpp"
#include "core/types.hpp"
#include "launch/driver_checks.hpp"
#include "launch/interrupt.hpp"

namespace cltally::detail {
namespace {

[[noreturn]] void refuse(const char* argument, const std::string& reason) {
  throw UsageError(std::string(argument) + ": " + reason);
}

std::unique_lock<std::mutex> tidied_and_locked(QueueState& queue) {
  queue.ledger.tidy();
  return std::unique_lock(queue.mutex);
}

/// Every shape of a launch derives from these facts and this tuning, so none asks for more than the driver
/// gives.
const DeviceFacts& prepare(QueueState& queue) {
  if (queue.facts) return *queue.facts;
  DeviceFacts facts = queue.context->facts();
  if (queue.path != Path::cpu) facts.max_group = dependable_group(*queue.context);
  if (!queue.tuning)
    queue.tuning = std::make_shared<Tuning>(tuning_for(facts, queue.path, queue.tuning_overrides));
  return queue.facts.emplace(std::move(facts));
}

}  // namespace

Location start_of(const AnyArray& array) {
  Location start = Access::memory(array)->location();
  start.start += array.offset() * array.type().size();
  return start;
}

Call::Call(const Queue& queue, const WaitList& after)
    : owner_(queue),
      queue_(*Access::state(queue)),
      lock_(tidied_and_locked(queue_)),
      facts_(prepare(queue_)),
      is_captured_(queue_.stream->is_capturing()) {
  for (const Event& event : after) {
    const auto& state = Access::state(event);
    if (state && state->signal->context() != context().backend().context()) {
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
  ignoring_failure([&] { queue_.stream->barrier(); });
  // The user's event may be one that this very thread has yet to set.
  if (uses_borrowed_memory_ && !waits_for_user_) ignoring_failure([&] { queue_.stream->finish(); });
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
  inherit_errors(array);
}

void Call::writes(const AnyArray& output, const char* argument, Use use) {
  const Memory& memory = *Access::memory(output);
  if (!memory.kernels_may_write()) refuse(argument, "its buffer is read-only");
  if (use == Use::update) {
    if (!memory.kernels_may_read()) refuse(argument, "its buffer is write-only, so it cannot be added to");
    inherit_errors(output);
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
  account_.outputs.push_back(output);
}

Call::Extent Call::use_array(const AnyArray& array, const char* argument, bool is_elementwise) {
  const Buffer& memory = Access::memory(array);
  if (memory->allocation().context != context().backend().context())
    refuse(argument, "its buffer belongs to another context");
  wait_for(array.event());
  use_memory(memory);
  uses_borrowed_memory_ = uses_borrowed_memory_ || memory->is_borrowed();
  const std::size_t element_size = array.type().size();
  return {start_of(array), array.size() * element_size, element_size, is_elementwise, argument};
}

void Call::use_memory(const Buffer& memory) {
  const bool is_lent_elsewhere = memory->lent_to() != nullptr && memory->lent_to() != queue_.pool.get();
  if (is_captured_ && !memory->is_reserved_for_graph()) queue_.stream->keep_with_graph(memory);
  if (!is_captured_ && is_lent_elsewhere) kept_.push_back(memory);
  if (!is_captured_ && memory->belongs_to(*queue_.pool)) {
    pooled_.push_back(memory);
  } else {
    memory->retire();
  }
}

void Call::inherit_errors(const AnyArray& array) {
  Lineages found;
  find_lineages(array, found);
  for (auto& lineage : found) {
    if (std::ranges::count(account_.causes, lineage) != 0) continue;
    // A mark's writer is no event of this view's, and its record must be complete before a kernel reads it.
    if (SignalPtr done = signal_to_await(queue_, *lineage)) waits_.push_back(std::move(done));
    account_.causes.push_back(std::move(lineage));
  }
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
  if (!is_ours) state->flush();
  waits_.push_back(state->signal);
}

Buffer Call::take(std::uint64_t bytes, Contents contents) {
  // A graph has buffers of its own, and clears them in each replay.
  Buffer memory = is_captured_
                      ? queue_.pool->make(Scalar::u8, round_up(bytes, record_bytes), contents, Purpose::graph)
                      : queue_.pool->take(bytes, contents);
  use_memory(memory);
  for (SignalPtr& user : memory->take_users()) {
    if (!queue_.in_order) waits_.push_back(std::move(user));
  }
  const auto fill = [&](std::uint64_t word, std::uint64_t length) {
    submit([&](Order order) {
      return queue_.stream->fill(memory->allocation(), static_cast<std::uint32_t>(word), length, order);
    });
  };
  if (memory->take_need_of_clearing()) {
    fill(0, memory->bytes());
    // A graph never gets to the second bank, which is all that the size is for.
    if (contents == Contents::stamped && !is_captured_) fill(memory->bytes() / 8, sizeof(std::uint32_t));
  }
  return memory;
}

AnyArray Call::new_result(Type type, std::uint64_t size) {
  if (is_captured_ || queue_.pool->has_lender()) {
    const AnyArray result(owner_, type, size);
    use_memory(Access::memory(result));
    return account_.outputs.emplace_back(result);
  }
  const std::uint64_t bytes = bytes_of(type, size);
  const bool is_small = bytes <= overflow_slot * sizeof(Fault);
  const Buffer memory = is_small ? take(record_bytes, Contents::record) : take(bytes, Contents::anything);
  if (is_small && !small_result_) small_result_ = memory;
  return account_.outputs.emplace_back(Access::make<AnyArray>(owner_, memory, type, size));
}

Buffer Call::scratch(std::uint64_t bytes, Contents contents) {
  Buffer memory = take(bytes, contents);
  scratch_bytes_ += memory->bytes();
  return memory;
}

AnyArray Call::scratch_array(Type type, std::uint64_t size, Contents contents) {
  return Access::make<AnyArray>(owner_, scratch(bytes_of(type, size), contents), type, size);
}

const Buffer& Call::fault() {
  Buffer& all = account_.index;
  for (; merged_causes_ < account_.causes.size(); ++merged_causes_) {
    const Buffer record = index_record(context(), *account_.causes[merged_causes_]);
    if (!record || record == all) continue;
    use_memory(record);
    const Buffer earlier = std::exchange(all, all ? take(sizeof(Fault), Contents::anything) : record);
    if (earlier)
      launch(Program(Shape{}).file("launch/merge_faults.cl"), "merge_faults", 1, earlier, record, all);
  }
  return all;
}

FaultReport Call::report(FaultKind kind) {
  FaultReport report = {kind, fault(), nullptr};
  if (kind != FaultKind::none) {
    account_.index = report.record = take(sizeof(Fault), Contents::anything);
    account_.owns_index = true;
  }
  return report;
}

Buffer Call::overflow_record() {
  if (!account_.overflow)
    account_.overflow = small_result_ ? small_result_ : take(record_bytes, Contents::record);
  return account_.overflow;
}

void Call::add_argument(ArgumentWriter& arguments, const FaultReport& report) {
  arguments.add(static_cast<std::uint32_t>(report.kind));
  arguments.add(report.earlier);
  arguments.add(report.record);
}

template <class Enqueue>
void Call::submit(const Enqueue& enqueue_command) {
  if (latest_ && !queue_.in_order) waits_.push_back(latest_);
  latest_ = queue_.attempt([&] { return enqueue_command(Order{waits_, !ends_with_marker()}); });
  has_enqueued_ = true;
  waits_.clear();
}

bool Call::can_skip_fallback(const Program& program, const Memory& flag) {
  // A CPU has no cores to spare for the background.
  if (facts().device.kind != DeviceKind::gpu || facts().simulator) return false;
  if (queue_.has_built(program.key()) || is_captured_ || waits_for_user_) return false;
  const auto [source, options] = program.render(context().facts(), path());
  if (!context().lacks(source, options)) return false;

  // The queue may be busy, or held up until this call returns. So wait less long than compiling would take.
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 250ms;
  submit([&](Order order) { return queue_.stream->mark(order.after); });
  queue_.attempt([&] { latest_->flush(); });
  while (state_of(*latest_) == Signal::State::running && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(100us);
  if (state_of(*latest_) != Signal::State::done) return false;
  std::uint32_t word = 0;
  queue_.attempt([&] { queue_.stream->read(flag.allocation(), 0, sizeof word, &word, {}); });
  if (word == 0) context().start_on(source, options);
  return word == 0;
}

void Call::enqueue(const Program& program, const char* name, std::uint64_t groups,
                   const ArgumentWriter& arguments) {
  if (arguments.padded_bytes() > facts().max_parameter_bytes) {
    refuse("columns", "the call's arrays and values take " + std::to_string(arguments.padded_bytes()) +
                          " bytes of a kernel's arguments, and " + facts().device.name + " allows " +
                          std::to_string(facts().max_parameter_bytes) + "; give fewer at a time");
  }
  if (const Buffer flag = std::exchange(fallback_flag_, nullptr))
    skips_launches_ = can_skip_fallback(program, *flag);
  if (skips_launches_) return;
  Kernel& kernel = queue_.kernel(program, name, lock_);
  // OpenCL 1.2 has no empty launches.
  if (groups == 0) return;
  if (groups > 1 && facts().device.kind == DeviceKind::cpu) note_work_for_all_cores();
  submit([&](Order order) {
    return queue_.stream->launch(kernel, arguments.arguments(), groups, program.shape().group, order);
  });
}

void Call::end_capture() {
  if (!account_.owns_index && !account_.overflow) return;
  const Buffer kept = context().replay_errors().record(*queue_.stream);
  use_memory(kept);
  launch(Program(Shape{}).file("platform/keep_fault.cl"), "keep_fault", 1, account_.index, account_.overflow,
         kept);
}

AnyArray Call::finish(const AnyArray& result) {
  if (!finished_) {
    fault();
    if (is_captured_) end_capture();
    // Even a call that launched nothing has an event, which comes after all that the call waits for.
    if (!latest_ || !waits_.empty()) submit([&](Order order) { return queue_.stream->mark(order.after); });
    for (const Buffer& memory : pooled_) {
      if (!queue_.in_order || (queue_.may_be_cancelled && memory->carries_state())) memory->add_user(latest_);
    }
    for (const Buffer& memory : kept_) keep_until(latest_, memory);
    queue_.peak_scratch_bytes = std::max(queue_.peak_scratch_bytes.load(), scratch_bytes_);
    done_ = Access::event(std::make_shared<EventState>(latest_, Access::state(owner_)));
    lineage_ = is_captured_ ? Ledger::pass_on(account_, latest_) : queue_.ledger.enter(account_, latest_);
    finished_ = true;
  }
  return Access::stamped(result, done_, lineage_);
}

}  // namespace cltally::detail
