// NVIDIA's driver takes 50 to 100 microseconds for a read into pageable memory that does not block, and 3 for
// one into pinned memory. So a short read goes to a pinned stage, and whoever first sees that it has arrived
// takes it from there.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>

namespace cltally::detail::opencl {

/// For a queue that runs in order, where a stage's next use comes after any read that is still on its way.
struct Stages {
  static constexpr unsigned count = 16;
  static constexpr std::uint64_t bytes = 16U << 10U;

  std::shared_ptr<std::byte> memory;
  /// A bit for each that is in use.
  std::atomic<std::uint32_t> taken = 0;
};

class StagedRead {
 public:
  /// Null if no stage is free.
  static std::unique_ptr<StagedRead> start(const std::shared_ptr<Stages>& stages, void* to,
                                           std::uint64_t bytes) {
    for (unsigned number = 0; number < Stages::count; ++number) {
      if ((stages->taken.fetch_or(1U << number) & 1U << number) == 0)
        return std::make_unique<StagedRead>(stages, number, to, bytes);
    }
    return nullptr;
  }

  StagedRead(std::shared_ptr<Stages> stages, unsigned number, void* to, std::uint64_t bytes)
      : stages_(std::move(stages)), number_(number), to_(to), bytes_(bytes) {}
  StagedRead(const StagedRead&) = delete;
  StagedRead& operator=(const StagedRead&) = delete;
  ~StagedRead() { stages_->taken &= ~(1U << number_); }

  [[nodiscard]] std::byte* stage() const { return stages_->memory.get() + number_ * Stages::bytes; }
  void arrive() {
    std::call_once(arrival_, [&] { std::memcpy(to_, stage(), bytes_); });
  }

 private:
  std::shared_ptr<Stages> stages_;
  unsigned number_;
  void* to_;
  std::uint64_t bytes_;
  std::once_flag arrival_;
};

}  // namespace cltally::detail::opencl
