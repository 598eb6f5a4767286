// Boost.Compute, in a context of its own on cltally's device.
#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/max_element.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/core.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>
#include <boost/compute/lambda.hpp>
#include <boost/version.hpp>
#include <type_traits>

#include "contestant.hpp"

namespace bench {
namespace {

namespace compute = boost::compute;

/// One input buffer and one output buffer.
template <class T>
class BoostTrial : public Trial {
 public:
  BoostTrial(const compute::command_queue& queue, const Task& task, std::uint64_t out_size)
      : queue_(queue),
        size_(task.size),
        in_(queue.get_context(), size_ * sizeof(T)),
        out_(queue.get_context(), out_size * sizeof(T)) {
    queue_.enqueue_write_buffer(in_, 0, in_.size(), task.values);
  }

  void wait() override { queue_.finish(); }

  void poison() override {
    const std::string pattern(sizeof(T), static_cast<char>(poison_byte));
    queue_.enqueue_fill_buffer(out_, pattern.data(), pattern.size(), 0, out_.size());
  }

 protected:
  [[nodiscard]] auto first() const { return compute::make_buffer_iterator<T>(in_, 0); }
  [[nodiscard]] auto last() const { return compute::make_buffer_iterator<T>(in_, size_); }
  [[nodiscard]] auto result() const { return compute::make_buffer_iterator<T>(out_, 0); }

  std::uint64_t read(void* out, std::uint64_t length) {
    if (length > 0) queue_.enqueue_read_buffer(out_, 0, length * sizeof(T), out);
    return length;
  }

  compute::command_queue queue_;
  std::uint64_t size_;

 private:
  compute::buffer in_;
  compute::buffer out_;
};

template <class T>
class Sum final : public BoostTrial<T> {
 public:
  Sum(const compute::command_queue& queue, const Task& task) : BoostTrial<T>(queue, task, 1) {}

  void call() override { compute::reduce(this->first(), this->last(), this->result(), this->queue_); }

  std::uint64_t fetch(void* out) override {
    T total{};
    this->read(&total, 1);
    *static_cast<std::conditional_t<std::is_integral_v<T>, std::int64_t, T>*>(out) = total;
    return 1;
  }
};

template <class T>
class Argmax final : public BoostTrial<T> {
 public:
  Argmax(const compute::command_queue& queue, const Task& task) : BoostTrial<T>(queue, task, 1) {}

  void call() override {
    position_ = compute::max_element(this->first(), this->last(), this->queue_) - this->first();
  }

  std::uint64_t fetch(void* out) override {
    *static_cast<std::int64_t*>(out) = position_;
    return 1;
  }

 private:
  std::int64_t position_ = -1;
};

template <class T>
class Scan final : public BoostTrial<T> {
 public:
  Scan(const compute::command_queue& queue, const Task& task) : BoostTrial<T>(queue, task, task.size) {}

  void call() override { compute::inclusive_scan(this->first(), this->last(), this->result(), this->queue_); }
  std::uint64_t fetch(void* out) override { return this->read(out, this->size_); }
};

template <class T>
class Select final : public BoostTrial<T> {
 public:
  Select(const compute::command_queue& queue, const Task& task) : BoostTrial<T>(queue, task, task.size) {}

  void call() override {
    kept_ =
        compute::copy_if(this->first(), this->last(), this->result(), compute::lambda::_1 < 0, this->queue_)
            .get_index();
  }

  std::uint64_t fetch(void* out) override { return this->read(out, kept_); }

 private:
  std::uint64_t kept_ = 0;
};

class BoostCompute final : public Contestant {
 public:
  explicit BoostCompute(const compute::device& device) : queue_(compute::context(device), device) {}

  [[nodiscard]] std::string describe() const override {
    return "version=" BOOST_LIB_VERSION "\ndevice=" + queue_.get_device().name();
  }

  void probe() override {
    const int sent = 1;
    queue_.enqueue_write_buffer(compute::buffer(queue_.get_context(), sizeof sent), 0, sizeof sent, &sent);
  }

  std::unique_ptr<Trial> prepare(const Task& task) override {
    return with_type(task.type, [&](auto zero) -> std::unique_ptr<Trial> {
      using T = decltype(zero);
      if constexpr (!std::is_same_v<T, std::int64_t>) {
        if (task.is("sum")) return std::make_unique<Sum<T>>(queue_, task);
        if (task.is("scan")) return std::make_unique<Scan<T>>(queue_, task);
      }
      if constexpr (std::is_same_v<T, float>) {
        if (task.is("argmax")) return std::make_unique<Argmax<T>>(queue_, task);
      }
      if constexpr (std::is_same_v<T, std::int32_t>) {
        if (task.is("select")) return std::make_unique<Select<T>>(queue_, task);
      }
      throw task.unsupported();
    });
  }

 private:
  compute::command_queue queue_;
};

}  // namespace

std::unique_ptr<Contestant> open_contestant(const std::string& device, const std::string& /*path*/) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the handle came through Python as text.
  return std::make_unique<BoostCompute>(compute::device(reinterpret_cast<cl_device_id>(std::stoull(device))));
}

}  // namespace bench
