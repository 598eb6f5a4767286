#include "operations.hpp"

#include <algorithm>
#include <numeric>

#include "support/binning_oracle.hpp"
#include "support/moment_oracle.hpp"
#include "support/order_oracle.hpp"

namespace cltally::test {
namespace {

constexpr std::uint64_t size = 1201;
constexpr std::uint64_t few_bins = 7;
constexpr std::uint64_t many_bins = 4099;

const HostArray floats = sample(f32, size, Spread::wide);
const HostArray ints = sample(i32, size);
const HostArray keys = sample_indices(i32, size, few_bins, Skew::sorted);
const HostArray narrow_index = sample_indices(i32, size, few_bins);
const HostArray wide_index = sample_indices(i32, size, many_bins);
const HostArray ids = sample_indices(i32, size, size);

HostArray one(Real number) { return numbers(u64, {number}); }
HostArray negatives() {
  return floats.take(positions_where(floats, [](Real x) { return x < 0; }));
}
HostArray totals_by(const HostArray& index, std::uint64_t bins) {
  return exact_bincount(index, floats, HostArray(f32, bins));
}

std::vector<Operation> reductions() {
  HostArray squares(i64, size);
  for (std::uint64_t i = 0; i < size; ++i) squares.set(i, ints.at(i) * ints.at(i));
  return {
      {"sum",
       [](const Queue& q) -> Results { return {HostArray(sum(q, upload(floats, q)).get())}; },
       {exact_sum(floats)}},
      {"gathered_sum",
       [](const Queue& q) -> Results {
         return {HostArray(sum(q, gather(upload(ints, q), upload(ids, q))).get())};
       },
       {exact_sum(gathered(ints, ids))}},
      {"variance_by_bin",
       [](const Queue& q) -> Results {
         return {download(scatter(q, upload(narrow_index, q), upload(floats, q), ScatterOp::variance,
                                  {.bins = few_bins}))};
       },
       {true_moments(floats, few_bins, [](std::uint64_t i) { return narrow_index.bits(i); }).variance}},
      {"argmax",
       [](const Queue& q) -> Results { return {one(argmax(q, upload(floats, q)).get().value().position)}; },
       {one(position_of(End::high, floats))}},
      {"dot",
       [](const Queue& q) -> Results { return {HostArray(dot(q, upload(ints, q), upload(ints, q)).get())}; },
       {exact_sum(squares)}},
      {"summarize",
       [](const Queue& q) -> Results {
         const auto all = summarize(q, upload(floats, q)).get();
         return {HostArray(all.sum), HostArray(all.min.value())};
       },
       {exact_sum(floats), extreme_of(End::low, floats)}},
      {"reduce",
       [](const Queue& q) -> Results {
         return {HostArray(reduce(q, upload(ints, q), {"a + b", "0"}).get())};
       },
       {exact_sum(ints, i32)}},
  };
}

std::vector<Operation> scans_and_segments() {
  const HostArray offsets =
      exact_scan(exact_counts(keys, HostArray(i64, few_bins + 1)), {.exclusive = true, .type = i32});
  return {
      {"scan",
       [](const Queue& q) -> Results { return {download(scan(q, upload(floats, q)))}; },
       {exact_scan(floats)}},
      {"scan_in_place",
       [](const Queue& q) -> Results {
         const AnyArray array = upload(ints, q);
         return {download(scan_into(q, array, array))};
       },
       {exact_scan(ints, {.type = i32})}},
      {"reduce_segments",
       [offsets](const Queue& q) -> Results {
         return {download(reduce_segments(q, upload(floats, q), Segments::by_offsets(upload(offsets, q))))};
       },
       {totals_by(keys, few_bins)}},
      {"reduce_by_key",
       [](const Queue& q) -> Results {
         return {download(reduce_by_key(q, upload(keys, q), upload(ints, q)).kept(1))};
       },
       {exact_bincount(keys, ints, HostArray(i64, few_bins))}},
  };
}

std::vector<Operation> rearrangements() {
  std::vector<std::uint64_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [](std::uint64_t i) { return wide_index.bits(i); });
  return {
      {"select",
       [](const Queue& q) -> Results { return {download(select(q, upload(floats, q), "x < 0").kept())}; },
       {negatives()}},
      {"partition",
       [](const Queue& q) -> Results {
         return {download(partition(q, upload(floats, q), "x < 0").matching.kept())};
       },
       {negatives()}},
      {"run_lengths",
       [](const Queue& q) -> Results { return {download(run_length_encode(q, upload(keys, q)).kept(1))}; },
       {exact_counts(keys, HostArray(u64, few_bins))}},
      {"expand",
       [](const Queue& q) -> Results {
         return {download(expand(q, upload(floats, q), "x < 0", {{f32, "x"}}, {.capacity = size}).kept())};
       },
       {negatives()}},
      {"sort",
       [](const Queue& q) -> Results { return {download(sort(q, upload(wide_index, q)))}; },
       {wide_index.take(order)}},
  };
}

std::vector<Operation> binnings() {
  const auto bincount_of = [](const HostArray& index, std::uint64_t bins) {
    return [&index, bins](const Queue& q) -> Results {
      return {download(bincount(q, upload(index, q), upload(floats, q), {.bins = bins}))};
    };
  };
  const auto scatter_by = [](ScatterOp op) {
    return Operation{
        "scatter_" + describe(op),
        [op](const Queue& q) -> Results {
          return {download(scatter(q, upload(narrow_index, q), upload(floats, q), op, {.bins = few_bins}))};
        },
        {exact_scatter(narrow_index, floats, op, {few_bins})}};
  };
  const std::vector<double> edges = {-1, 0, 0.5, 9};
  const std::vector<WindowAxis> axes = {{.image = size / 2 + 1, .window = 2}};
  const HostArray windows = floats.slice(0, size - 1);
  return {
      {"bincount", bincount_of(narrow_index, few_bins), {totals_by(narrow_index, few_bins)}},
      {"bincount_in_buckets", bincount_of(wide_index, many_bins), {totals_by(wide_index, many_bins)}},
      {"counts",
       [](const Queue& q) -> Results { return {download(bincount(q, upload(narrow_index, q)))}; },
       {exact_counts(narrow_index, HostArray(i64, few_bins))}},
      scatter_by(ScatterOp::max),
      scatter_by(ScatterOp::mean),
      {"histogram",
       [edges](const Queue& q) -> Results {
         return {download(histogram(q, upload(floats, q), Edges(edges)))};
       },
       {exact_counts(bins_of({{floats, edges}}), HostArray(i64, edges.size() - 1))}},
      {"plan",
       [](const Queue& q) -> Results {
         return {download(Plan(q, upload(wide_index, q), {.bins = many_bins})(upload(floats, q)))};
       },
       {totals_by(wide_index, many_bins)}},
      {"rows_in_a_table",
       [](const Queue& q) -> Results {
         return {download(bincount_into(
             q, upload(wide_index.slice(0, size / 8), q), upload(floats.slice(0, size / 8 * 8), q),
             upload(HostArray(f32, 8 * many_bins), q), {.columns = 8, .add = true}))};
       },
       {exact_rows(wide_index.slice(0, size / 8), floats.slice(0, size / 8 * 8), 8,
                   HostArray(f32, 8 * many_bins))}},
      {"csr_plan",
       [](const Queue& q) -> Results {
         const Plan plan = Plan::from_csr(q, upload(numbers(i32, {0, size}), q), upload(ids, q), size);
         return {download(plan(upload(floats, q)))};
       },
       {exact_sum(gathered(floats, ids))}},
      {"col2im",
       [axes, windows](const Queue& q) -> Results { return {download(col2im(q, upload(windows, q), axes))}; },
       {exact_bincount(window_positions(axes, 1, WindowLayout::by_window), windows,
                       HostArray(f32, image_size(axes)))}},
  };
}

std::vector<Operation> orderings() {
  const Members whole = rows_of(1, size);
  std::vector<std::uint64_t> top = order_of(floats, whole.front(), true);
  top.resize(3);
  const HostGroups groups = groups_of(narrow_index);
  return {
      {"median",
       [](const Queue& q) -> Results { return {download(median(q, upload(floats, q)))}; },
       {exact_quantiles(floats, whole, {0.5})}},
      {"top_k",
       [](const Queue& q) -> Results { return {download(top_k(q, upload(floats, q), 3).values)}; },
       {floats.take(top)}},
      {"group_by",
       [](const Queue& q) -> Results {
         const Groups found = group_by(q, upload(narrow_index, q), upload(floats, q));
         return {download(found.keys), download(found.results.front())};
       },
       {groups.keys, totals_by(groups.index, groups.keys.size())}},
  };
}

std::vector<Operation> on_host_data() {
  const HostInput values(f32, floats.data(), size);
  return {
      {"host_sum",
       [values](const Queue& q) -> Results { return {HostArray(sum(q, values))}; },
       {exact_sum(floats)}},
      {"host_scan",
       [values](const Queue& q) -> Results {
         HostArray prefixes(f32, size);
         scan_into(q, values, HostOutput(f32, prefixes.data(), size));
         return {prefixes};
       },
       {exact_scan(floats)}},
  };
}

}  // namespace

AssertionResult Operation::is_right(const Results& results) const {
  for (std::size_t k = 0; k < expected.size(); ++k) {
    if (AssertionResult verdict = same(results.at(k), expected[k]); !verdict) return verdict;
  }
  return ::testing::AssertionSuccess();
}

const std::vector<Operation>& operations() {
  static const std::vector<Operation> all = [] {
    std::vector<Operation> joined;
    for (const auto& group :
         {reductions(), scans_and_segments(), rearrangements(), binnings(), orderings(), on_host_data()}) {
      joined.insert(joined.end(), group.begin(), group.end());
    }
    return joined;
  }();
  return all;
}

}  // namespace cltally::test
