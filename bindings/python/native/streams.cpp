// Host data of any size, accumulators, and operations across processes.
#include "bindings.hpp"
#include "cltally/ranks.hpp"

namespace cltally::python {
namespace {

using MaybeChunk = std::optional<Chunk>;
using MaybeHostInput = std::optional<HostInput>;

HostOutput host_output(nb::handle array, Type type) {
  const HostMemory memory(array, type, Access::write);
  return {type, memory.data, memory.size};
}

/// Forwards the collectives to a Python object's methods of the same names, which take a memoryview.
class PythonRanks : public Ranks {
 public:
  PythonRanks(int rank, nb::handle collectives)
      : rank_(rank),
        sum_(collectives.attr("sum")),
        least_(collectives.attr("least")),
        sum_before_(collectives.attr("sum_before")) {}

  [[nodiscard]] int rank() const override { return rank_; }
  void sum(std::span<std::uint64_t> words) override { forward(sum_, words.data(), words.size_bytes()); }
  void least(std::span<std::int64_t> words) override { forward(least_, words.data(), words.size_bytes()); }
  void sum_before(std::span<std::uint64_t> words) override {
    forward(sum_before_, words.data(), words.size_bytes());
  }

 private:
  static void forward(nb::handle method, void* words, std::size_t bytes) {
    call_back(method, {}, std::span(static_cast<std::byte*>(words), bytes));
  }

