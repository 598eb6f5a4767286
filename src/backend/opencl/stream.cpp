// Command queues and events.
#include <cstring>
#include <future>
#include <tuple>

#include "backend/opencl/opencl.hpp"
#include "backend/opencl/staged_read.hpp"

namespace cltally::detail::opencl {
namespace {

/// It owns the promise, since the sleeper may have left.
void CL_CALLBACK wake(cl_event /*event*/, cl_int /*status*/, void* promise) {
  std::unique_ptr<std::promise<void>>(static_cast<std::promise<void>*>(promise))->set_value();
}

class OpenclSignal final : public Signal {
 public:
  explicit OpenclSignal(EventHandle handle, std::unique_ptr<StagedRead> read = nullptr)
      : handle_(std::move(handle)), read_(std::move(read)) {}

  [[nodiscard]] cl_event handle() const noexcept { return handle_.get(); }

  [[nodiscard]] State state() const override {
    const auto status = info<cl_int>(clGetEventInfo, handle(), CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status == CL_COMPLETE && read_) read_->arrive();
    if (status == CL_COMPLETE) return State::done;
    return status > CL_COMPLETE ? State::running : State::failed;
  }

  [[nodiscard]] const void* context() const override {
    return info<cl_context>(clGetEventInfo, handle(), CL_EVENT_CONTEXT);
  }

  void wait() const override {
    cl_event event = handle();
    check(clWaitForEvents(1, &event), "clWaitForEvents");
    if (read_) read_->arrive();
  }

  void sleep_until_end(std::chrono::nanoseconds limit) const override {
    auto end = std::make_unique<std::promise<void>>();
    const std::future<void> ended = end->get_future();
    if (clSetEventCallback(handle(), CL_COMPLETE, wake, end.get()) != CL_SUCCESS) return;
    std::ignore = end.release();
    ended.wait_for(limit);
  }

  void flush() const override {
    // Once the command is over, its queue may be gone.
    if (state() != State::running) return;
    auto* queue = info<cl_command_queue>(clGetEventInfo, handle(), CL_EVENT_COMMAND_QUEUE);
    if (queue != nullptr) check(clFlush(queue), "clFlush");
  }

 private:
  EventHandle handle_;
  std::unique_ptr<StagedRead> read_;
};

/// `run` takes the last three arguments of a clEnqueue function.
template <class Run>
SignalPtr enqueue(const char* function, Order order, const Run& run,
                  std::unique_ptr<StagedRead> read = nullptr) {
  std::vector<cl_event> waits;
  waits.reserve(order.after.size());
  for (const SignalPtr& signal : order.after)
    waits.push_back(static_cast<const OpenclSignal&>(*signal).handle());
  cl_event event = nullptr;
  check(run(static_cast<cl_uint>(waits.size()), waits.empty() ? nullptr : waits.data(),
            order.wants_signal ? &event : nullptr),
        function);
  return order.wants_signal ? std::make_shared<OpenclSignal>(EventHandle(event), std::move(read)) : nullptr;
}

class OpenclStream final : public Stream {
 public:
  OpenclStream(QueueHandle handle, bool in_order) : handle_(std::move(handle)), in_order_(in_order) {}

  [[nodiscard]] cl_command_queue handle() const noexcept { return handle_.get(); }
  [[nodiscard]] bool is_in_order() const noexcept override { return in_order_; }

  SignalPtr launch(Kernel& kernel, const KernelArguments& arguments, std::uint64_t groups,
                   std::size_t group_size, Order order) override {
    const std::byte* next = arguments.bytes.data();
    for (cl_uint k = 0; k < arguments.sizes.size(); next += arguments.sizes[k++])
      set_argument(native(kernel), k, next, arguments.sizes[k]);
    const std::size_t work_items = groups * group_size;
    return enqueue("clEnqueueNDRangeKernel", order, [&](auto... events) {
      return clEnqueueNDRangeKernel(handle(), native(kernel), 1, nullptr, &work_items, &group_size,
                                    events...);
    });
  }

  SignalPtr fill(const Allocation& buffer, std::uint32_t word, std::uint64_t bytes, Order order) override {
    return enqueue("clEnqueueFillBuffer", order, [&](auto... events) {
      return clEnqueueFillBuffer(handle(), native(buffer), &word, sizeof word, 0, bytes, events...);
    });
  }

  SignalPtr read(const Allocation& buffer, std::uint64_t first, std::uint64_t bytes, void* to,
                 Order order) override {
    const cl_bool blocks = order.wants_signal ? CL_FALSE : CL_TRUE;
    auto staged = order.wants_signal && bytes <= Stages::bytes ? stage(to, bytes) : nullptr;
    if (staged) to = staged->stage();
    const auto run = [&](auto... events) {
      return clEnqueueReadBuffer(handle(), native(buffer), blocks, first, bytes, to, events...);
    };
    return enqueue("clEnqueueReadBuffer", order, run, std::move(staged));
  }

