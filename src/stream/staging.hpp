// The memory and queues through which host data reaches a device while the device works. Drivers transfer
// at full speed, and alongside kernels, only from pinned memory and on a queue of its own. Pinning is slow,
// so a Queue keeps its staging from one call to the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>

#include "launch/queue_state.hpp"

namespace cltally::detail {

/// Room for one chunk on either side of the bus.
class Slot {
 public:
  Slot(const Context& context, Stream& transfers, std::uint64_t bytes)
      : transfers_(transfers), device_(Memory::allocate(context, bytes)), host_(transfers.pin(bytes)) {}

  [[nodiscard]] std::byte* host() const noexcept { return host_.get(); }
  /// The device's side, from a byte that is a multiple of the type's size.
  [[nodiscard]] AnyArray view(const Queue& queue, Type type, std::uint64_t first_byte,
                              std::uint64_t size) const;

  /// These start a transfer of the first bytes. The device must be done with the slot.
  [[nodiscard]] SignalPtr upload(std::uint64_t bytes) const;
  [[nodiscard]] SignalPtr download(std::uint64_t bytes, void* destination) const;

 private:
  Stream& transfers_;
  std::shared_ptr<Memory> device_;
  std::shared_ptr<std::byte> host_;
};

enum class Direction : std::uint8_t { in, out };

class Staging {
 public:
  /// What the queue has kept if its slots are large enough, or else new. No other call gets it meanwhile.
  static std::shared_ptr<Staging> take(const Queue& queue, std::uint64_t slot_bytes);
  static void give_back(const Queue& queue, std::shared_ptr<Staging> staging);

  Staging(std::shared_ptr<Context> context, std::uint64_t slot_bytes)
      : context_(std::move(context)), slot_bytes_(slot_bytes) {}

  /// Slots are made when they are first asked for.
  const Slot& slot(Direction direction, std::size_t number);
  /// Waits for all transfers.
  void finish() noexcept;

 private:
  struct Lane {
    std::unique_ptr<Stream> transfers;
    std::deque<Slot> slots;
  };

  std::shared_ptr<Context> context_;
  std::uint64_t slot_bytes_;
  Lane in_;
  Lane out_;
};

}  // namespace cltally::detail
