#include "cltally/sort.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "support/harness.hpp"
#include "support/raw_opencl.hpp"
#include "support/structs.hpp"

namespace cltally::test {
namespace {

/// The positions of the keys in sorted order, found by comparing them as numbers.
std::vector<std::uint64_t> sorted_order(const HostArray& keys, bool descending = false) {
  std::vector<Real> reals(keys.size());
  for (std::uint64_t i = 0; i < keys.size(); ++i) reals[i] = keys.at(i);
  std::vector<std::uint64_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  const Real* key = reals.data();
  std::stable_sort(order.data(), order.data() + order.size(), [=](std::uint64_t a, std::uint64_t b) {
    if (descending) std::swap(a, b);
    return std::isnan(key[b]) ? !std::isnan(key[a]) : key[a] < key[b];
  });
  return order;
}

/// Any bits at all, so floats include NaNs of both signs and subnormals.
HostArray any_bits(Scalar type, std::uint64_t size) {
  const HostArray words = sample(u64, size, Spread::full);
  HostArray keys(type, size);
  std::copy_n(words.data(), size * keys.type().size(), keys.data());
  return keys;
}

AssertionResult sorts_pairs(const Queue& on, const HostArray& keys, const HostArray& values,
                            bool descending = false) {
  const auto sorted = sort_by_key(on, upload(keys, on), upload(values, on), {.descending = descending});
  const auto order = sorted_order(keys, descending);
  AssertionResult result = same(sorted.keys, keys.take(order));
  return result ? same(sorted.values, values.take(order)) : result;
}

TEST(Sort, KeysOfEveryType) {
  for (const Scalar type : some_of(number_types, {i8, f64})) {
    const HostArray keys = any_bits(type, 5003);
    for (const bool descending : {false, true}) {
      EXPECT_TRUE(same(sort(tiny_queue(), upload(keys, tiny_queue()), {.descending = descending}),
                       keys.take(sorted_order(keys, descending))));
    }
  }
}

TEST(Sort, PairsOfEveryTypeWithFullTiles) {
  for (const Scalar type : some_of(number_types, {i32})) {
    const HostArray positions = counting(u32, many);
    EXPECT_TRUE(sorts_pairs(queue(), any_bits(type, many), positions));
    EXPECT_TRUE(sorts_pairs(queue(), sample(type, many), positions, true));
    EXPECT_TRUE(sorts_pairs(queue(), filled(type, many, 7), positions));
  }
}

TEST(Sort, IsStableAtEverySize) {
  std::vector<std::uint64_t> sizes = edge_sizes(full_run() ? 1U << 17U : 1U << 11U);
  sizes.push_back(0);
  for (const std::uint64_t size : sizes) {
    EXPECT_TRUE(sorts_pairs(tiny_queue(), any_bits(f32, size / 3 + 1).cycled(size), counting(u32, size),
                            size % 2 == 1))
        << size;
  }
}

/// Keys that differ only in the `bytes` that have a bit.
HostArray varying_in(Scalar type, std::uint64_t size, unsigned bytes) {
  HostArray keys = any_bits(type, size);
  const std::size_t width = keys.type().size();
  for (std::uint64_t k = 0; k < size * width; ++k) {
    if ((bytes >> k % width & 1U) == 0) keys.data()[k] = std::byte{0x42};
  }
  return keys;
}

TEST(Sort, BytesThatAreAlikeInAllKeys) {
  constexpr std::uint64_t size = 3001;
  const HostArray positions = counting(u32, size);
  for (unsigned bytes = 0; bytes < 16; ++bytes) {
    HostArray keys = varying_in(f32, size, bytes);
    EXPECT_TRUE(sorts_pairs(tiny_queue(), keys, positions, bytes % 3 == 0)) << bytes;

    const AnyArray own_keys = upload(keys, tiny_queue());
    const AnyArray own_values = upload(positions, tiny_queue());
    sort_by_key_into(tiny_queue(), own_keys, own_values, own_keys, own_values);
    EXPECT_TRUE(same(own_keys, keys.take(sorted_order(keys)))) << bytes;
    EXPECT_TRUE(same(own_values, positions.take(sorted_order(keys)))) << bytes;

    keys.set_bits(bytes % 2 == 0 ? 0 : size - 1, 0x41414141);
    EXPECT_TRUE(sorts_pairs(tiny_queue(), keys, positions)) << bytes << " and one key unlike the rest";
  }
}

TEST(Sort, SmallIntegersOfBothSigns) {
  for (const Real large : {127, 128, 255, 256, 65'535, 65'536, 16'777'216}) {
    const HostArray keys = numbers(i32, {5, -1, large, 0, -large, -large - 1, -7}).cycled(1000);
    for (const bool descending : {false, true})
      EXPECT_TRUE(sorts_pairs(queue(), keys, counting(u32, 1000), descending)) << large;
  }
}

TEST(Sort, ZerosTieAndNaNsComeLast) {
  HostArray keys = numbers(f32, {not_a_number, 0.0L, infinity, -0.0L, 0, -infinity, two_to(-149), 0.0L, -1});
  keys.set_bits(4, 0xff800001);
  const AnyArray positions = upload(counting(u32, 9), tiny_queue());
  const AnyArray input = upload(keys, tiny_queue());
  const auto rising = sort_by_key(tiny_queue(), input, positions);
  EXPECT_TRUE(same(rising.values, numbers(u32, {5, 8, 1, 3, 7, 6, 2, 0, 4})));
  EXPECT_TRUE(same(rising.keys, keys.take({5, 8, 1, 3, 7, 6, 2, 0, 4})));
  EXPECT_TRUE(same(sort_by_key(tiny_queue(), input, positions, {.descending = true}).values,
                   numbers(u32, {0, 4, 2, 6, 1, 3, 7, 8, 5})));
}

TEST(Sort, InPlaceAndIntoViews) {
  const HostArray keys = any_bits(f32, 3001);
  const HostArray values = counting(u32, 3001);
  const auto order = sorted_order(keys);
  const Array<float> own_keys(upload(keys, tiny_queue()));
  const GuardedOutput out(u32, 3001, 16, tiny_queue());
  const SortedPairs<Array<float>, Array<std::uint32_t>> sorted = sort_by_key_into(
      tiny_queue(), own_keys, upload(values, tiny_queue()), own_keys, Array<std::uint32_t>(out.view()));
  EXPECT_TRUE(same(sorted.keys, keys.take(order)));
  EXPECT_TRUE(out.holds_only(values.take(order)));

  const HostArray bytes = any_bits(i8, 3001);
  const Array<std::int8_t> own_bytes(upload(bytes, tiny_queue()));
  EXPECT_TRUE(same(sort_into(tiny_queue(), own_bytes, own_bytes), bytes.take(sorted_order(bytes))));
  EXPECT_TRUE(same(sort(tiny_queue(), own_bytes), bytes.take(sorted_order(bytes))));
}

TEST(Sort, WideValuesAtOddOffsets) {
  if (!full_run()) GTEST_SKIP() << "only in a full run";
  const HostArray keys = any_bits(i16, many);
  const auto order = sorted_order(keys);
  for (const Type type : {Type(u8), Type(f64), Type(f32, 4), Type(f64, 16)}) {
    const HostArray values = sample(type, many);
    const GuardedOutput keys_out(i16, many, 3);
    const GuardedOutput values_out(type, many, 1);
    sort_by_key_into(queue(), upload_at(1, keys), upload_at(3, values), keys_out.view(), values_out.view());
    EXPECT_TRUE(keys_out.holds_only(keys.take(order)));
    EXPECT_TRUE(values_out.holds_only(values.take(order)));
  }
}

TEST(Sort, MovesStructs) {
  const HostArray keys = any_bits(u8, 1003);
  const std::vector<Affine> maps = sample_maps(1003);
  std::vector<Affine> expected;
  for (const std::uint64_t position : sorted_order(keys)) expected.push_back(maps[position]);
  const Array<std::uint8_t> on_device(upload(keys, tiny_queue()));
  EXPECT_EQ(sort_by_key(tiny_queue(), on_device, to_device(tiny_queue(), maps)).values.to_vector(), expected);
}

TEST(Sort, DroppedKeysAreLeftOut) {
  const HostArray table = any_bits(f32, 700);
  const HostArray ids = sample_indices(i32, 3001, 1000);
  const auto kept = positions_where(ids, [](Real id) { return id < 700; });
  const HostArray keys = gathered(table, ids.take(kept));
  const auto order = sorted_order(keys);

  const auto gather_with = [&](OutOfRange rule) {
    return gather(upload(table, tiny_queue()), upload(ids, tiny_queue()), {.out_of_range = rule});
  };
  const AnyInput positions = generate(3001, u32, "i");
  const auto sorted = sort_by_key(tiny_queue(), gather_with(OutOfRange::drop), positions);
  EXPECT_TRUE(same(sorted.keys, keys.take(order)));
  EXPECT_TRUE(same(sorted.values, counting(u32, 3001).take(kept).take(order)));
  const GuardedOutput out(f32, 3001, 16, tiny_queue());
  const GuardedOutput places(u32, 3001, 16, tiny_queue());
  EXPECT_EQ(
      sort_by_key_into(tiny_queue(), gather_with(OutOfRange::drop), positions, out.view(), places.view())
          .keys.size(),
      kept.size());
  EXPECT_TRUE(out.holds_only(keys.take(order)));

  const std::uint64_t first_bad = positions_where(ids, [](Real id) { return id >= 700; }).front();
  EXPECT_TRUE(reports_bad_index(ids, first_bad, [&] {
    sort_by_key(tiny_queue(), gather_with(OutOfRange::error), positions).values.wait();
  }));
}

TEST(Sort, RefusesMisuse) {
  const AnyArray ints(queue(), i32, 20);
  const AnyArray first = ints.slice(0, 10);
  const AnyArray other(queue(), i32, 10);
  EXPECT_TRUE(refused("keys", [&] { sort(queue(), AnyArray(queue(), Type(f32, 4), 10)); }));
  EXPECT_TRUE(refused("values", [&] { sort_by_key(queue(), ints, other); }));
  EXPECT_TRUE(refused("out", [&] { sort_into(queue(), ints, other); }));
  EXPECT_TRUE(refused("out", [&] { sort_into(queue(), other, AnyArray(queue(), u32, 10)); }));
  EXPECT_TRUE(refused("out: it overlaps keys", [&] { sort_into(queue(), first, ints.slice(1, 10)); }));
  EXPECT_TRUE(refused("values_out", [&] { sort_by_key_into(queue(), first, first, other, other); }));
}

// Only the simulator notices a kernel that reads such a buffer.
TEST(Simulated, SortNeverReadsAWriteOnlyOutput) {
  const Queue& on = tiny_queue();
  const HostArray keys = any_bits(f32, 9);
  const HostArray values = counting(u32, 9);
  const auto buffer = make_buffer(on.context(), CL_MEM_WRITE_ONLY, 9 * sizeof(float));
  const AnyArray out(on, f32, buffer.get(), 9);
  const auto sorted = sort_by_key_into(on, upload(keys, on), upload(values, on), out, AnyArray(on, u32, 9));
  EXPECT_TRUE(same(sorted.keys, keys.take(sorted_order(keys))));
}

TEST(Simulated, Sort) {
  for (const std::uint64_t size : {1, 333}) {
    EXPECT_TRUE(sorts_pairs(tiny_queue(), any_bits(f32, 50).cycled(size), counting(u32, size)));
  }
}

}  // namespace
}  // namespace cltally::test
