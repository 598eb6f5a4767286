#include "launch/pool.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/fault.hpp"
#include "core/support.hpp"
#include "core/types.hpp"

namespace cltally::detail {
namespace {

constexpr std::size_t max_idle_buffers = 256;
/// Idle buffers may take this fraction of the device's memory.
constexpr std::uint64_t idle_share = 4;
/// A lender has other customers, and is quick. So of its memory the pool keeps less, and only buffers that
/// are small or would have to be cleared.
constexpr std::uint64_t idle_share_of_lent = 128;
constexpr std::uint64_t max_plain_lent_bytes = 1U << 20U;
/// On an out-of-order queue this many calls of one size are independent; further ones wait their turn.
constexpr std::size_t max_busy_buffers = 16;

/// Eight sizes for each power of two, so that calls of similar lengths share buffers.
std::uint64_t size_class(std::uint64_t bytes) {
  return round_up(std::max<std::uint64_t>(bytes, 1), std::max<std::uint64_t>(std::bit_floor(bytes) / 8, 256));
}

}  // namespace

std::shared_ptr<Memory> Pool::take(std::uint64_t bytes, Contents contents) {
  const std::uint64_t limit = context_->facts().max_allocation;
  // A fill needs whole words.
  if (bytes <= limit) bytes = std::min(size_class(bytes), std::max(bytes, limit / 8 * 8));
  std::unique_ptr<Memory> memory = reuse(bytes, contents);
  if (!memory) {
    memory = allocate(bytes, contents);
    memory->pool_ = this;
    ++buffers_allocated_;
  }
  return {memory.release(), [pool = shared_from_this()](Memory* returned) {
            pool->give_back(std::unique_ptr<Memory>(returned));
          }};
}

std::unique_ptr<Memory> Pool::reuse(std::uint64_t bytes, Contents contents) {
  const std::scoped_lock lock(mutex_);
  std::size_t busy = 0;
  for (auto candidate = idle_.end(); candidate != idle_.begin();) {
    Memory& memory = **--candidate;
    if (memory.bytes() != bytes || memory.contents_ != contents) continue;
    memory.review_users();
    const bool is_sound = memory.belongs_to(*this);
    if (is_sound && !in_order_ && !memory.users_.empty() && ++busy < max_busy_buffers) continue;
    std::unique_ptr<Memory> found = std::move(*candidate);
    candidate = idle_.erase(candidate);
    idle_bytes_ -= bytes;
    if (is_sound) return found;
  }
  return nullptr;
}

std::unique_ptr<Memory> Pool::make(Type type, std::uint64_t size, Contents contents, Purpose purpose) {
  const bool is_for_graph = purpose == Purpose::graph;
  static constexpr std::array<std::byte, record_bytes> clear{};
  const std::uint64_t bytes = bytes_of(type, size);
  const bool starts_clear = contents == Contents::record && !has_lender() && !is_for_graph;
  std::unique_ptr<Memory> memory;
  if (has_lender()) {
    const bool is_kept = purpose == Purpose::pool && keeps(bytes, contents);
    memory = std::make_unique<Memory>(lender_.lend(type, std::max<std::uint64_t>(size, 1), is_kept));
    memory->lent_to_ = this;
    memory->is_reserved_for_graph_ = is_for_graph && lender_.serves_graphs;
  } else {
    memory = Memory::allocate(*context_, bytes, starts_clear ? clear.data() : nullptr);
  }
  memory->contents_ = contents;
  memory->needs_clearing_ = contents != Contents::anything && !starts_clear;
  return memory;
}

std::unique_ptr<Memory> Pool::allocate(std::uint64_t bytes, Contents contents) {
  try {
    return make(Scalar::u8, bytes, contents, Purpose::pool);
  } catch (const DeviceError&) {
    // Idle buffers of other sizes may be what fills the device.
    if (idle_bytes() == 0 || bytes > context_->facts().max_allocation) throw;
    trim();
    return make(Scalar::u8, bytes, contents, Purpose::pool);
  }
}

std::uint64_t Pool::room() const noexcept {
  return context_->facts().device.memory_bytes / (has_lender() ? idle_share_of_lent : idle_share);
}

bool Pool::keeps(std::uint64_t bytes, Contents contents) const noexcept {
  return bytes <= (has_lender() && contents == Contents::anything ? max_plain_lent_bytes : room());
}

void Pool::give_back(std::unique_ptr<Memory> memory) {
  if (!memory->belongs_to(*this) || !keeps(memory->bytes(), memory->contents_)) return;
  memory->marks()->clear();
  // Freeing may wait for the device or for the lender, so it comes after the lock.
  std::vector<std::unique_ptr<Memory>> surplus;
  const std::scoped_lock lock(mutex_);
  idle_bytes_ += memory->bytes();
  idle_.push_back(std::move(memory));
  while (idle_.size() > max_idle_buffers || idle_bytes_ > room()) {
    // One call can fill the room that a lender gives, and by age it would evict all that the next one needs.
    const bool goes_by_size = has_lender() && idle_.size() <= max_idle_buffers;
    const auto evicted = goes_by_size ? std::ranges::max_element(idle_, {}, &Memory::bytes) : idle_.begin();
    idle_bytes_ -= (*evicted)->bytes();
    surplus.push_back(std::move(*evicted));
    idle_.erase(evicted);
  }
}

void Pool::trim() {
  std::vector<std::unique_ptr<Memory>> surplus;
  const std::scoped_lock lock(mutex_);
  surplus.swap(idle_);
  idle_bytes_ = 0;
}

std::uint64_t Pool::idle_bytes() const {
  const std::scoped_lock lock(mutex_);
  return idle_bytes_;
}

}  // namespace cltally::detail
