// Streams and events.
#include <atomic>
#include <cstring>
#include <mutex>

#include "backend/cuda/cuda.hpp"

namespace cltally::detail::cuda {
namespace {

/// Things that are slow to make, and return here with their last user.
template <class T>
class Spares {
 public:
  template <class Make>
  std::shared_ptr<T> take(const Make& make) {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
      lock.unlock();
      return make();
    }
    std::shared_ptr<T> found = std::move(idle_.back());
    idle_.pop_back();
    return found;
  }

  void give_back(std::shared_ptr<T> spare) {
    const std::scoped_lock lock(mutex_);
    if (spare) idle_.push_back(std::move(spare));
  }

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<T>> idle_;
};

/// What a stream shares with its signals, which may outlive it.
struct Channel {
  CUctx_st* context;
  std::shared_ptr<CUstream_st> stream;
  Spares<CUevent_st> events{};
  Spares<std::byte> stages{};

  [[nodiscard]] bool is_capturing() const {
    const InContext in_context(context);
    int status = 0;
    driver().cuStreamIsCapturing(stream.get(), &status);
    return status != 0;
  }

  /// Asking the driver would spoil the capture.
  void refuse_capture() const {
    if (!is_capturing()) return;
    throw UsageError(
        "this call cannot be captured in a CUDA graph, because the host must wait for the device: to read a "
        "result, or to learn its size. Give the size (bins, a range or a capacity), or make the call outside "
        "the graph");
  }

  void finish() const {
    refuse_capture();
    const BesideCapture beside(context);
    driver().cuStreamSynchronize(stream.get());
  }
};

/// A copy to pageable memory would wait for the device. So a short one goes to pinned memory, the stage, and
/// whoever first sees that it has arrived takes it the rest of the way.
struct StagedRead {
  static constexpr std::uint64_t max_bytes = 1U << 16U;

  std::shared_ptr<std::byte> stage;
  void* to = nullptr;
  std::uint64_t bytes = 0;
};

class CudaSignal final : public Signal {
 public:
  /// A command that went into a graph has no event.
  CudaSignal(std::shared_ptr<Channel> channel, std::shared_ptr<CUevent_st> event, StagedRead read)
      : channel_(std::move(channel)), event_(std::move(event)), read_(std::move(read)) {}
  CudaSignal(const CudaSignal&) = delete;
  CudaSignal& operator=(const CudaSignal&) = delete;

  /// Their next use is on the same stream, and so comes after this one.
  ~CudaSignal() override {
    channel_->events.give_back(std::move(event_));
    if (read_.stage) channel_->stages.give_back(std::move(read_.stage));
  }

  [[nodiscard]] const Channel& channel() const noexcept { return *channel_; }
  [[nodiscard]] CUevent_st* event() const noexcept { return event_.get(); }
  [[nodiscard]] const void* context() const override { return channel_->context; }
  void flush() const override {}

  [[nodiscard]] State state() const override {
    if (!event_ || has_arrived_) return State::done;
    const BesideCapture beside(channel_->context);
    const Status status = driver().cuEventQuery.unchecked(event());
    if (status != success) return status == not_ready ? State::running : State::failed;
    arrive();
    return State::done;
  }

  void wait() const override {
    if (!event_) return channel_->finish();
    if (has_arrived_) return;
    const BesideCapture beside(channel_->context);
    driver().cuEventSynchronize(event());
    arrive();
  }

 private:
  void arrive() const {
    const std::scoped_lock lock(arriving_);
    if (!has_arrived_ && read_.stage) std::memcpy(read_.to, read_.stage.get(), read_.bytes);
    has_arrived_ = true;
  }

  std::shared_ptr<Channel> channel_;
  std::shared_ptr<CUevent_st> event_;
  StagedRead read_;
  mutable std::mutex arriving_;
  mutable std::atomic<bool> has_arrived_ = false;
};

/// What graphs have let go of. The driver says so on a thread that may not call it, so they are freed later.
class Leftovers {
 public:
  using Kept = std::shared_ptr<const void>;

  static void add(void* kept) {
    const std::scoped_lock lock(all().mutex_);
    all().kept_.emplace_back(static_cast<Kept*>(kept));
  }

  static void free() {
    std::vector<std::unique_ptr<Kept>> ended;
    const std::scoped_lock lock(all().mutex_);
    ended.swap(all().kept_);
  }

 private:
  static Leftovers& all() {
    static auto* const leftovers = new Leftovers;
    return *leftovers;
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Kept>> kept_;
};

class CudaStream final : public Stream {
 public:
  CudaStream(CUctx_st* context, std::shared_ptr<CUstream_st> stream)
      : channel_(new Channel{context, std::move(stream)}) {}

  [[nodiscard]] CUstream_st* handle() const noexcept { return channel_->stream.get(); }
  [[nodiscard]] bool is_in_order() const noexcept override { return true; }
  [[nodiscard]] bool is_capturing() const override { return channel_->is_capturing(); }

  void refuse_capture() const override { channel_->refuse_capture(); }

  void keep_with_graph(const std::shared_ptr<const void>& object) override {
    constexpr unsigned no_destructor_sync = 1;
    constexpr unsigned move_reference = 1;
    Leftovers::free();
    const InContext in_context(channel_->context);
    int status = 0;
    CUgraph_st* graph = nullptr;
    driver().cuStreamGetCaptureInfo(handle(), &status, nullptr, &graph, nullptr, nullptr);
    auto kept = std::make_unique<Leftovers::Kept>(object);
    CUuserObject_st* holder = nullptr;
    driver().cuUserObjectCreate(&holder, kept.get(), Leftovers::add, 1, no_destructor_sync);
    static_cast<void>(kept.release());
    driver().cuGraphRetainUserObject(graph, holder, 1, move_reference);
  }

