#include "cltally/accumulators.hpp"

#include <algorithm>

#include "arguments.hpp"
#include "cltally/ranks.hpp"

using namespace cltally;
using namespace cltally::detail::c_api;

struct cltally_accumulator {
  std::variant<SumAccumulator, ExtremeAccumulator, BincountAccumulator, HistogramAccumulator, ScanAccumulator,
               StatisticsAccumulator, TopAccumulator, GroupAccumulator>
      held;
};

namespace {

class CallbackRanks final : public Ranks {
 public:
  explicit CallbackRanks(const cltally_ranks* ranks) : ranks_(required(ranks, "ranks")) {
    required(ranks_.sum, "sum");
    required(ranks_.least, "least");
    required(ranks_.sum_before, "sum_before");
  }

  [[nodiscard]] int rank() const override { return ranks_.rank; }
  void sum(std::span<std::uint64_t> words) override {
    require_success(ranks_.sum(words.data(), words.size(), ranks_.context), "sum");
  }
  void least(std::span<std::int64_t> words) override {
    require_success(ranks_.least(words.data(), words.size(), ranks_.context), "least");
  }
  void sum_before(std::span<std::uint64_t> words) override {
    require_success(ranks_.sum_before(words.data(), words.size(), ranks_.context), "sum_before");
  }

 private:
  cltally_ranks ranks_;
};

Chunk chunk_of(const cltally_chunk& chunk, const char* argument) {
  if (chunk.array == nullptr) return HostInput(type_from(chunk.type, argument), chunk.data, chunk.size);
  if (chunk.data != nullptr) refuse(argument, "give an array or host memory, not both");
  return input_of(chunk.array, argument);
}

template <class Kind, class Handle>
auto& held_as(Handle* accumulator, const std::string& kind) {
  auto* held = std::get_if<Kind>(&required(accumulator, "accumulator").held);
  if (held == nullptr) refuse("accumulator", "it is not " + kind);
  return *held;
}

ScanAccumulator& scan_of(cltally_accumulator* accumulator) {
  return held_as<ScanAccumulator>(accumulator, "a scan's");
}

template <class Handle>
auto& statistics_of(Handle* accumulator) {
  return held_as<StatisticsAccumulator>(accumulator, "one of statistics");
}

std::vector<Reduction> statistics_in(const cltally_reduction* wanted, std::size_t count) {
  std::vector<Reduction> statistics;
  for (const cltally_reduction each : list_of(wanted, count, "wanted"))
    statistics.push_back(reduction_of(each, "wanted"));
  return statistics;
}

const Chunk& only(const std::vector<Chunk>& values) {
  if (values.size() != 1) refuse("value_count", "it is " + std::to_string(values.size()) + ", not 1");
  return values[0];
}

struct Adder {
  void operator()(HistogramAccumulator& histogram) const { histogram.add(values, weights); }
  void operator()(BincountAccumulator& bincount) const { bincount.add(only(values), weights); }
  void operator()(GroupAccumulator& groups) const {
    if (values.size() != 2 || weights)
      refuse("values", "groups take two chunks, of keys and of values, and no weights");
    groups.add(values[0], values[1]);
  }
  void operator()(ScanAccumulator&) const {
    refuse("accumulator", "a scan's takes cltally_accumulator_scan");
  }
  void operator()(auto& total) const {
    if (weights) refuse("weights", "only a bincount or a histogram takes them");
    total.add(only(values));
  }

  std::vector<Chunk> values;
  std::optional<Chunk> weights;
};

}  // namespace

cltally_status cltally_sum_accumulator(const cltally_queue* queue, cltally_type terms, cltally_type type,
                                       cltally_accumulator** accumulator) {
  return give(accumulator, "accumulator", [&] {
    return SumAccumulator(queue_of(queue), type_from(terms, "terms"), optional_type(type));
  });
}

cltally_status cltally_extreme_accumulator(const cltally_queue* queue, cltally_type values,
                                           cltally_reduction sought, cltally_accumulator** accumulator) {
  return give(accumulator, "accumulator", [&] {
    return ExtremeAccumulator(
        queue_of(queue), type_from(values, "values"),
        one_of(sought, "sought", {Extreme::min, Extreme::max, Extreme::argmin, Extreme::argmax},
               CLTALLY_MIN));
  });
}

