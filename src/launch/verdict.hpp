// How an error that a kernel finds gets to the user, though calls only enqueue.
//
// A call whose kernels may find one, or whose inputs come from such a call, has a verdict. That is open until
// the call's records have been fetched to the host, and then settled. Reading an array settles the verdicts
// of the call that returned it and of those that wrote its memory. The queue's ledger settles all others,
// many at a time and without waiting, and keeps their errors for finish().
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <memory>
#include <vector>

#include "cltally/array.hpp"
#include "launch/memory.hpp"

namespace cltally::detail {

class QueueState;
struct Finding;
struct Verdict;

/// What a call's results and the marks on its outputs hold. Only this file's functions look inside.
struct Lineage;
using Lineages = std::vector<std::shared_ptr<Lineage>>;

/// The bytes of a view, within its whole buffer.
ByteRange range_of(const AnyArray& array);

/// Appends the calls whose errors a reader of `array` may have to raise.
void find_lineages(const AnyArray& array, Lineages& found);

/// For a kernel: a record of the first bad index on the way to that call's results. Null if there is none.
Buffer index_record(const Context& context, const Lineage& lineage);

/// The end of that call, unless it is over or the queue's order sees to it.
SignalPtr signal_to_await(const QueueState& queue, const Lineage& lineage);

/// Waits for `array`, reads it unless `destination` is null, and throws the first error that a reader should
/// see.
void await(const AnyArray& array, void* destination);

class Ledger {
 public:
  /// What a call has done.
  struct Account {
    Lineages causes;
    /// The record of its first bad index or theirs, and whether its own kernels wrote that.
    Buffer index;
    bool owns_index = false;
    Buffer overflow;
    std::vector<AnyArray> outputs;
  };

  explicit Ledger(QueueState& queue) : queue_(queue) {}
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger();

  /// Marks a call's outputs, and returns what its results are to hold: null if nothing can go wrong.
  std::shared_ptr<Lineage> enter(const Account& account, const SignalPtr& done);
  /// The same for a call in a graph, whose errors go to ReplayErrors. Later calls only need its record.
  static std::shared_ptr<Lineage> pass_on(const Account& account, const SignalPtr& done);
  /// Keeps the number of open verdicts in bounds. It never waits. Call it without the queue's lock.
  void tidy();
  /// Waits for all the queue's work, and throws the earliest error that nobody has seen.
  void finish();
  /// See request_errors() and throw_known_error() in cltally/cuda.hpp.
  void request();
  void throw_known();

 private:
  struct Output {
    std::weak_ptr<Marks> marks;
    /// A user's buffer may get a new view after its last one is gone.
    std::shared_ptr<Marks> kept;
    ByteRange range;
  };

  struct Entry {
    std::shared_ptr<Verdict> verdict;
    std::vector<Output> outputs;
  };

  struct Unseen {
    std::shared_ptr<Finding> finding;
    std::vector<Output> outputs;
  };

  [[nodiscard]] std::vector<std::shared_ptr<Verdict>> open_verdicts(std::size_t first) const;
  /// Closes the entries whose verdicts are settled.
  void review();
  void close(Entry& entry);
  void thin_out_unseen();

  QueueState& queue_;
  /// In the order of the calls. The first `fetched_` need only time to be settled.
  std::deque<Entry> entries_;
  std::size_t fetched_ = 0;
  std::atomic<bool> needs_tidying_ = false;
  std::chrono::steady_clock::time_point last_request_;
  std::vector<Unseen> unseen_;
  std::size_t unseen_to_thin_ = 0;
};

}  // namespace cltally::detail
