#include "cltally/queue.hpp"

#include "core/support.hpp"
#include "launch/interrupt.hpp"
#include "launch/queue_state.hpp"

namespace cltally {
namespace detail {
namespace {

std::shared_ptr<QueueState> open_queue(const QueueOptions& options) {
  const Device device = choose_device(options.device);
  auto context = Context::shared(nullptr, device.id);
  cl_int status = CL_SUCCESS;
  QueueHandle queue(clCreateCommandQueue(context->native(), device.id, 0, &status));
  check(status, "clCreateCommandQueue");
  return std::make_shared<QueueState>(std::move(queue), std::move(context), options.path, true);
}

std::shared_ptr<QueueState> borrow_queue(cl_command_queue queue, Path path) {
  if (queue == nullptr) throw UsageError("queue: it is null");
  auto context = Context::shared(info<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT),
                                 info<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE));
  return std::make_shared<QueueState>(QueueHandle::retain(queue), std::move(context), path, false);
}

}  // namespace

cl_kernel Kernels::named(const char* name) {
  for (const auto& [known, kernel] : kernels_) {
    if (known == name) return kernel.get();
  }
  cl_int status = CL_SUCCESS;
  KernelHandle kernel(clCreateKernel(program_.get(), name, &status));
  check(status, "clCreateKernel");
  return kernels_.emplace_back(name, std::move(kernel)).second.get();
}

QueueState::QueueState(QueueHandle queue, std::shared_ptr<Context> shared, Path wanted, bool is_owned)
    : context(std::move(shared)),
      handle(std::move(queue)),
      path(choose_path(context->facts().device, wanted)),
      owned(is_owned),
      in_order((info<cl_command_queue_properties>(clGetCommandQueueInfo, handle.get(), CL_QUEUE_PROPERTIES) &
                CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0),
      pool(std::make_shared<Pool>(context, in_order)),
      tuning_overrides(environment("CLTALLY_TUNING")) {}

QueueState::~QueueState() {
  // Nobody else can wait for our own queue, and a driver still at work may crash when the process ends.
  if (owned) {
    clFinish(handle.get());
  } else {
    clFlush(handle.get());
  }
}

void QueueState::check_work(cl_int status, const char* function) {
  if (status == CL_SUCCESS) return;
  may_be_cancelled = true;
  pool->trim();
  check(status, function);
}

}  // namespace detail

Queue::Queue(const QueueOptions& options) : state_(detail::open_queue(options)) {}
Queue::Queue(cl_command_queue queue, Path path) : state_(detail::borrow_queue(queue, path)) {}

cl_command_queue Queue::native() const noexcept { return state_->handle.get(); }
cl_context Queue::context() const noexcept { return state_->context->native(); }
const Device& Queue::device() const noexcept { return state_->context->facts().device; }
Path Queue::path() const noexcept { return state_->path; }

QueueUsage Queue::usage() const {
  return {.peak_scratch_bytes = state_->peak_scratch_bytes,
          .pooled_bytes = state_->pool->idle_bytes(),
          .buffers_allocated = state_->pool->buffers_allocated(),
          .programs_compiled = state_->context->programs_compiled()};
}

void Queue::finish() const {
  detail::watch(native());
  state_->check_work(clFinish(native()), "clFinish");
}

void Queue::trim() const {
  const std::scoped_lock lock(state_->mutex);
  state_->staging.reset();
  state_->pool->trim();
  state_->peak_scratch_bytes = 0;
}

}  // namespace cltally
