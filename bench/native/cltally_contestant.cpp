// cltally, through its public interface alone.
#include <cltally/cltally.hpp>
#include <cstring>
#include <optional>
#include <vector>

#include "contestant.hpp"

namespace bench {
namespace {

using cltally::AnyArray;
using cltally::Queue;

cltally::Type element_type(const Task& task) {
  return with_type(task.type, [](auto zero) { return cltally::type_of<decltype(zero)>(); });
}

AnyArray upload_values(const Queue& queue, const Task& task) {
  return AnyArray::copy(queue, element_type(task), task.values, task.size);
}

AnyArray upload_index(const Queue& queue, const Task& task) {
  return AnyArray::copy(queue, cltally::Scalar::i32, task.index, task.size / task.columns);
}

std::uint64_t read_result(const AnyArray& array, void* out) {
  array.read(out);
  return array.size();
}

std::uint64_t read_result(const cltally::Selection& selection, void* out) {
  if (selection.needed() != selection.count()) throw std::runtime_error("more matches than elements");
  return read_result(selection.kept(), out);
}

std::uint64_t read_result(const cltally::Future<cltally::Value>& total, void* out) {
  const cltally::Value value = total.get();
  std::memcpy(out, value.data(), value.type().size());
  return 1;
}

std::uint64_t read_result(const cltally::FutureExtremum<cltally::Value>& extremum, void* out) {
  const auto found = extremum.get();
  if (!found) return 0;
  std::memcpy(out, &found->position, sizeof found->position);
  return 1;
}

template <class Call>
class CltallyTrial final : public Trial {
 public:
  CltallyTrial(Queue queue, std::optional<AnyArray> out, Call call)
      : queue_(std::move(queue)), out_(std::move(out)), call_(std::move(call)) {}

  void call() override { result_.emplace(call_()); }
  void wait() override { queue_.finish(); }

  void poison() override {
    if (!out_) return;
    const std::size_t element = out_->type().size();
    const std::vector<unsigned char> pattern(element, poison_byte);
    const cl_int status =
        clEnqueueFillBuffer(queue_.native(), out_->native(), pattern.data(), element,
                            out_->offset() * element, out_->size() * element, 0, nullptr, nullptr);
    if (status != CL_SUCCESS) throw std::runtime_error("clEnqueueFillBuffer: " + std::to_string(status));
  }

  std::uint64_t fetch(void* out) override { return result_ ? read_result(*result_, out) : 0; }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return static_cast<std::int64_t>(queue_.usage().peak_scratch_bytes);
  }

 private:
  Queue queue_;
  std::optional<AnyArray> out_;
  Call call_;
  std::optional<std::invoke_result_t<Call>> result_;
};

class Cltally final : public Contestant {
 public:
  explicit Cltally(const cltally::QueueOptions& options) : queue_(options) {}

  [[nodiscard]] std::string describe() const override {
    const cltally::Device& device = queue_.device();
    return "device=" + device.name + "\nvendor=" + device.vendor + "\nplatform=" + device.platform +
           "\ndriver=" + device.driver +
           "\nkind=" + (device.kind == cltally::DeviceKind::cpu ? "cpu" : "gpu") +
           "\ncompute_units=" + std::to_string(device.compute_units) +
           "\npath=" + std::string(cltally::name_of(queue_.path())) +
           "\nhandle=" + std::to_string(reinterpret_cast<std::uintptr_t>(device.id));
  }

  void probe() override {
    queue_.finish();
    const std::vector<int> sent{1, 2, 3};
    if (cltally::to_device(queue_, sent).to_vector() != sent) throw std::runtime_error("copies fail");
  }

  std::unique_ptr<Trial> prepare(const Task& task) override {
    queue_.trim();  // Restarts the peak of scratch memory.
    const auto precision = task.exact ? cltally::Precision::exact : cltally::Precision::fast;
    if (task.is("count")) {
      const AnyArray index = upload_index(queue_, task);
      const AnyArray out(queue_, cltally::Scalar::i64, task.bins);
      return trial(out, [=, this] { return cltally::bincount_into(queue_, index, out); });
    }
    const AnyArray values = upload_values(queue_, task);
    if (task.is("sum")) {
      return trial({}, [=, this] { return cltally::sum(queue_, values, {.precision = precision}); });
    }
    if (task.is("argmax")) return trial({}, [=, this] { return cltally::argmax(queue_, values); });
    if (task.is("scan")) {
      const AnyArray out(queue_, values.type(), task.size);
      return trial(out,
                   [=, this] { return cltally::scan_into(queue_, values, out, {.precision = precision}); });
    }
    if (task.is("select")) {
      const AnyArray out(queue_, values.type(), task.size);
      return trial(out, [=, this] {
        return cltally::select(queue_, values, "x < 0", {.columns = {cltally::Column{.into = out}}});
      });
    }
    if (task.is("histogram")) {
      const std::vector<cltally::HistogramAxis> axes{
          {values, cltally::Edges::even(task.bins, -histogram_reach, histogram_reach)}};
      const AnyArray out(queue_, cltally::Scalar::i64, task.bins);
      return trial(out, [=, this] { return cltally::histogram_into(queue_, axes, out); });
    }
    if (task.is("col2im")) {
      const std::vector<cltally::WindowAxis> axes(2, {.image = image_side, .window = 3, .padding = 1});
      const AnyArray out(queue_, values.type(), task.size / 9);
      return trial(out, [=, this] {
        return cltally::col2im_into(queue_, values, axes, out, {.layout = cltally::WindowLayout::by_offset});
      });
    }
    return prepare_indexed(task, values);
  }

 private:
  std::unique_ptr<Trial> prepare_indexed(const Task& task, const AnyArray& values) {
    if (task.bins == 0) throw task.unsupported();
    const std::uint64_t columns = task.columns;
    const AnyArray index = upload_index(queue_, task);
    const AnyArray out(queue_, values.type(), task.bins * columns);
    if (task.is("bincount")) {
      return trial(out, [=, this] {
        return cltally::bincount_into(queue_, index, values, out, {.columns = columns});
      });
    }
    if (task.is("plan")) {
      const cltally::Plan plan(queue_, index, {.bins = task.bins});
      // The first call completes the plan, and its scratch memory is not that of the others.
      plan.apply_into(values, out, {.columns = columns}).wait();
      queue_.trim();
      return trial(out, [=] { return plan.apply_into(values, out, {.columns = columns}); });
    }
    if (task.is("scatter_max")) {
      return trial(out, [=, this] {
        return cltally::scatter_into(queue_, index, values, cltally::ScatterOp::max, out);
      });
    }
    throw task.unsupported();
  }

  template <class Call>
  std::unique_ptr<Trial> trial(std::optional<AnyArray> out, Call call) {
    return std::make_unique<CltallyTrial<Call>>(queue_, std::move(out), std::move(call));
  }

  Queue queue_;
};

}  // namespace

std::unique_ptr<Contestant> open_contestant(const std::string& device, const std::string& path) {
  return std::make_unique<Cltally>(
      cltally::QueueOptions{.device = device, .path = cltally::path_named(path)});
}

}  // namespace bench
