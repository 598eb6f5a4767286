#include "support/workloads.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace cltally::test {
namespace {

struct Scale {
  bool tiny;
  /// Both count every column.
  std::uint64_t terms;
  std::uint64_t cells;
  std::vector<Skew> skews;
};

std::vector<Scale> scales() {
  const std::vector<Skew> all(skews.begin(), skews.end());
  std::vector<Scale> chosen{{true, 5003, 7, all},
                            {true, 5003, 1500, all},
                            // Buckets take the first of these, and the second is too long for them.
                            {true, 30'011, 9001, all},
                            {true, 40'009, 9001, {Skew::uniform, Skew::zipf}},
                            {true, 20'011, 700'001, {Skew::zipf}}};
  if (tests_usual_tuning()) {
    constexpr std::uint64_t worth_partitioning = (1U << 20U) + 4099;
    chosen.push_back({false, many, 256, {Skew::zipf}});
    chosen.push_back({false, many, 10'007, {Skew::uniform}});
    chosen.push_back({false, worth_partitioning, 70'001, {Skew::zipf, Skew::sorted}});
    chosen.push_back({false, worth_partitioning, 1'000'003, {Skew::uniform}});
    chosen.push_back({false, worth_partitioning, 1'500'007, {Skew::zipf}});
  }
  return chosen;
}

}  // namespace

bool tests_usual_tuning() { return full_run() || queue().device().kind == DeviceKind::gpu; }

void for_each_workload(std::uint64_t columns, const std::function<void(const Workload&)>& check) {
  std::size_t turn = 0;
  for (const Scale& scale : scales()) {
    const std::uint64_t rows = std::max<std::uint64_t>(scale.terms / columns, 67);
    const std::uint64_t bins = std::max<std::uint64_t>(scale.cells / columns, 2);
    for (const Skew skew : scale.skews) {
      const Spread spread = spreads.at(turn++ % spreads.size());
      SCOPED_TRACE(::testing::Message()
                   << (scale.tiny ? "tiny" : "usual") << " tuning, " << rows << " x " << columns << " into "
                   << bins << " bins, " << describe(skew) << ", " << describe(spread));
      check({scale.tiny ? tiny_queue() : queue(), bins, sample_indices(i32, rows, bins, skew), spread});
    }
  }
}

HostArray ring_indices(std::uint64_t size, std::uint64_t bins) {
  const auto side = static_cast<std::uint64_t>(std::sqrt(static_cast<double>(size))) + 1;
  const double centre = static_cast<double>(side) / 2;
  HostArray index(i32, size);
  for (std::uint64_t i = 0; i < size; ++i) {
    const std::uint64_t row = i / side;
    const double radius =
        std::hypot(static_cast<double>(row) - centre, static_cast<double>(i % side) - centre);
    index.set_bits(i, static_cast<std::uint64_t>(radius / (1.5 * centre) * static_cast<double>(bins)));
  }
  return index;
}

}  // namespace cltally::test
