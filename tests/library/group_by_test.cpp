#include "support/binning_oracle.hpp"
#include "support/order_oracle.hpp"
#include "support/order_samples.hpp"

namespace cltally::test {
namespace {

/// `distinct` different keys, of any bits.
HostArray sparse_keys(Scalar type, std::uint64_t size, std::uint64_t distinct, Skew skew = Skew::uniform) {
  return gathered(sample(type, distinct, Spread::full), sample_indices(i32, size, distinct, skew));
}

AssertionResult sums_groups(const Queue& on, const HostArray& keys) {
  const HostArray values = sample(f32, keys.size(), Spread::wide);
  const HostGroups right = groups_of(keys);
  const Groups found = group_by(on, upload(keys, on), upload(values, on));
  const AssertionResult has_keys = same(found.keys, right.keys);
  if (!has_keys) return has_keys;
  return same(found.results.at(0), exact_bincount(right.index, values, HostArray(f32, right.keys.size())));
}

TEST(GroupBy, SumsAnyNumberOfKeys) {
  for (const auto& [on, times] : scales()) {
    for (const Scalar type : some_of({i8, u16, i32, i64, u64, f16, f32, f64}, {f64})) {
      for (const std::uint64_t distinct : {1UL, 15 * times, 300 * times, 20'000 * times}) {
        for (const Skew skew : {Skew::uniform, Skew::sorted}) {
          ASSERT_TRUE(sums_groups(on, sparse_keys(type, 3001 * times, distinct, skew)))
              << distinct << " of " << Type(type).name();
        }
      }
      for (const std::uint64_t size : {0UL, 1UL, 900 * times}) {
        for (const HostArray& keys : hard_orders(type, size))
          ASSERT_TRUE(sums_groups(on, keys)) << Type(type).name();
      }
    }
  }
}

TEST(GroupBy, KeepsTheKeyThatMarksAFreeSlot) {
  for (const std::uint64_t distinct : {3, 100}) {
    HostArray keys = sparse_keys(i32, 900, distinct);
    for (const std::uint64_t i : {0, 450, 899}) keys.set(i, lowest(i32));
    EXPECT_TRUE(sums_groups(tiny_queue(), keys));
  }
}

TEST(GroupBy, GivesSeveralResults) {
  for (const std::uint64_t distinct : full_run() ? std::vector{12UL, 200UL, 9000UL} : std::vector{12UL}) {
    const HostArray keys = sparse_keys(i32, 1500, distinct);
    const HostArray values = sample(f32, keys.size(), Spread::wide);
    const HostGroups right = groups_of(keys);
    const std::uint64_t count = right.keys.size();
    const Groups found = group_by(tiny_queue(), upload(keys, tiny_queue()), upload(values, tiny_queue()),
                                  {GroupOp::median, GroupOp::max, GroupOp::count});
    EXPECT_TRUE(same(found.results.at(0), exact_quantiles(values, bins_of(right.index, count), {0.5})));
    EXPECT_TRUE(same(found.results.at(1), exact_scatter(right.index, values, ScatterOp::max, {count})));
    EXPECT_TRUE(same(found.results.at(2), exact_counts(right.index, HostArray(i64, count))));
  }
}

TEST(GroupBy, RefusesBadArguments) {
  const AnyArray values = upload(sample(f32, 12));
  EXPECT_TRUE(refused("keys has 5", [&] { group_by(queue(), values.slice(0, 5), values); }));
  EXPECT_TRUE(refused("keys", [&] { group_by(queue(), upload(sample({f32, 2}, 12)), values); }));
}

TEST(Simulated, GroupBy) {
  for (const std::uint64_t distinct : {9, 30})
    EXPECT_TRUE(sums_groups(tiny_queue(), sparse_keys(i32, 600, distinct)));
}

}  // namespace
}  // namespace cltally::test