  SignalPtr write(const Allocation& buffer, std::uint64_t bytes, const void* from) override {
    return enqueue("clEnqueueWriteBuffer", {.wants_signal = true}, [&](auto... events) {
      return clEnqueueWriteBuffer(handle(), native(buffer), CL_FALSE, 0, bytes, from, events...);
    });
  }

  SignalPtr mark(std::span<const SignalPtr> after) override {
    return enqueue("clEnqueueMarkerWithWaitList", {after, true},
                   [&](auto... events) { return clEnqueueMarkerWithWaitList(handle(), events...); });
  }

  void barrier() override {
    if (in_order_) return;
    check(clEnqueueBarrierWithWaitList(handle(), 0, nullptr, nullptr), "clEnqueueBarrierWithWaitList");
  }

  void flush() override { check(clFlush(handle()), "clFlush"); }
  void finish() override { check(clFinish(handle()), "clFinish"); }

  std::shared_ptr<std::byte> pin(std::uint64_t bytes) override {
    auto* context = info<cl_context>(clGetCommandQueueInfo, handle(), CL_QUEUE_CONTEXT);
    cl_int status = CL_SUCCESS;
    BufferHandle made(
        clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status));
    check(status, "clCreateBuffer");
    // Shared, so that copying the deleter cannot fail.
    const auto held = std::make_shared<std::pair<QueueHandle, BufferHandle>>(handle_, std::move(made));
    void* mapped = clEnqueueMapBuffer(handle(), held->second.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                      bytes, 0, nullptr, nullptr, &status);
    check(status, "clEnqueueMapBuffer");
    return {static_cast<std::byte*>(mapped), [held](std::byte* host) {
              clEnqueueUnmapMemObject(held->first.get(), held->second.get(), host, 0, nullptr, nullptr);
              clFinish(held->first.get());
            }};
  }

 private:
  /// Null where that gains nothing.
  std::unique_ptr<StagedRead> stage(void* to, std::uint64_t bytes) {
    constexpr cl_uint nvidia = 0x10de;
    const std::scoped_lock lock(stages_mutex_);
    if (!stages_) {
      auto made = std::make_shared<Stages>();
      auto* device = info<cl_device_id>(clGetCommandQueueInfo, handle(), CL_QUEUE_DEVICE);
      if (in_order_ && info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID) == nvidia) {
        // Pinning waits for its queue, so it gets one of its own.
        auto* context = info<cl_context>(clGetCommandQueueInfo, handle(), CL_QUEUE_CONTEXT);
        made->memory = open_stream(context, device)->pin(Stages::count * Stages::bytes);
      }
      stages_ = std::move(made);
    }
    return stages_->memory ? StagedRead::start(stages_, to, bytes) : nullptr;
  }

  /// Drivers load a value, and a buffer's handle above all, as if it were aligned.
  static void set_argument(cl_kernel kernel, cl_uint position, const std::byte* value, std::size_t size) {
    cl_double16 one;
    // Only a struct, such as the axes of a fold, is larger.
    std::vector<cl_ulong> words(size > sizeof one ? size / sizeof(cl_ulong) + 1 : 0);
    void* aligned = words.empty() ? static_cast<void*>(&one) : words.data();
    std::memcpy(aligned, value, size);
    check(clSetKernelArg(kernel, position, size, aligned), "clSetKernelArg");
  }

  QueueHandle handle_;
  bool in_order_;
  std::mutex stages_mutex_;
  std::shared_ptr<Stages> stages_;
};

}  // namespace

SignalPtr signal_of(cl_event event) { return std::make_shared<OpenclSignal>(EventHandle::retain(event)); }

std::unique_ptr<Stream> stream_of(cl_command_queue queue) {
  const auto properties =
      info<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  return std::make_unique<OpenclStream>(QueueHandle::retain(queue),
                                        (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0);
}

std::unique_ptr<Stream> open_stream(cl_context context, cl_device_id device) {
  cl_int status = CL_SUCCESS;
  QueueHandle queue(clCreateCommandQueue(context, device, 0, &status));
  check(status, "clCreateCommandQueue");
  return std::make_unique<OpenclStream>(std::move(queue), true);
}

cl_event native(const Signal& signal) noexcept {
  const auto* ours = dynamic_cast<const OpenclSignal*>(&signal);
  return ours != nullptr ? ours->handle() : nullptr;
}

cl_command_queue native(const Stream& stream) noexcept {
  const auto* ours = dynamic_cast<const OpenclStream*>(&stream);
  return ours != nullptr ? ours->handle() : nullptr;
}

}  // namespace cltally::detail::opencl
