// Bounded append from users' kernels.
#include <algorithm>
#include <numeric>

#include "support/harness.hpp"
#include "support/user_kernel.hpp"

namespace cltally::test {
namespace {

const char* const source = R"(
#include <cltally.cl>

// Every `step`th work-item appends (its number / 2, its number).
kernel void pairs(uint step, global float* weights, global uint* cells, uint offset, global cltally_list* list) {
  local cltally_space space;
  const uint i = get_global_id(0);
  ulong slot;
  if (cltally_append(list, i % step == 0, &slot, &space)) {
    weights[offset + slot] = i * 0.5f;
    cells[offset + slot] = i;
  }
}

// Work-item i appends 4 * i + k for each k below i % 4, twice over.
kernel void runs(global uint* out, global cltally_list* list) {
  local cltally_space space;
  const uint i = get_global_id(0);
  for (uint round = 0; round < 2; ++round) {
    const cltally_slots own = cltally_reserve(list, i % 4, &space);
    for (uint k = 0; k < own.count; ++k) out[own.first + k] = 4 * i + k;
  }
}

kernel void greedy(global uint* out, global cltally_list* list) {
  local cltally_space space;
  const cltally_slots own = cltally_reserve(list, UINT_MAX, &space);
  for (uint k = 0; k < own.count; ++k) atomic_inc(out + own.first + k);
})";

void append_pairs(const UserProgram& program, const AppendList& list, std::size_t groups,
                  std::uint32_t step) {
  program.launch("pairs", groups, {63}, step, list.column(0), list.column(1),
                 static_cast<std::uint32_t>(list.column(0).offset()), list.counter());
}

/// The pairs are intact, and no two come from one work-item.
void expect_pairs(const Selection& appended, std::uint64_t count, std::uint64_t needed, std::uint32_t step) {
  EXPECT_EQ(appended.needed(), needed);
  const std::vector<float> weights = appended.kept<float>(0).to_vector();
  const std::vector<std::uint32_t> cells = appended.kept<std::uint32_t>(1).to_vector();
  ASSERT_EQ(cells.size(), count);
  std::vector<bool> seen(needed);
  for (std::size_t k = 0; k < cells.size(); ++k) {
    ASSERT_EQ(weights[k], static_cast<float>(cells[k]) / 2);
    ASSERT_EQ(cells[k] % step, 0U);
    ASSERT_FALSE(seen.at(cells[k] / step));
    seen[cells[k] / step] = true;
  }
}

void expect_the_job(std::size_t groups, std::uint64_t capacity) {
  const UserProgram program(queue(), source);
  const GuardedOutput weights(f32, capacity);
  const GuardedOutput cells(u32, capacity + 5);
  AppendList list(queue(), {weights.view(), cells.view()});
  for (int run = 0; run < 2; ++run) {
    const Selection appended = list.run([&] { append_pairs(program, list, groups, 1); });
    expect_pairs(appended, capacity, 63 * groups, 1);
    EXPECT_TRUE(weights.holds_only(download(appended.kept(0))));
    EXPECT_TRUE(cells.holds_only(download(appended.kept(1))));
  }
}

TEST(Append, Keeps768Of4032PairsAndWritesNothingBeyond) { expect_the_job(64, 768); }
TEST(Simulated, Append) { expect_the_job(5, 100); }

TEST(Append, CapacitiesAroundTheNumberNeeded) {
  const UserProgram program(queue(), source);
  for (const std::uint64_t capacity : {0, 1, 8999, 9000, 9001}) {
    AppendList list(queue(), {f32, u32}, capacity);
    append_pairs(program, list, 1000, 7);
    expect_pairs(list.result(), std::min<std::uint64_t>(capacity, 9000), 9000, 7);
  }
}

TEST(Append, GrowsAndRunsAgain) {
  const UserProgram program(queue(), source);
  AppendList list(queue(), {f32, u32}, 10);
  int launches = 0;
  const auto launch = [&] {
    ++launches;
    append_pairs(program, list, 64, 1);
  };
  expect_pairs(list.run(launch, {.grow = true, .max_capacity = 100}), 100, 4032, 1);
  EXPECT_EQ(launches, 2);
  expect_pairs(list.run(launch, {.grow = true}), 4032, 4032, 1);
  EXPECT_EQ(launches, 4);
  expect_pairs(list.run(launch, {.grow = true}), 4032, 4032, 1);
  EXPECT_EQ(launches, 5);
}

TEST(Append, SeveralRecordsFromEachWorkItemFeedAFurtherCall) {
  const UserProgram program(queue(), source);
  AppendList list(queue(), {u32}, 5000);
  const Selection appended =
      list.run([&] { program.launch("runs", 4, {300}, list.column(0), list.counter()); });
  list.reset();
  HostArray expected(i64, 4800);
  for (std::uint64_t k = 0; k < 4800; ++k) expected.set(k, k % 4 < k / 4 % 4 ? 2 : 0);
  EXPECT_TRUE(same(bincount(queue(), appended.input(), {.bins = 4800}), expected));
  EXPECT_EQ(appended.needed(), 3600U);
  EXPECT_EQ(list.result().needed(), 0U);
}

TEST(Append, CountsBeyond32BitsAndGivesNoSlotTwice) {
  const UserProgram program(queue(), source);
  AppendList list(queue(), {upload(filled(u32, 1000, 0))});
  program.launch("greedy", 50, {3}, list.column(0), list.counter());
  EXPECT_EQ(list.result().needed(), 150 * std::uint64_t{UINT32_MAX});
  EXPECT_TRUE(same(list.result().kept(), filled(u32, 1000, 1)));
}

TEST(Append, NeedsNoEventsOnAnOutOfOrderQueue) {
  const Queue unordered(make_command_queue(queue(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).get(),
                        queue().path());
  const UserProgram program(unordered, source);
  AppendList list(unordered, {f32, u32}, 30'000);
  for (std::uint32_t step : {1, 3, 7, 9}) {
    const std::uint64_t needed = 63'000 / step;
    expect_pairs(list.run([&] { append_pairs(program, list, 1000, step); }),
                 std::min<std::uint64_t>(needed, 30'000), needed, step);
  }
}

TEST(Append, RefusesMisuse) {
  const AnyArray array(queue(), u32, 10);
  const auto read_only = make_buffer(queue().context(), CL_MEM_READ_ONLY, 40);
  EXPECT_TRUE(refused("overlaps", [&] { AppendList(queue(), {array, array.slice(5, 5)}); }));
  EXPECT_TRUE(
      refused("read-only", [&] { AppendList(queue(), {AnyArray(queue(), u32, read_only.get(), 10)}); }));
  EXPECT_TRUE(refused("columns", [&] { AppendList(queue(), std::vector<AnyArray>{}); }));
  AppendList list(queue(), {array});
  EXPECT_TRUE(refused("column", [&] { (void)list.column(1); }));
  EXPECT_TRUE(refused("launch", [&] { list.run({}); }));
  EXPECT_THROW(list.reserve(std::uint64_t{1} << 60U), Error);
  EXPECT_EQ(list.capacity(), 10U);
}

}  // namespace
}  // namespace cltally::test
