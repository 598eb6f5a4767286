// Errors that arise when a graph is replayed, of which the host knows nothing. A captured call ends with a
// kernel that copies its error to a record in the host's memory, where it stays until somebody has seen it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "backend/backend.hpp"
#include "core/fault.hpp"

namespace cltally::detail {

class Memory;

class ReplayErrors {
 public:
  /// For kernels/platform/keep_fault.cl.
  std::shared_ptr<Memory> record(Stream& stream);
  /// Throws the error that the record holds, once. It does not wait.
  void throw_known();

 private:
  std::mutex mutex_;
  std::shared_ptr<Memory> record_;
  std::atomic<Fault*> fault_ = nullptr;
};

}  // namespace cltally::detail
