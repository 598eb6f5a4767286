// Boost.Compute, in a context of its own on cltally's device.
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/max_element.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/reduce_by_key.hpp>
#include <boost/version.hpp>
#include <type_traits>

#include "boost_rearranging.hpp"
#include "matrix.hpp"

namespace bench {
namespace {

template <class T>
class Sum final : public BoostTrial<T> {
 public:
  Sum(const compute::command_queue& queue, const Task& task)
      : BoostTrial<T>(queue, task.values, task.size, 1) {}

  void call() override {
    compute::reduce(this->in_.begin(), this->in_.end(), this->out_.begin(), this->queue_);
  }

  std::uint64_t fetch(void* out) override {
    T total{};
    this->out_.read(&total, 1);
    *static_cast<std::conditional_t<std::is_integral_v<T>, std::int64_t, T>*>(out) = total;
    return 1;
  }
};

template <class T>
class Argmax final : public BoostTrial<T> {
 public:
  Argmax(const compute::command_queue& queue, const Task& task)
      : BoostTrial<T>(queue, task.values, task.size, 1) {}

  void call() override {
    position_ = compute::max_element(this->in_.begin(), this->in_.end(), this->queue_) - this->in_.begin();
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
  Scan(const compute::command_queue& queue, const Task& task)
      : BoostTrial<T>(queue, task.values, task.size, task.size) {}

  void call() override {
    compute::inclusive_scan(this->in_.begin(), this->in_.end(), this->out_.begin(), this->queue_);
  }
};

template <class T>
class ReduceByKey final : public BoostTrial<T> {
 public:
  ReduceByKey(const compute::command_queue& queue, const Task& task)
      : BoostTrial<T>(queue, task.values, task.size, task.size),
        keys_(queue, task.size, task.index),
        kept_(queue, task.size) {}

  void call() override {
    const auto ends = compute::reduce_by_key(keys_.begin(), keys_.end(), this->in_.begin(), kept_.begin(),
                                             this->out_.begin(), this->queue_);
    this->length_ = ends.first.get_index();
  }

  void poison() override {
    kept_.poison();
    this->out_.poison();
  }

  std::uint64_t fetch(void* out) override {
    return kept_.read(out, this->length_) + this->out_.read(out, this->length_, this->length_);
  }

 private:
  BoostArray<std::int32_t> keys_;
  BoostArray<std::int32_t> kept_;
};

/// A matrix is a `uint4` here. Boost.Compute's reduce keeps the operands' order only on a CPU.
class Matrices final : public BoostTrial<compute::uint4_> {
 public:
  Matrices(const compute::command_queue& queue, const Task& task)
      : BoostTrial(queue, task.values, task.size / matrix_words,
                   task.is("scan_matrices") ? task.size / matrix_words : 1) {
    product_.set_source(std::string("uint4 product(uint4 a, uint4 b) { return (uint4)(") + product_members +
                        "); }");
  }

  void call() override {
    if (out_.size() == 1) {
      compute::reduce(in_.begin(), in_.end(), out_.begin(), product_, queue_);
    } else {
      compute::inclusive_scan(in_.begin(), in_.end(), out_.begin(), product_, queue_);
    }
  }

  std::uint64_t fetch(void* out) override { return matrix_words * BoostTrial::fetch(out); }

 private:
  compute::function<compute::uint4_(compute::uint4_, compute::uint4_)> product_{"product"};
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
        if (auto prepared = prepare_rearranging(queue_, task)) return prepared;
        if (task.is("reduce_matrices") || task.is("scan_matrices")) {
          return std::make_unique<Matrices>(queue_, task);
        }
      }
      if constexpr (sizeof(T) == 4) {
        if (task.is("reduce_by_key")) return std::make_unique<ReduceByKey<T>>(queue_, task);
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