cltally_status cltally_bincount_accumulator(const cltally_queue* queue, uint64_t bins,
                                            const cltally_bincount_accumulator_options* options,
                                            cltally_accumulator** accumulator) {
  return give(accumulator, "accumulator", [&] {
    const auto given = options_of(options);
    return BincountAccumulator(queue_of(queue), bins,
                               {.weights = optional_type(given.weights),
                                .columns = one_by_default(given.columns),
                                .base = given.base,
                                .out_of_range = out_of_range_of(given.out_of_range),
                                .type = optional_type(given.type)});
  });
}

cltally_status cltally_histogram_accumulator(const cltally_queue* queue, cltally_edges* const* edges,
                                             size_t axis_count,
                                             const cltally_histogram_accumulator_options* options,
                                             cltally_accumulator** accumulator) {
  return give(accumulator, "accumulator", [&] {
    const auto given = options_of(options);
    std::vector<Edges> all;
    for (const cltally_edges* each : list_of(edges, axis_count, "edges")) {
      all.push_back(required(each, "edges").held);
    }
    return HistogramAccumulator(queue_of(queue), all,
                                {.weights = optional_type(given.weights),
                                 .columns = one_by_default(given.columns),
                                 .type = optional_type(given.type)});
  });
}

cltally_status cltally_scan_accumulator(const cltally_queue* queue, cltally_type terms,
                                        const cltally_scan_accumulator_options* options,
                                        cltally_accumulator** accumulator) {
  return give(accumulator, "accumulator", [&] {
    const auto given = options_of(options);
    return ScanAccumulator(queue_of(queue), type_from(terms, "terms"),
                           {.exclusive = given.exclusive != 0,
                            .initial = optional_value(given.initial, "initial"),
                            .type = optional_type(given.type)});
  });
}

cltally_status cltally_statistics_accumulator(const cltally_queue* queue, cltally_type terms,
                                              const uint64_t* shape, size_t rank,
                                              const cltally_reduction* wanted, size_t wanted_count,
                                              cltally_accumulator** accumulator) {
  return give(accumulator, "accumulator", [&] {
    return StatisticsAccumulator(queue_of(queue), type_from(terms, "terms"), vector_of(shape, rank, "shape"),
                                 statistics_in(wanted, wanted_count));
  });
}

cltally_status cltally_group_accumulator(const cltally_queue* queue, cltally_type keys, cltally_type terms,
                                         const cltally_reduction* wanted, size_t wanted_count,
                                         cltally_accumulator** accumulator) {
  return give(accumulator, "accumulator", [&] {
    return GroupAccumulator(queue_of(queue), type_from(keys, "keys"), type_from(terms, "terms"),
                            statistics_in(wanted, wanted_count));
  });
}

cltally_status cltally_top_accumulator(const cltally_queue* queue, cltally_type values, uint64_t k,
                                       const uint64_t* shape, size_t rank, int lowest,
                                       cltally_accumulator** accumulator) {
  return give(accumulator, "accumulator", [&] {
    return TopAccumulator(queue_of(queue), type_from(values, "values"), k, vector_of(shape, rank, "shape"),
                          lowest != 0);
  });
}

cltally_status cltally_accumulator_add_along(cltally_accumulator* accumulator, const cltally_array* values,
                                             const uint64_t* shape, size_t rank, int axis) {
  return guarded([&] {
    held_as<TopAccumulator>(accumulator, "one of the top")
        .add(input_of(values, "values"), vector_of(shape, rank, "shape"), axis);
  });
}

cltally_status cltally_accumulator_keys(const cltally_accumulator* accumulator, cltally_array** result) {
  return give(result, "result",
              [&] { return held_as<GroupAccumulator>(accumulator, "one of groups").keys(); });
}