  SignalPtr launch(Kernel& kernel, const KernelArguments& arguments, std::uint64_t groups,
                   std::size_t group_size, Order order) override {
    if (groups > INT32_MAX) throw DeviceError("a launch needs more groups than CUDA allows");
    const auto& ours = static_cast<const CudaKernel&>(kernel);
    // Where each value starts, and where the last one ends.
    thread_local std::vector<void*> values;
    auto* next = const_cast<std::byte*>(arguments.bytes.data());
    values.assign(1, next);
    for (const std::uint32_t size : arguments.sizes) values.push_back(next += size);
    return enqueue(order, [&] {
      if (is_capturing()) keep_with_graph(ours.module());
      driver().cuLaunchKernel(ours.handle(), static_cast<unsigned>(groups), 1, 1,
                              static_cast<unsigned>(group_size), 1, 1, 0, handle(), values.data(), nullptr);
    });
  }

  SignalPtr fill(const Allocation& buffer, std::uint32_t word, std::uint64_t bytes, Order order) override {
    return enqueue(order, [&] { driver().cuMemsetD32Async(buffer.handle.get(), word, bytes / 4, handle()); });
  }

  SignalPtr read(const Allocation& buffer, std::uint64_t first, std::uint64_t bytes, void* to,
                 Order order) override {
    channel_->refuse_capture();
    StagedRead staged;
    if (order.wants_signal && bytes <= StagedRead::max_bytes)
      staged = {channel_->stages.take([&] { return pin(StagedRead::max_bytes); }), to, bytes};
    const BesideCapture beside(channel_->context);
    wait_for(order.after);
    driver().cuMemcpyDtoHAsync(staged.stage ? staged.stage.get() : to,
                               static_cast<const std::byte*>(buffer.handle.get()) + first, bytes, handle());
    if (order.wants_signal) return signal(std::move(staged));
    driver().cuStreamSynchronize(handle());
    return nullptr;
  }

  SignalPtr write(const Allocation& buffer, std::uint64_t bytes, const void* from) override {
    channel_->refuse_capture();
    const BesideCapture beside(channel_->context);
    driver().cuMemcpyHtoDAsync(buffer.handle.get(), from, bytes, handle());
    return signal();
  }

  SignalPtr mark(std::span<const SignalPtr> after) override {
    return enqueue({after, true}, [] {});
  }

  void barrier() override {}
  void flush() override {}

  void finish() override {
    channel_->finish();
    Leftovers::free();
  }

  std::shared_ptr<std::byte> pin(std::uint64_t bytes) override {
    constexpr unsigned mapped = 2;
    const BesideCapture beside(channel_->context);
    void* address = nullptr;
    driver().cuMemHostAlloc(&address, bytes, mapped);
    return std::static_pointer_cast<std::byte>(owned(channel_->context, address, driver().cuMemFreeHost));
  }

 private:
  template <class Run>
  SignalPtr enqueue(Order order, const Run& run) {
    const InContext in_context(channel_->context);
    wait_for(order.after);
    run();
    return order.wants_signal ? signal() : nullptr;
  }

  void wait_for(std::span<const SignalPtr> signals) const {
    for (const SignalPtr& each : signals) {
      const auto& earlier = static_cast<const CudaSignal&>(*each);
      // The order of graphs, and of the streams in one, is for their owner to keep.
      if (&earlier.channel() == channel_.get() || earlier.event() == nullptr) continue;
      // A graph cannot wait for what lies outside it.
      is_capturing() ? earlier.wait() : driver().cuStreamWaitEvent(handle(), earlier.event(), 0);
    }
  }

  SignalPtr signal(StagedRead read = {}) {
    std::shared_ptr<CUevent_st> event;
    if (!is_capturing()) {
      event = channel_->events.take([&] {
        constexpr unsigned no_timing = 2;
        CUevent_st* made = nullptr;
        driver().cuEventCreate(&made, no_timing);
        return owned(channel_->context, made, driver().cuEventDestroy);
      });
      driver().cuEventRecord(event.get(), handle());
    }
    return std::make_shared<CudaSignal>(channel_, std::move(event), std::move(read));
  }

  std::shared_ptr<Channel> channel_;
};

}  // namespace

std::unique_ptr<Stream> stream_of(CUctx_st* context, CUstream_st* stream) {
  return std::make_unique<CudaStream>(context, std::shared_ptr<CUstream_st>(std::shared_ptr<void>(), stream));
}

std::unique_ptr<Stream> open_stream(CUctx_st* context) {
  constexpr unsigned non_blocking = 1;
  const BesideCapture beside(context);
  CUstream_st* stream = nullptr;
  driver().cuStreamCreate(&stream, non_blocking);
  return std::make_unique<CudaStream>(context, owned(context, stream, driver().cuStreamDestroy));
}

std::optional<CUstream_st*> native(const Stream& stream) noexcept {
  const auto* ours = dynamic_cast<const CudaStream*>(&stream);
  return ours != nullptr ? std::optional(ours->handle()) : std::nullopt;
}

}  // namespace cltally::detail::cuda
