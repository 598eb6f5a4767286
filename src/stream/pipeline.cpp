#include "stream/pipeline.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>

#include "core/support.hpp"
#include "launch/interrupt.hpp"
#include "stream/agreement.hpp"
#include "stream/host_data.hpp"
#include "stream/staging.hpp"
#include "stream/workers.hpp"

namespace cltally::detail {
namespace {

/// One at work, one on the bus and two being filled.
constexpr std::size_t in_slots = 4;
/// One at work, one on the bus and one being emptied.
constexpr std::size_t out_slots = 3;
/// The inputs of a chunk share a slot, each from a multiple of this.
constexpr std::uint64_t alignment = 256;
/// Threads share a chunk in about this many pieces.
constexpr std::uint64_t pieces = 24;
/// How much larger than usual a chunk may be for the sake of `worthwhile_rows`.
constexpr std::uint64_t max_growth = 4;

/// A chunk's copies by threads, and its transfer.
struct Progress {
  std::vector<std::future<void>> copies;
  SignalPtr transfer;

  void wait_for_copies() {
    for (std::future<void>& copy : std::exchange(copies, {})) {
      while (copy.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) check_interrupt();
      copy.get();
    }
  }

  void wait_for_transfer() {
    if (const SignalPtr done = std::exchange(transfer, nullptr)) done->wait();
  }
};

class Pipeline {
 public:
  Pipeline(const Queue& queue, std::vector<HostInput> inputs, const HostOutput* out,
           std::uint64_t worthwhile_rows)
      : queue_(queue),
        inputs_(std::move(inputs)),
        out_(out),
        rows_(inputs_[0].size()),
        workers_(stream_threads(queue)) {
    std::uint64_t row_bytes = 0;
    for (const HostInput& input : inputs_) row_bytes += columns(input) * input.type().size();
    if (out != nullptr) row_bytes = std::max<std::uint64_t>(row_bytes, out->type().size());
    const std::uint64_t usual = stream_bytes(queue);
    const std::uint64_t most =
        std::min(max_growth * usual, Access::state(queue)->context->facts().max_allocation / 2);
    chunk_rows_ =
        std::max({usual / row_bytes, std::min(worthwhile_rows, most / row_bytes), std::uint64_t{1}});
    piece_bytes_ = round_up(divide_up(usual, pieces), alignment);
    // Slots of the usual size suit every job, whatever its number of inputs.
    staging_ = Staging::take(queue, std::max(usual, chunk_rows_ * row_bytes) + 4 * alignment);
  }

  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  ~Pipeline() {
    if (staging_) staging_->finish();
  }

  void run(const ChunkWork& work) {
    const FinishOnError guard(queue_);
    const std::uint64_t chunks = divide_up(rows_, chunk_rows_);
    for (std::uint64_t k = 0; k < std::min<std::uint64_t>(in_slots - 1, chunks); ++k) fill(k);
    upload(0);
    for (std::uint64_t k = 0; k < chunks; ++k) {
      check_interrupt();
      if (k + in_slots - 1 < chunks) fill(k + in_slots - 1);
      if (k + 1 < chunks) upload(k + 1);
      const DeviceChunk chunk = arrived(k);
      from_position(first_row(k), [&] { work(chunk); });
      if (out_ == nullptr) continue;
      download(k);
      if (k > 0) deliver(k - 1);
    }
    if (out_ != nullptr) deliver(chunks - 1);
    for (Progress& progress : outgoing_) progress.wait_for_copies();
    Staging::give_back(queue_, std::move(staging_));
  }

 private:
  [[nodiscard]] std::uint64_t columns(const HostInput& input) const { return input.size() / rows_; }
  [[nodiscard]] std::uint64_t first_row(std::uint64_t k) const { return k * chunk_rows_; }
  [[nodiscard]] std::uint64_t rows_in(std::uint64_t k) const {
    return std::min(chunk_rows_, rows_ - first_row(k));
  }
  const Slot& in_slot(std::uint64_t k) { return staging_->slot(Direction::in, k % in_slots); }
  const Slot& out_slot(std::uint64_t k) { return staging_->slot(Direction::out, k % out_slots); }

  [[nodiscard]] bool is_staged(const HostInput& input) const {
    return !is_usable_in_place(queue_, input.type(), HostAccess::data(input));
  }

  /// Calls `use(input, first element, count, first byte in the slot)`. Returns the bytes of the slot in use.
  template <class Use>
  std::uint64_t lay_out(std::uint64_t k, const Use& use) const {
    std::uint64_t end = 0;
    for (const HostInput& input : inputs_) {
      const std::uint64_t count = rows_in(k) * columns(input);
      const std::uint64_t start = round_up(end, alignment);
      use(input, first_row(k) * columns(input), count, start);
      if (is_staged(input)) end = start + count * input.type().size();
    }
    return end;
  }

  /// Has threads call `copy(first, count)` for the pieces of so many elements.
  template <class Copy>
  void share_out(Progress& progress, Type type, std::uint64_t count, const Copy& copy) {
    const std::uint64_t step = piece_bytes_ / type.size();
    progress.copies.push_back(workers_.submit(divide_up(count, step), [=](std::uint64_t piece) {
      copy(piece * step, std::min(step, count - piece * step));
    }));
  }