cltally_status cltally_accumulator_top(const cltally_accumulator* accumulator, cltally_array** top,
                                       cltally_array** positions) {
  return give_both(top, "top", positions, "positions",
                   [&] { return held_as<TopAccumulator>(accumulator, "one of the top").result(); });
}

cltally_status cltally_accumulator_copy(const cltally_accumulator* accumulator, cltally_accumulator** copy) {
  return give(copy, "copy", [&] { return required(accumulator, "accumulator").held; });
}

cltally_status cltally_accumulator_save(const cltally_accumulator* accumulator, void* saved, size_t bytes,
                                        size_t* needed) {
  return guarded([&] {
    const auto all =
        std::visit([](const auto& held) { return held.save(); }, required(accumulator, "accumulator").held);
    required(needed, "needed") = all.size();
    if (saved == nullptr) return;
    if (bytes < all.size()) refuse("bytes", "the accumulator takes " + std::to_string(all.size()));
    std::ranges::copy(all, static_cast<std::byte*>(saved));
  });
}

cltally_status cltally_accumulator_load(const cltally_queue* queue, const void* saved, size_t bytes,
                                        cltally_accumulator** accumulator) {
  return give(accumulator, "accumulator", [&]() -> decltype(cltally_accumulator::held) {
    const auto all = list_of(static_cast<const std::byte*>(saved), bytes, "saved");
    const AccumulatorKind kind = describe_saved(all).kind;
    if (kind == AccumulatorKind::sum) return SumAccumulator::load(queue_of(queue), all);
    if (kind == AccumulatorKind::extreme) return ExtremeAccumulator::load(queue_of(queue), all);
    if (kind == AccumulatorKind::bincount) return BincountAccumulator::load(queue_of(queue), all);
    if (kind == AccumulatorKind::histogram) return HistogramAccumulator::load(queue_of(queue), all);
    if (kind == AccumulatorKind::scan) return ScanAccumulator::load(queue_of(queue), all);
    if (kind == AccumulatorKind::top) return TopAccumulator::load(queue_of(queue), all);
    if (kind == AccumulatorKind::groups) return GroupAccumulator::load(queue_of(queue), all);
    return StatisticsAccumulator::load(queue_of(queue), all);
  });
}

void cltally_accumulator_release(cltally_accumulator* accumulator) { delete accumulator; }

cltally_status cltally_accumulator_add(cltally_accumulator* accumulator, const cltally_chunk* values,
                                       size_t value_count, const cltally_chunk* weights) {
  return guarded([&] {
    Adder adder{};
    for (const cltally_chunk& chunk : list_of(values, value_count, "values")) {
      adder.values.push_back(chunk_of(chunk, "values"));
    }
    if (weights != nullptr) adder.weights = chunk_of(*weights, "weights");
    std::visit(adder, required(accumulator, "accumulator").held);
  });
}

cltally_status cltally_accumulator_add_segments(cltally_accumulator* accumulator, const cltally_array* values,
                                                const cltally_segments* segments) {
  return guarded([&] { statistics_of(accumulator).add(input_of(values, "values"), segments_of(segments)); });
}

cltally_status cltally_accumulator_scatter(cltally_accumulator* accumulator, const cltally_chunk* index,
                                           const cltally_chunk* values,
                                           const cltally_gather_options* options) {
  return guarded([&] {
    const auto given = options_of(options);
    statistics_of(accumulator)
        .scatter(chunk_of(required(index, "index"), "index"), chunk_of(required(values, "values"), "values"),
                 {given.base, out_of_range_of(given.out_of_range)});
  });
}

cltally_status cltally_accumulator_statistic(const cltally_accumulator* accumulator,
                                             cltally_reduction statistic,
                                             const cltally_moment_options* options, cltally_array** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    const MomentOptions ours = {given.ddof, optional_type(given.type)};
    const Reduction wanted = reduction_of(statistic, "statistic");
    const auto* groups = std::get_if<GroupAccumulator>(&required(accumulator, "accumulator").held);
    return groups != nullptr ? groups->result(wanted, ours) : statistics_of(accumulator).result(wanted, ours);
  });
}

