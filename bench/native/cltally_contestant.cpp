// cltally, through its public interface alone.
#include <vector>

#include "cltally_trial.hpp"

namespace bench {
namespace {

class Cltally final : public Contestant {
 public:
  explicit Cltally(const cltally::QueueOptions& options) : queue_(options) {}

  [[nodiscard]] std::string describe() const override {
    const cltally::Device& device = queue_.device();
    cl_ulong largest_array = 0;
    check(clGetDeviceInfo(device.id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest_array, &largest_array,
                          nullptr),
          "clGetDeviceInfo");
    return "device=" + device.name + "\nvendor=" + device.vendor + "\nplatform=" + device.platform +
           "\ndriver=" + device.driver +
           "\nkind=" + (device.kind == cltally::DeviceKind::cpu ? "cpu" : "gpu") +
           "\ncompute_units=" + std::to_string(device.compute_units) +
           "\nmemory_bytes=" + std::to_string(device.memory_bytes) +
           "\nlargest_array_bytes=" + std::to_string(largest_array) +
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
    for (const auto prepare_kind :
         {prepare_segments, prepare_rearranging, prepare_append, prepare_user_code}) {
      if (auto prepared = prepare_kind(queue_, task)) return prepared;
    }
    const auto precision = task.exact ? cltally::Precision::exact : cltally::Precision::fast;
    if (task.is("count")) {
      const AnyArray index = upload_index(queue_, task);
      const AnyArray out(queue_, cltally::Scalar::i64, task.bins);
      return trial(queue_, {out}, [=, this] { return cltally::bincount_into(queue_, index, out); });
    }
    const AnyArray values = upload_values(queue_, task);
    if (task.is("sum")) {
      return trial(queue_, {}, [=, this] { return cltally::sum(queue_, values, {.precision = precision}); });
    }
    if (task.is("argmax")) return trial(queue_, {}, [=, this] { return cltally::argmax(queue_, values); });
    if (task.is("scan")) {
      const AnyArray out(queue_, values.type(), task.size);
      return trial(queue_, {out},
                   [=, this] { return cltally::scan_into(queue_, values, out, {.precision = precision}); });
    }
    if (task.is("histogram")) {
      const std::vector<cltally::HistogramAxis> axes{
          {values, cltally::Edges::even(task.bins, -histogram_reach, histogram_reach)}};
      const AnyArray out(queue_, cltally::Scalar::i64, task.bins);
      return trial(queue_, {out}, [=, this] { return cltally::histogram_into(queue_, axes, out); });
    }
    if (task.is("col2im")) {
      const std::vector<cltally::WindowAxis> axes(2, {.image = image_side, .window = 3, .padding = 1});
      const AnyArray out(queue_, values.type(), task.size / 9);
      return trial(queue_, {out}, [=, this] {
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
      return trial(queue_, {out}, [=, this] {
        return cltally::bincount_into(queue_, index, values, out, {.columns = columns});
      });
    }
    if (task.is("plan")) {
      const cltally::Plan plan(queue_, index, {.bins = task.bins});
      // The first call completes the plan, and its scratch memory is not that of the others.
      plan.apply_into(values, out, {.columns = columns}).wait();
      queue_.trim();
      return trial(queue_, {out}, [=] { return plan.apply_into(values, out, {.columns = columns}); });
    }
    if (task.is("scatter_max")) {
      return trial(queue_, {out}, [=, this] {
        return cltally::scatter_into(queue_, index, values, cltally::ScatterOp::max, out);
      });
    }
    throw task.unsupported();
  }

  Queue queue_;
};

}  // namespace

std::unique_ptr<Contestant> open_contestant(const std::string& device, const std::string& path) {
  return std::make_unique<Cltally>(
      cltally::QueueOptions{.device = device, .path = cltally::path_named(path)});
}

}  // namespace bench
