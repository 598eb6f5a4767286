// Whose memory is used, and how much.
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <random>
#include <span>
#include <vector>

#include "support/harness.hpp"
#include "support/raw_opencl.hpp"

namespace cltally::test {
namespace {

std::int64_t resident_bytes() {
  std::int64_t mapped = 0;
  std::int64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

TEST(Memory, AUsersBufferIsViewedAndRetained) {
  HostArray values = counting(i32, 1000);
  auto buffer = make_buffer(queue().context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, 4000, values.data());
  const Array<int> view(queue(), buffer.get(), 10, 3);
  EXPECT_EQ(view.native(), buffer.get());
  buffer.reset();
  EXPECT_EQ(sum(queue(), view).get(), 75);
  EXPECT_EQ(view.slice(8, 2).to_vector(), (std::vector{11, 12}));
}

TEST(Memory, ACopyDoesNotDependOnItsSource) {
  std::vector<int> values(many, 1);
  const auto copy = to_device(queue(), values);
  values.assign(many, 0);
  EXPECT_EQ(sum(queue(), copy).get(), static_cast<std::int64_t>(many));
}

TEST(Memory, BorrowedHostMemoryMayHaveAnyAlignment) {
  const HostArray values = sample(f32, 20'011);
  for (std::uint64_t skip = 0; skip <= 16; ++skip) {
    const HostArray rest = values.slice(skip, values.size() - skip);
    const AnyArray array = AnyArray::borrow(queue(), f32, values.data() + 4 * skip, rest.size());
    EXPECT_TRUE(same(sum(queue(), array), exact_sum(rest))) << skip;
    EXPECT_TRUE(same(scan(queue(), array), exact_scan(rest))) << skip;
  }
  EXPECT_EQ(sum(queue(), borrow(queue(), std::span<const float>())).get(), 0);
}

TEST(Memory, ACpuReadsBorrowedMemoryInPlace) {
  if (queue().device().kind != DeviceKind::cpu) GTEST_SKIP() << "other devices get a copy";
  const std::vector<int> values(many, 1);
  for (const std::size_t skip : {0U, 1U}) {
    const auto array = borrow(queue(), std::span(values).subspan(skip));
    const auto* start = info<const int*>(clGetMemObjectInfo, array.native(), CL_MEM_HOST_PTR);
    EXPECT_EQ(start + array.offset(), &values[skip]);
    EXPECT_EQ(sum(queue(), array).get(), static_cast<std::int64_t>(many - skip));
  }
}

TEST(Memory, NothingIsAllocatedOrCompiledAfterTheFirstCall) {
  const AnyArray values = upload(sample(f32, many, Spread::outliers));
  const AnyArray index = upload(sample_indices(i32, many, 100));
  const std::vector<std::function<void()>> calls{
      [&] { sum(queue(), values).wait(); },
      [&] { scan(queue(), values).wait(); },
      [&] { argmax(queue(), values).wait(); },
      [&] { (void)select(queue(), values, "x < 0").needed(); },
      [&] { bincount(queue(), index, values, {.bins = 100}).wait(); },
      [&] { bincount(queue(), index, values, {.bins = 70'001}).wait(); },
  };
  for (std::size_t call = 0; call < calls.size(); ++call) {
    queue().trim();
    calls[call]();
    const QueueUsage first = queue().usage();
    for (int again = 0; again < 10; ++again) calls[call]();
    EXPECT_EQ(queue().usage().buffers_allocated, first.buffers_allocated) << "call " << call;
    EXPECT_EQ(queue().usage().programs_compiled, first.programs_compiled) << "call " << call;
  }
}

TEST(Memory, AFirstCallIsExactWhetherOrNotItNeedsTheFallback) {
  if (queue().device().kind != DeviceKind::gpu) GTEST_SKIP() << "only a GPU compiles in the background";
  const HostArray plain = numbers(f32, {1, 2, 4});
  const HostArray hard = numbers(f32, {two_to(100), two_to(40), 7, -two_to(100), -two_to(40)});
  for (const auto& order : {std::vector{plain, hard}, std::vector{hard, plain}}) {
    // No cache can have this program.
    const std::string text = "x + (i == " + std::to_string(9 + std::random_device()() / 2) + ")";
    for (const HostArray& terms : order)
      EXPECT_EQ(sum(queue(), transform<float>(Array<float>(upload(terms)), text)).get(), 7);
  }
}

TEST(Memory, TrimEmptiesThePool) {
  scan(queue(), upload(sample(f32, many))).wait();
  EXPECT_GT(queue().usage().pooled_bytes, 0U);
  queue().trim();
  EXPECT_EQ(queue().usage().pooled_bytes, 0U);
  EXPECT_EQ(queue().usage().peak_scratch_bytes, 0U);
}

TEST(Memory, ScratchIsUnderOnePercentOfALargeInput) {
  if (std::getenv("CLTALLY_TUNING") != nullptr) GTEST_SKIP() << "only the usual tuning promises this";
  for (const Scalar type : {i32, f32, f64}) {
    const std::uint64_t bytes = std::uint64_t{1} << (full_run() ? 28 : 26);
    const AnyArray values = upload(sample(type, many).cycled(bytes / Type(type).size()));
    const auto scratch_of = [&](const std::function<void()>& call) {
      queue().trim();
      call();
      return queue().usage().peak_scratch_bytes;
    };
    const Expression above("x > limit", {{"limit", filled(type, 1, 1).value(0)}});
    SCOPED_TRACE(Type(type).name());
    EXPECT_LT(scratch_of([&] { sum(queue(), values).wait(); }), bytes / 100);
    EXPECT_LT(scratch_of([&] { (void)select(queue(), values, above).needed(); }), bytes / 100);
    EXPECT_LT(scratch_of([&] { scan(queue(), values, {.type = type}).wait(); }), bytes / 100);
    EXPECT_LT(scratch_of([&] { scan_into(queue(), values, values).wait(); }), bytes / 100);
  }
  queue().trim();
}

TEST(Memory, StaysFlatOverManySmallCalls) {
  const auto values = to_device(queue(), std::vector{1, 2, 3});
  const auto make_calls = [&](int calls) {
    for (int call = 1; call <= calls; ++call) {
      const Future<std::int64_t> total = sum(queue(), values);
      if (call % 50 == 0) {
        ASSERT_EQ(total.get(), 6);
      }
    }
  };
  // On some platforms each live event holds a reference to its queue.
  const auto references = [] {
    return info<cl_uint>(clGetCommandQueueInfo, queue().native(), CL_QUEUE_REFERENCE_COUNT);
  };
  make_calls(2000);
  const QueueUsage before = queue().usage();
  const std::int64_t resident = resident_bytes();
  const cl_uint referenced = references();

  make_calls(100'000);
  EXPECT_EQ(queue().usage().buffers_allocated, before.buffers_allocated);
  EXPECT_LT(resident_bytes() - resident, 8 << 20);
  EXPECT_LT(references(), referenced + 200);
}

TEST(Memory, LengthsAndPositionsPassTwoToThe32) {
  constexpr std::uint64_t size = (std::uint64_t{1} << 32) + 1;
  const auto limit = info<cl_ulong>(clGetDeviceInfo, queue().device().id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  if (queue().device().kind != DeviceKind::gpu || limit < 2 * size) {
    GTEST_SKIP() << "needs a GPU that allows buffers of 8 GiB";
  }
  HostArray host(u8, size);
  host.set(1, 1);
  host.set(size - 1, 1);
  const AnyArray values = upload(host);
  EXPECT_TRUE(same(sum(queue(), values), numbers(u64, {2})));
  EXPECT_TRUE(same(bincount(queue(), values, {.bins = 2}), numbers(i64, {size - 2, 2})));
  EXPECT_TRUE(same(
      select(queue(), values, "x", {.columns = {{.from = generate(size, u64, "i")}}, .capacity = 9}).kept(),
      numbers(u64, {1, size - 1})));
  EXPECT_EQ(select(queue(), values, "true", {.capacity = 1}).needed(), size);

  const AnyArray prefixes = scan_into(queue(), values, values);
  host = filled(u8, 1 << 20, 1).cycled(size);
  host.set(0, 0);
  host.set(size - 1, 2);
  EXPECT_TRUE(same(prefixes, host));
  EXPECT_EQ(argmax(queue(), prefixes).get().value().position, size - 1);
  EXPECT_TRUE(reports_bad_index(host, size - 1, [&] { bincount(queue(), prefixes, {.bins = 2}).wait(); }));
}

}  // namespace
}  // namespace cltally::test
