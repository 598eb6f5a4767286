// The inside of a verdict, for verdict.cpp and ledger.cpp.
#pragma once

#include <array>
#include <mutex>
#include <span>

#include "core/fault.hpp"
#include "launch/verdict.hpp"

namespace cltally::detail {

/// How many records src/launch/collect_faults.cl takes.
constexpr std::size_t batch_size = 32;

/// Records on their way to the host.
struct Fetch {
  std::array<Fault, batch_size> faults{};
  /// Null if they are here.
  SignalPtr arrival;
};

/// An error. The verdicts of the calls that follow from it share it.
struct Finding {
  Fault fault;
  /// The number of the verdict in which it arose.
  std::uint64_t origin;
  bool is_seen = false;
  /// Whether a reader has seen it, rather than finish().
  bool is_read = false;
};

struct Record {
  /// Null once the device is done with it.
  Buffer memory;
  std::shared_ptr<Fetch> fetch;
  std::size_t slot = 0;
};

struct Verdict {
  Verdict() = default;
  Verdict(const Verdict&) = delete;
  Verdict& operator=(const Verdict&) = delete;
  ~Verdict();

  /// Above those of its causes.
  std::uint64_t number = 0;
  /// While it is open. Null once that queue is gone.
  const QueueState* queue = nullptr;
  std::weak_ptr<Lineage> lineage;

  // While it is open.
  std::vector<std::shared_ptr<Verdict>> causes;
  Record index;
  Record overflow;
  SignalPtr done;
  /// Whether its records and those of its causes are on their way.
  bool is_fetched = false;
  /// Whether a reader has had a DeviceError, so that a record that is lost is no news.
  bool has_failed_reader = false;

  bool is_settled = false;
  std::shared_ptr<Finding> finding;
  /// Whether a reader of the call's outputs has had the error, so that they can be read and added to again.
  bool is_reported = false;
};

struct Lineage {
  std::shared_ptr<Verdict> verdict;
  /// While that is open: see index_record().
  Buffer index;
};

using Verdicts = std::vector<std::shared_ptr<Verdict>>;

/// Guards every verdict, finding and ledger. It is taken after a queue's lock, and never held while waiting.
std::mutex& verdict_mutex();

// These take that lock themselves.

/// Starts to fetch the records that the verdicts need, but not those in `except`.
void fetch(QueueState& queue, const Verdicts& verdicts, const Memory* except = nullptr);
/// Waits for what has been fetched for them, and settles them.
void settle(const Verdicts& verdicts);

// These need it held.

inline bool is_clear(const Verdict& verdict) { return verdict.is_settled && !verdict.finding; }

/// Whether a mark with this verdict has nothing more to say.
inline bool is_spent(const Verdict& verdict) {
  return is_clear(verdict) || verdict.is_reported ||
         (verdict.finding && verdict.finding->origin == verdict.number && verdict.finding->is_read);
}

/// Settles a verdict if all that it needs has arrived.
bool try_settle(const std::shared_ptr<Verdict>& verdict);

[[noreturn]] void raise(const Finding& finding);

}  // namespace cltally::detail
