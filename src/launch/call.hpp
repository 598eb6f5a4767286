// One call in progress. It checks the arguments, gathers what to wait for, lends scratch memory and
// launches kernels in order. The queue is locked meanwhile, except during a compilation, so only a call that
// fails, or that would otherwise compile, may wait for the device.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "core/access.hpp"
#include "core/fault.hpp"
#include "launch/codegen/program.hpp"
#include "tuning/tuning.hpp"

namespace cltally::detail {

enum class Use : std::uint8_t {
  overwrite,
  /// Its old values are read too.
  update,
  /// It may be the very array that the input reads element by element.
  in_place,
};

/// A launch takes this as three arguments: `uint kind, const global Fault* earlier, global Fault* fault`.
struct FaultReport {
  FaultKind kind;
  Buffer earlier;
  /// Null if the kind is none.
  Buffer record;
};

/// Where a view's first element lies.
Location start_of(const AnyArray& array);

class Call {
 public:
  Call(const Queue& queue, const WaitList& after);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  [[nodiscard]] Path path() const noexcept { return queue_.path; }
  [[nodiscard]] Context& context() const noexcept { return *queue_.context; }
  [[nodiscard]] const DeviceFacts& facts() const noexcept { return facts_; }
  [[nodiscard]] const Tuning& tuning() const noexcept { return *queue_.tuning; }

  /// Declare all inputs, then all outputs, before any launch. Each throws UsageError naming `argument`.
  void reads(const Node& input, const char* argument);
  void writes(const AnyArray& output, const char* argument, Use use = Use::overwrite);
  /// The gathers among the inputs whose ids must be in range.
  [[nodiscard]] const std::vector<const InputNode*>& gathers() const noexcept { return gathers_; }

  AnyArray new_result(Type type, std::uint64_t size);
  /// Lasts until the call ends.
  Buffer scratch(std::uint64_t bytes, Contents contents = Contents::anything);
  AnyArray scratch_array(Type type, std::uint64_t size, Contents contents = Contents::anything);

  /// The record of any bad index met so far, by this call or one that led to its inputs. May be null.
  const Buffer& fault();
  /// For the next launch, which fills a record that replaces it. With no kind, the launch only reads it.
  FaultReport report(FaultKind kind);
  /// A kernel's `global Fault*` for report_overflow and has_overflowed. It is clear when the call's kernels
  /// start, and the same throughout the call. Ask after new_result(), so that one read fetches it with a
  /// small result. It is no part of fault().
  Buffer overflow_record();

  template <class... Arguments>
  void launch(const Program& program, const char* kernel_name, std::uint64_t groups,
              const Arguments&... extra) {
    ArgumentWriter arguments;
    program.bind_operands(arguments);
    (add_argument(arguments, extra), ...);
    enqueue(program, kernel_name, groups, arguments);
  }

  /// For launches that do nothing if the first word of `flag` is 0, as it usually is. If their program is in
  /// no cache, it is quicker to look at that word, and to leave the compiling to the background.
  template <class Launches>
  void fall_back(const Buffer& flag, const Launches& launches) {
    fallback_flag_ = flag;
    launches();
    fallback_flag_ = nullptr;
    skips_launches_ = false;
  }

  /// Ends the call, and gives `result` its event and its errors. Call it for each result.
  AnyArray finish(const AnyArray& result);
  /// Ends a call that has only declared its arguments.
  void dismiss() noexcept { finished_ = true; }

 private:
  struct Extent {
    Location start;
    std::uint64_t bytes;
    std::size_t element_size;
    bool is_elementwise;
    const char* argument;
  };

  /// On NVIDIA's driver an event costs a launch 2 microseconds, and a marker half of that.
  [[nodiscard]] bool ends_with_marker() const { return queue_.in_order && facts().compute_capability != 0; }

  template <class Argument>
  static void add_argument(ArgumentWriter& arguments, const Argument& argument) {
    arguments.add(argument);
  }
  static void add_argument(ArgumentWriter& arguments, const FaultReport& report);

  void abandon() noexcept;
  void end_capture();
  bool can_skip_fallback(const Program& program, const Memory& flag);
  void read_node(const InputNode& node, const char* argument, bool is_elementwise);
  void read_array(const AnyArray& array, const char* argument, bool is_elementwise);
  Extent use_array(const AnyArray& array, const char* argument, bool is_elementwise);
  void use_memory(const Buffer& memory);
  void inherit_errors(const AnyArray& array);
  void wait_for(const Event& event);
  Buffer take(std::uint64_t bytes, Contents contents);
  void enqueue(const Program& program, const char* name, std::uint64_t groups,
               const ArgumentWriter& arguments);
  template <class Enqueue>
  void submit(const Enqueue& enqueue_command);

  const Queue& owner_;
  QueueState& queue_;
  std::unique_lock<std::mutex> lock_;
  const DeviceFacts& facts_;
  /// Whether the launches go into a graph.
  const bool is_captured_;

  std::vector<SignalPtr> waits_;
  SignalPtr latest_;
  Event done_;
  std::shared_ptr<Lineage> lineage_;
  bool finished_ = false;
  bool has_enqueued_ = false;
  bool uses_borrowed_memory_ = false;
  bool waits_for_user_ = false;
  bool skips_launches_ = false;
  Buffer fallback_flag_;

  std::vector<Extent> extents_;
  std::vector<const InputNode*> gathers_;
  /// Pooled memory that this call's kernels use.
  std::vector<Buffer> pooled_;
  /// Memory that they use, and that another stream's lender would reuse without waiting for them.
  std::vector<Buffer> kept_;
  Ledger::Account account_;
  /// How many of its causes fault() has merged into its record.
  std::size_t merged_causes_ = 0;
  Buffer small_result_;
  std::uint64_t scratch_bytes_ = 0;
};

}  // namespace cltally::detail