  int rank_;
  nb::object sum_;
  nb::object least_;
  nb::object sum_before_;
};

void bind_host_input(nb::module_& module) {
  nb::class_<HostInput>(module, "HostInput")
      .def_static(
          "over",
          [](Type type, nb::handle array) {
            const HostMemory memory(array, type, Access::read);
            return HostInput(type, memory.data, memory.size);
          },
          nb::keep_alive<0, 2>())
      .def_static(
          "fetched",
          [](Type type, nb::handle fetch, std::uint64_t size) {
            const auto read = [fetch, type](std::uint64_t first, std::uint64_t count, void* destination) {
              call_back(fetch, first, std::span(static_cast<std::byte*>(destination), count * type.size()));
            };
            return HostInput(type, read, size);
          },
          nb::keep_alive<0, 2>());
}

template <class Result, std::optional<Result> (*find)(const Queue&, const HostInput&),
          std::optional<Result> (*find_across)(Ranks&, const Queue&, const Chunk&)>
void bind_extreme(nb::module_& module, const std::string& name) {
  module.def(("host_" + name).c_str(), find, WithoutGil());
  module.def(("across_" + name).c_str(), find_across, WithoutGil());
}

void bind_from_host(nb::module_& module) {
  module.def(
      "host_sum",
      [](const Queue& queue, const HostInput& values, const MaybeType& type, Precision precision) {
        return sum(queue, values, {.type = type, .precision = precision});
      },
      WithoutGil());
  module.def("host_scan",
             [](const Queue& queue, const HostInput& values, nb::handle out, Flag exclusive,
                const MaybeValue& initial, Type total, const MaybeType& type, Precision precision) {
               const HostOutput output = host_output(out, total);
               const GilRelease release;
               scan_into(queue, values, output, {exclusive, initial, type, precision});
             });
  module.def(
      "host_bincount",
      [](const Queue& queue, const HostInput& index, const MaybeHostInput& weights, MaybeSize bins,
         std::uint64_t columns, int base, OutOfRange out_of_range, const MaybeType& type) {
        const BincountOptions options = {bins, columns, {}, base, out_of_range, false, type};
        return weights ? bincount(queue, index, *weights, options) : bincount(queue, index, options);
      },
      WithoutGil());
  module.def(
      "host_histogram",
      [](const Queue& queue, const std::vector<HostInput>& values, const std::vector<Edges>& edges,
         const MaybeHostInput& weights, std::uint64_t columns, const MaybeType& type) {
        return histogram(queue, values, edges, {weights, columns, type});
      },
      WithoutGil());
  module.def(
      "host_sample_range",
      [](const Queue& queue, const HostInput& values) {
        const SampleRange range = sample_range(queue, values);
        return std::tuple(range.low, range.high);
      },
      WithoutGil());
}

void bind_across(nb::module_& module) {
  module.def("together", [](Ranks& ranks, nb::handle work) {
    const GilRelease release;
    together(ranks, [work] { call_back(work); });
  });
  module.def(
      "across_sum",
      [](Ranks& ranks, const Queue& queue, const Chunk& values, const MaybeType& type) {
        return sum(ranks, queue, values, {.type = type});
      },
      WithoutGil());
  module.def(
      "across_bincount",
      [](Ranks& ranks, const Queue& queue, const Chunk& index, const MaybeChunk& weights, MaybeSize bins,
         std::uint64_t columns, int base, OutOfRange out_of_range, const MaybeType& type) {
        const BincountOptions options = {bins, columns, {}, base, out_of_range, false, type};
        return weights ? bincount(ranks, queue, index, *weights, options)
                       : bincount(ranks, queue, index, options);
      },
      WithoutGil());
  module.def(
      "across_scan",
      [](Ranks& ranks, const Queue& queue, const AnyInput& values, Flag exclusive, const MaybeValue& initial,
         const MaybeType& type) {
        return scan(ranks, queue, values, {exclusive, initial, type});
      },
      WithoutGil());
  module.def("across_scan_host",
             [](Ranks& ranks, const Queue& queue, const HostInput& values, nb::handle out, Flag exclusive,
                const MaybeValue& initial, Type total, const MaybeType& type) {
               const HostOutput output = host_output(out, total);
               const GilRelease release;
               scan_into(ranks, queue, values, output, {exclusive, initial, type});
             });
}

std::span<const std::byte> bytes_in(const nb::bytes& bytes) {
  return {static_cast<const std::byte*>(bytes.data()), bytes.size()};
}

/// What every accumulator has.
template <class Accumulator>
nb::class_<Accumulator> bind_kept(nb::module_& module, const char* name) {
  return nb::class_<Accumulator>(module, name)
      .def("merge", &Accumulator::merge, WithoutGil())
      .def_prop_ro("size", &Accumulator::size)
      .def("copy", [](const Accumulator& self) { return self; })
      .def("save",
           [](const Accumulator& self) {
             const std::vector<std::byte> saved = [&] {
               const GilRelease release;
               return self.save();
             }();
             return nb::bytes(saved.data(), saved.size());
           })
      .def_static("load", [](const Queue& queue, const nb::bytes& saved) {
        const auto bytes = bytes_in(saved);
        const GilRelease release;
        return Accumulator::load(queue, bytes);
      });
}

template <class Accumulator>
nb::class_<Accumulator> bind_accumulator(nb::module_& module, const char* name) {
  return bind_kept<Accumulator>(module, name)
      .def("add", &Accumulator::add, WithoutGil())
      .def("all_reduce", &Accumulator::all_reduce, WithoutGil())
      .def("result", &Accumulator::result, WithoutGil());
}

void bind_statistics(nb::module_& module) {
  using Self = StatisticsAccumulator;
  bind_kept<Self>(module, "StatisticsAccumulator")
      .def(nb::init<const Queue&, Type, std::vector<std::uint64_t>, std::vector<Reduction>>(), WithoutGil())
      .def("add", nb::overload_cast<const Chunk&>(&Self::add), WithoutGil())
      .def("add_segments", nb::overload_cast<const AnyInput&, const Segments&>(&Self::add), WithoutGil())
      .def(
          "scatter",
          [](Self& self, const Chunk& index, const Chunk& values, int base, OutOfRange out_of_range) {
            self.scatter(index, values, {base, out_of_range});
          },
          WithoutGil())
      .def("all_reduce", &Self::all_reduce, WithoutGil())
      .def(
          "result",
          [](const Self& self, Reduction statistic, std::uint64_t ddof, const MaybeType& type) {
            return self.result(statistic, {ddof, type});
          },
          WithoutGil());
  bind_kept<GroupAccumulator>(module, "GroupAccumulator")
      .def(nb::init<const Queue&, Type, Type, std::vector<Reduction>>(), WithoutGil())
      .def("add", &GroupAccumulator::add, WithoutGil())
      .def("all_reduce", &GroupAccumulator::all_reduce, WithoutGil())
      .def("keys", &GroupAccumulator::keys, WithoutGil())
      .def(
          "result",
          [](const GroupAccumulator& self, Reduction statistic, std::uint64_t ddof, const MaybeType& type) {
            return self.result(statistic, {ddof, type});
          },
          WithoutGil());
  using Lengths = std::vector<std::uint64_t>;
  bind_kept<TopAccumulator>(module, "TopAccumulator")
      .def(nb::init<const Queue&, Type, std::uint64_t, Lengths, bool>(), WithoutGil())
      .def("add", nb::overload_cast<const Chunk&>(&TopAccumulator::add), WithoutGil())
      .def("add_along", nb::overload_cast<const AnyInput&, const Lengths&, int>(&TopAccumulator::add),
           WithoutGil())
      .def("all_reduce", &TopAccumulator::all_reduce, WithoutGil())
      .def(
          "result",
          [](const TopAccumulator& self) {
            const Top top = self.result();
            return std::tuple(top.values, top.positions);
          },
          WithoutGil());
  module.def("describe_saved", [](const nb::bytes& saved) {
    const SavedAccumulator what = describe_saved(bytes_in(saved));
    return std::tuple(static_cast<int>(what.kind), what.terms, what.type, what.shape, what.edges);
  });
  module.def(
      "host_moment",
      [](const Queue& queue, const HostInput& values, Reduction statistic, std::uint64_t ddof,
         const MaybeType& type) {
        if (statistic == Reduction::mean) return mean(queue, values, {ddof, type});
        return statistic == Reduction::variance ? variance(queue, values, {ddof, type})
                                                : deviation(queue, values, {ddof, type});
      },
      WithoutGil());
}

void bind_accumulators(nb::module_& module) {
  bind_accumulator<SumAccumulator>(module, "SumAccumulator")
      .def(nb::init<const Queue&, Type, MaybeType>(), WithoutGil());
  nb::enum_<Extreme>(module, "Extreme")
      .value("min", Extreme::min)
      .value("max", Extreme::max)
      .value("argmin", Extreme::argmin)
      .value("argmax", Extreme::argmax);
  bind_accumulator<ExtremeAccumulator>(module, "ExtremeAccumulator")
      .def(nb::init<const Queue&, Type, Extreme>(), WithoutGil());
  bind_accumulator<BincountAccumulator>(module, "BincountAccumulator")
      .def_static(
          "of",
          [](const Queue& queue, std::uint64_t bins, const MaybeType& weights, std::uint64_t columns,
             int base, OutOfRange out_of_range, const MaybeType& type) {
            return BincountAccumulator(queue, bins, {weights, columns, base, out_of_range, type});
          },
          WithoutGil());
  bind_accumulator<HistogramAccumulator>(module, "HistogramAccumulator")
      .def_static(
          "of",
          [](const Queue& queue, const std::vector<Edges>& edges, const MaybeType& weights,
             std::uint64_t columns, const MaybeType& type) {
            return HistogramAccumulator(queue, edges, {weights, columns, type});
          },
          WithoutGil());
  bind_kept<ScanAccumulator>(module, "ScanAccumulator")
      .def_static(
          "of",
          [](const Queue& queue, Type terms, Flag exclusive, const MaybeValue& initial,
             const MaybeType& type) {
            return ScanAccumulator(queue, terms, {exclusive, initial, type});
          },
          WithoutGil())
      .def(
          "add",
          [](ScanAccumulator& self, const AnyInput& values, const MaybeArray& out) {
            return out ? self.add_into(values, *out) : self.add(values);
          },
          WithoutGil())
      .def("add_host", [](ScanAccumulator& self, const HostInput& values, nb::handle out) {
        const HostOutput output = host_output(out, self.type());
        const GilRelease release;
        self.add_into(values, output);
      });
}

}  // namespace

void bind_streams(nb::module_& module) {
  nb::class_<Ranks>(module, "Ranks").def_static("of", [](int rank, nb::handle collectives) -> Ranks* {
    return new PythonRanks(rank, collectives);
  });
  bind_host_input(module);
  bind_accumulators(module);
  bind_statistics(module);
  bind_from_host(module);
  bind_across(module);
  bind_extreme<Value, min, min>(module, "min");
  bind_extreme<Value, max, max>(module, "max");
  bind_extreme<Extremum<Value>, argmin, argmin>(module, "argmin");
  bind_extreme<Extremum<Value>, argmax, argmax>(module, "argmax");
}

}  // namespace cltally::python
