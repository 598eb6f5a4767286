#include "stream/host_data.hpp"

#include <algorithm>
#include <thread>

#include "core/types.hpp"
#include "launch/call.hpp"
#include "launch/interrupt.hpp"

namespace cltally {
namespace {

void require_elements(Type type, bool has_place, std::uint64_t size, const char* argument) {
  detail::require_numbers(type, argument);
  if (!has_place && size != 0) throw UsageError(std::string(argument) + ": it is null");
  if (size > (std::uint64_t{1} << 62U) / type.size())
    throw UsageError("size: " + std::to_string(size) + " elements are more than 2^62 bytes");
}

}  // namespace

HostInput::HostInput(Type type, const void* data, std::uint64_t size)
    : type_(type), size_(size), data_(data) {
  require_elements(type, data != nullptr, size, "data");
}

HostInput::HostInput(Type type, Reader reader, std::uint64_t size)
    : type_(type), size_(size), reader_(std::move(reader)) {
  require_elements(type, reader_ != nullptr, size, "reader");
}

HostOutput::HostOutput(Type type, void* data, std::uint64_t size) : type_(type), size_(size), data_(data) {
  require_elements(type, data != nullptr, size, "data");
}

HostOutput::HostOutput(Type type, Writer writer, std::uint64_t size)
    : type_(type), size_(size), writer_(std::move(writer)) {
  require_elements(type, writer_ != nullptr, size, "writer");
}

namespace detail {

void HostAccess::read(const HostInput& input, std::uint64_t first, std::uint64_t count, void* destination) {
  if (count == 0) return;
  if (input.reader_) return input.reader_(first, count, destination);
  std::memcpy(destination, data(input) + first * input.type().size(), count * input.type().size());
}

Type chunk_type(const Chunk& chunk) {
  return std::visit([](const auto& input) { return input.type(); }, chunk);
}

std::uint64_t chunk_size(const Chunk& chunk) {
  return std::visit([](const auto& input) { return input.size(); }, chunk);
}

AnyInput stand_in(const Chunk& chunk) {
  return Access::make<AnyInput>(positions_node(chunk_type(chunk), chunk_size(chunk)));
}

bool shares_host_memory(const Queue& queue) {
  return queue.path() == Path::cpu && queue.device().kind == DeviceKind::cpu;
}

bool is_usable_in_place(const Queue& queue, Type type, const void* data) {
  return shares_host_memory(queue) && data != nullptr &&
         reinterpret_cast<std::uintptr_t>(data) % type.size() == 0;
}

std::uint64_t stream_bytes(const Queue& queue) {
  const Call call(queue, {});
  // Several chunks are under way at once, and results and scratch memory need room too.
  return std::min(
      {call.tuning().stream_bytes, call.facts().max_allocation / 2, call.facts().device.memory_bytes / 32});
}

std::uint64_t stream_threads(const Queue& queue) {
  const Call call(queue, {});
  // One core is left for the thread that drives the device.
  const std::uint64_t spare_cores = std::max(std::thread::hardware_concurrency(), 2U) - 1;
  return std::min(call.tuning().stream_threads, spare_cores);
}

bool suits_one_call(const Queue& queue, const std::vector<HostInput>& inputs) {
  std::uint64_t most_in_place = Access::state(queue)->context->facts().max_allocation;
  // A kernel cannot be interrupted, so none may run for long.
  if (has_interrupt_check()) most_in_place = std::min(most_in_place, std::uint64_t{512} << 20U);
  const std::uint64_t most_copied = stream_bytes(queue);
  return std::ranges::all_of(inputs, [&](const HostInput& input) {
    const bool in_place = is_usable_in_place(queue, input.type(), HostAccess::data(input));
    return bytes_of(input.type(), input.size()) <= (in_place ? most_in_place : most_copied);
  });
}

AnyArray whole(const Queue& queue, const HostInput& input) {
  if (const void* data = HostAccess::data(input))
    return AnyArray::borrow(queue, input.type(), data, input.size());
  std::vector<std::byte> bytes(bytes_of(input.type(), input.size()));
  HostAccess::read(input, 0, input.size(), bytes.data());
  return AnyArray::copy(queue, input.type(), bytes.data(), input.size());
}

void write_whole(const AnyArray& array, const HostOutput& out) {
  if (array.empty() || HostAccess::data(out) != nullptr) return array.read(HostAccess::data(out));
  std::vector<std::byte> bytes(bytes_of(array.type(), array.size()));
  array.read(bytes.data());
  HostAccess::writer(out)(bytes.data(), array.size());
}

void require_apart_or_same(const HostInput& values, const HostOutput& out) {
  const auto from = reinterpret_cast<std::uintptr_t>(HostAccess::data(values));
  const auto to = reinterpret_cast<std::uintptr_t>(HostAccess::data(out));
  if (from == 0 || to == 0 || (from == to && values.type().size() == out.type().size())) return;
  if (std::max(from, to) <
      std::min(from + bytes_of(values.type(), values.size()), to + bytes_of(out.type(), out.size()))) {
    throw UsageError("out: it overlaps values");
  }
}

}  // namespace detail
}  // namespace cltally