  void fill(std::uint64_t k) {
    lay_out(k, [&](const HostInput& input, std::uint64_t first, std::uint64_t count, std::uint64_t start) {
      if (!is_staged(input)) return;
      std::byte* destination = in_slot(k).host() + start;
      share_out(incoming_[k % in_slots], input.type(), count,
                [&input, first, destination](std::uint64_t done, std::uint64_t length) {
                  HostAccess::read(input, first + done, length, destination + done * input.type().size());
                });
    });
  }

  void upload(std::uint64_t k) {
    Progress& progress = incoming_[k % in_slots];
    progress.wait_for_copies();
    const std::uint64_t bytes = lay_out(k, [](const auto&...) {});
    if (bytes != 0) progress.transfer = in_slot(k).upload(bytes);
  }

  DeviceChunk arrived(std::uint64_t k) {
    DeviceChunk chunk;
    lay_out(k, [&](const HostInput& input, std::uint64_t first, std::uint64_t count, std::uint64_t start) {
      const Type type = input.type();
      chunk.inputs.emplace_back(
          is_staged(input)
              ? in_slot(k).view(queue_, type, start, count)
              : AnyArray::borrow(queue_, type, HostAccess::data(input) + first * type.size(), count));
    });
    if (out_ != nullptr) chunk.output = out_slot(k).view(queue_, out_->type(), 0, rows_in(k));
    incoming_[k % in_slots].wait_for_transfer();
    return chunk;
  }

  [[nodiscard]] std::byte* final_place(std::uint64_t k) const {
    std::byte* data = HostAccess::data(*out_);
    return data != nullptr ? data + first_row(k) * out_->type().size() : nullptr;
  }

  /// Pinned memory gains a CPU nothing.
  [[nodiscard]] bool downloads_directly() const {
    return shares_host_memory(queue_) && final_place(0) != nullptr;
  }

  void download(std::uint64_t k) {
    Progress& progress = outgoing_[k % out_slots];
    progress.wait_for_copies();
    const Slot& slot = out_slot(k);
    progress.transfer =
        slot.download(rows_in(k) * out_->type().size(), downloads_directly() ? final_place(k) : slot.host());
  }

  void deliver(std::uint64_t k) {
    Progress& progress = outgoing_[k % out_slots];
    progress.wait_for_transfer();
    if (downloads_directly()) return;
    const std::byte* from = out_slot(k).host();
    std::byte* to = final_place(k);
    if (to == nullptr) return HostAccess::writer(*out_)(from, rows_in(k));
    share_out(progress, out_->type(), rows_in(k),
              [from, to, size = out_->type().size()](std::uint64_t done, std::uint64_t length) {
                std::memcpy(to + done * size, from + done * size, length * size);
              });
  }

  const Queue& queue_;
  const std::vector<HostInput> inputs_;
  const HostOutput* out_;
  const std::uint64_t rows_;
  std::uint64_t chunk_rows_ = 0;
  std::uint64_t piece_bytes_ = 0;
  /// After a failure it is dropped, not kept for the next call.
  std::shared_ptr<Staging> staging_;
  std::array<Progress, in_slots> incoming_;
  std::array<Progress, out_slots> outgoing_;
  /// Last, so that its threads end before what they use.
  Workers workers_;
};

bool is_short(const Queue& queue, Type type, std::uint64_t size) {
  return size * type.size() <= stream_bytes(queue);
}

}  // namespace

void for_each_chunk(const Queue& queue, const std::vector<Chunk>& inputs, const ChunkWork& work,
                    std::uint64_t worthwhile_rows) {
  std::vector<HostInput> on_host;
  bool is_long = false;
  for (const Chunk& chunk : inputs) {
    if (const auto* input = std::get_if<HostInput>(&chunk)) {
      on_host.push_back(*input);
      is_long = is_long || !is_short(queue, input->type(), input->size());
    }
  }
  if (is_long && on_host.size() == inputs.size())
    return Pipeline(queue, std::move(on_host), nullptr, worthwhile_rows).run(work);

  DeviceChunk all;
  for (const Chunk& chunk : inputs) {
    const auto* input = std::get_if<HostInput>(&chunk);
    all.inputs.push_back(input != nullptr ? whole(queue, *input) : std::get<AnyInput>(chunk));
  }
  std::optional<FinishOnError> guard;
  if (!on_host.empty()) guard.emplace(queue);
  work(all);
}

void for_each_chunk(const Queue& queue, const HostInput& input, const HostOutput& out,
                    const ChunkWork& work) {
  if (!is_short(queue, input.type(), input.size()) || !is_short(queue, out.type(), out.size()))
    return Pipeline(queue, {input}, &out, 0).run(work);
  const AnyArray result(queue, out.type(), out.size());
  const FinishOnError guard(queue);
  work({{whole(queue, input)}, result});
  write_whole(result, out);
}

}  // namespace cltally::detail
