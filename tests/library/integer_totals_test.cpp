// A sum, prefix, segment or dot product that does not fit in 64 bits is an error, unless its type is named.
#include <cstdint>
#include <vector>

#include "support/variables.hpp"

namespace cltally::test {
namespace {

constexpr std::uint64_t size = 20'011;

/// The terms far apart among zeros, so that different groups meet them.
AnyArray spaced(Scalar type, const std::vector<Real>& terms) {
  return upload(spaced_out(numbers(type, terms), size));
}

TEST(IntegerTotals, OnlyTheResultOfASumMustFit) {
  const Real top = largest(i64);
  EXPECT_THROW((void)sum(queue(), spaced(i64, {top, 1})).get(), OverflowError);
  EXPECT_THROW((void)sum(queue(), spaced(i64, {lowest(i64), -1})).get(), OverflowError);
  // These wrap round to a total that looks harmless.
  EXPECT_THROW((void)sum(queue(), spaced(i64, {top, top, 2})).get(), OverflowError);
  EXPECT_THROW((void)sum(queue(), spaced(u64, {largest(u64), 1})).get(), OverflowError);
  EXPECT_THROW((void)summarize(queue(), spaced(i64, {top, 1})).get(), OverflowError);
  EXPECT_TRUE(same(sum(queue(), spaced(i64, {top, top, top, -top, -top})), numbers(i64, {top})));
  EXPECT_TRUE(same(sum(queue(), spaced(u64, {top, top, 1})), numbers(u64, {largest(u64)})));
  EXPECT_TRUE(same(sum(queue(), spaced(i64, {top, 1}), {.type = i64}), numbers(i64, {lowest(i64)})));
  EXPECT_THROW((void)sum(queue(), Array<std::int64_t>(spaced(i64, {top, 1}))).get(), OverflowError);
  EXPECT_EQ(sum<std::int64_t>(queue(), Array<std::int64_t>(spaced(i64, {top, 1}))).get(), INT64_MIN);
}

TEST(IntegerTotals, EveryPrefixMustFit) {
  const Real top = largest(i64);
  EXPECT_THROW(scan(queue(), spaced(i64, {top, 1, -1})).wait(), OverflowError);
  const AnyArray values = spaced(i64, {top, 1});
  EXPECT_THROW(scan_into(queue(), values, AnyArray(queue(), i64, size)).wait(), OverflowError);
  EXPECT_TRUE(same(scan(queue(), values, {.type = i64}), exact_scan(download(values))));
  EXPECT_THROW(scan(queue(), spaced(i32, {1, 1}), {.initial = Value(INT64_MAX - 1)}).wait(), OverflowError);
  EXPECT_THROW(scan(queue(), spaced(u8, {1, 1}), {.initial = Value(UINT64_MAX - 1)}).wait(), OverflowError);
  // An exclusive scan's total is no result.
  EXPECT_TRUE(
      same(scan(queue(), upload(numbers(i64, {top, 1})), {.exclusive = true}), numbers(i64, {0, top})));
}

TEST(IntegerTotals, SoMustEachSegment) {
  const Real top = largest(i64);
  const AnyArray values = upload(numbers(i64, {top, top, -top, top, 1, 0}));
  const auto offsets = [](Real cut) { return Segments::by_offsets(upload(numbers(i32, {0, cut, 6}))); };
  EXPECT_THROW(reduce_segments(queue(), values, offsets(3)).wait(), OverflowError);
  EXPECT_THROW(reduce_segments(queue(), values, Segments::rows(2, 3)).wait(), OverflowError);
  EXPECT_THROW(scan_segments(queue(), values, Segments::columns(2, 3)).wait(), OverflowError);
  EXPECT_TRUE(same(reduce_segments(queue(), values.slice(0, 3), Segments::rows(1, 3)), numbers(i64, {top})));
  const AnyArray keys = upload(numbers(i32, {0, 0, 0, 1, 1, 1}));
  EXPECT_THROW((void)reduce_by_key(queue(), keys, values).needed(), OverflowError);
  EXPECT_THROW(scan_by_key(queue(), keys, values).wait(), OverflowError);
  // A total for which there is no room is no result.
  EXPECT_TRUE(same(reduce_by_key(queue(), keys, values, {.capacity = 1}).kept(1), numbers(i64, {top})));
}

TEST(IntegerTotals, ProductsMayOverflowAndCancel) {
  const Real top = largest(i64);
  const AnyArray a = spaced(i64, {top, top, top, top, top, top, 3});
  const AnyArray b = spaced(i64, {top, top, top, -top, -top, -top, -5});
  EXPECT_TRUE(same(dot(queue(), a, b), numbers(i64, {-15})));
  EXPECT_THROW((void)dot(queue(), a, a).get(), OverflowError);
  EXPECT_TRUE(same(dot(queue(), a, a, {.type = i64}), numbers(i64, {15})));
  EXPECT_TRUE(same(dot(queue(), a, a, {.type = f64}), numbers(f64, {6 * two_to(126)})));
  const AnyArray words = spaced(u32, {largest(u32), largest(u32)});
  EXPECT_THROW((void)dot(queue(), words, words).get(), OverflowError);
}

TEST(IntegerTotals, ChunksMayOverflowAndCancel) {
  const Real top = largest(i64);
  SumAccumulator total(queue(), i64);
  total.add(spaced(i64, {top, top}));
  EXPECT_THROW((void)total.result(), OverflowError);
  total.add(spaced(i64, {-top, -1}));
  EXPECT_EQ(total.result().as<std::int64_t>(), INT64_MAX - 1);

  ScanAccumulator prefixes(queue(), i64);
  EXPECT_TRUE(same(prefixes.add(upload(numbers(i64, {top - 1}))), numbers(i64, {top - 1})));
  EXPECT_THROW(prefixes.add(upload(numbers(i64, {2}))), OverflowError);
  EXPECT_TRUE(same(prefixes.add(upload(numbers(i64, {1}))), numbers(i64, {top})));
  ScanAccumulator wrapping(queue(), i64, {.type = i64});
  (void)wrapping.add(upload(numbers(i64, {top})));
  EXPECT_TRUE(same(wrapping.add(upload(numbers(i64, {1}))), numbers(i64, {lowest(i64)})));
}

}  // namespace
}  // namespace cltally::test