cltally_status cltally_accumulator_scan(cltally_accumulator* accumulator, const cltally_array* values,
                                        const cltally_array* into, cltally_array** result) {
  return give(result, "result", [&] {
    ScanAccumulator& scan = scan_of(accumulator);
    const AnyInput terms = input_of(values, "values");
    return into != nullptr ? scan.add_into(terms, stored(into, "into")) : scan.add(terms);
  });
}

cltally_status cltally_accumulator_scan_host(cltally_accumulator* accumulator, const cltally_chunk* values,
                                             void* prefixes, size_t bytes) {
  return guarded([&] {
    ScanAccumulator& scan = scan_of(accumulator);
    const Chunk chunk = chunk_of(required(values, "values"), "values");
    const auto* terms = std::get_if<HostInput>(&chunk);
    if (terms == nullptr) refuse("values", "it is not host memory");
    require_room(bytes, scan.type(), terms->size());
    scan.add_into(*terms, HostOutput(scan.type(), prefixes, terms->size()));
  });
}

cltally_status cltally_accumulator_merge(cltally_accumulator* accumulator, const cltally_accumulator* other) {
  return guarded([&] {
    std::visit(
        [](auto& ours, const auto& theirs) {
          if constexpr (requires { ours.merge(theirs); }) {
            ours.merge(theirs);
          } else {
            refuse("other", "it is the wrong kind of accumulator");
          }
        },
        required(accumulator, "accumulator").held, required(other, "other").held);
  });
}

cltally_status cltally_accumulator_size(const cltally_accumulator* accumulator, uint64_t* size) {
  return answer(size, "size", [&] {
    return std::visit([](const auto& held) { return held.size(); },
                      required(accumulator, "accumulator").held);
  });
}

cltally_status cltally_accumulator_result(const cltally_accumulator* accumulator, cltally_future** result) {
  return give(result, "result", [&]() -> AnyFuture {
    const auto& held = required(accumulator, "accumulator").held;
    if (const auto* sum = std::get_if<SumAccumulator>(&held)) return Ready<Value>{sum->result()};
    const auto* extreme = std::get_if<ExtremeAccumulator>(&held);
    if (extreme == nullptr) refuse("accumulator", "it is not a sum's or an extreme's");
    return Ready<std::optional<Extremum<Value>>>{extreme->result()};
  });
}

cltally_status cltally_accumulator_bins(const cltally_accumulator* accumulator, cltally_array** result) {
  return give(result, "result", [&] {
    const auto& held = required(accumulator, "accumulator").held;
    if (const auto* bincount = std::get_if<BincountAccumulator>(&held)) return bincount->result();
    const auto* histogram = std::get_if<HistogramAccumulator>(&held);
    if (histogram == nullptr) refuse("accumulator", "it is not a bincount's or a histogram's");
    return histogram->result();
  });
}

cltally_status cltally_accumulator_all_reduce(cltally_accumulator* accumulator, const cltally_ranks* ranks) {
  return guarded([&] {
    CallbackRanks group(ranks);
    std::visit(
        [&](auto& held) {
          if constexpr (requires { held.all_reduce(group); }) {
            held.all_reduce(group);
          } else {
            refuse("accumulator", "for a scan use cltally_scan_over_ranks");
          }
        },
        required(accumulator, "accumulator").held);
  });
}

cltally_status cltally_scan_over_ranks(const cltally_ranks* ranks, const cltally_queue* queue,
                                       const cltally_array* values,
                                       const cltally_scan_accumulator_options* options,
                                       cltally_array** result) {
  if (result != nullptr) *result = nullptr;
  return guarded([&] {
    CallbackRanks group(ranks);
    ScanOptions ours;
    // A bad argument on one rank must not leave the others waiting.
    together(group, [&] {
      required(queue, "queue");
      required(values, "values");
      required(result, "result");
      const auto given = options_of(options);
      ours = {.exclusive = given.exclusive != 0,
              .initial = optional_value(given.initial, "initial"),
              .type = optional_type(given.type)};
    });
    *result = new cltally_array{scan(group, queue_of(queue), input_of(values, "values"), ours)};
  });
}
