// The CUDA backend as a user's program meets it. These run on NVIDIA's driver and on the stand-in.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <iostream>
#include <numeric>
#include <thread>
#include <utility>

#include "backend/cuda/driver.hpp"
#include "cltally/cltally.h"
#include "cltally/cltally.hpp"

namespace cltally {
namespace {

using detail::cuda::driver;
using Integers = std::vector<std::int32_t>;
using Longs = std::vector<std::int64_t>;

constexpr std::size_t length = 3001;
constexpr std::uint64_t bins = 7;

template <class Result = int, class... Arguments>
Result call(const char* name, Arguments... arguments) {
  void* function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

bool is_stand_in() { return dlsym(dlopen("libcuda.so.1", RTLD_NOW), "stand_in_alive") != nullptr; }

Integers indices(std::int32_t seed) {
  Integers made(length);
  for (std::size_t k = 0; k < length; ++k) made[k] = static_cast<std::int32_t>((k * k / 3 + seed * k) % bins);
  return made;
}

Longs counts_of(const Integers& index) {
  Longs counts(bins);
  for (const std::int32_t each : index) ++counts[each];
  return counts;
}

Longs prefixes_of(const Integers& terms) {
  Longs prefixes(terms.begin(), terms.end());
  std::partial_sum(prefixes.begin(), prefixes.end(), prefixes.begin());
  return prefixes;
}

Longs longs(const AnyArray& array) { return Array<std::int64_t>(array).to_vector(); }

template <class Error, class Work>
std::string message_of(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

#define EXPECT_SAYS(Error, words, work) \
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, words, message_of<Error>([&] { (void)(work); }))

/// A stream and memory of the user's, in the primary context.
class Cuda : public ::testing::Test {
 protected:
  void SetUp() override {
    CUctx_st* context = nullptr;
    driver().cuDevicePrimaryCtxRetain(&context, 0);
    in_context_.emplace(context);
    driver().cuStreamCreate(&stream_, 1);
    driver().cuMemAlloc(&memory_, 4 * (length + 1));
    queue_.emplace(cuda_queue(stream_));
  }

  void TearDown() override {
    if (graph_ != nullptr) destroy_graph();
    queue().wait();
    queue_.reset();
    driver().cuMemFree(memory_);
    driver().cuStreamDestroy(stream_);
  }

  [[nodiscard]] const Queue& queue() const {
    return queue_.value();
  }  // NOLINT(bugprone-unchecked-optional-access)
  [[nodiscard]] CUstream_st* stream() const { return stream_; }
  /// It is not aligned for vectors.
  [[nodiscard]] std::int32_t* pointer() const { return static_cast<std::int32_t*>(memory_) + 1; }
  [[nodiscard]] AnyArray input() const { return cuda_array(queue(), pointer(), length); }

  void write(const Integers& values) const {
    driver().cuMemcpyHtoDAsync(pointer(), values.data(), 4 * length, stream_);
  }

  template <class Work>
  void capture(const Work& work) {
    ASSERT_EQ(call("cuStreamBeginCapture_v2", stream_, 0), 0);
    work();
    ASSERT_EQ(call("cuStreamEndCapture", stream_, &graph_), 0);
    ASSERT_EQ(call("cuGraphInstantiateWithFlags", &executable_, graph_, std::uint64_t{0}), 0);
  }

  void replay() const { ASSERT_EQ(call("cuGraphLaunch", executable_, stream_), 0); }

  void destroy_graph() {
    call("cuGraphExecDestroy", executable_);
    call("cuGraphDestroy", std::exchange(graph_, nullptr));
  }

 private:
  std::optional<detail::cuda::InContext> in_context_;
  CUstream_st* stream_ = nullptr;
  void* memory_ = nullptr;
  std::optional<Queue> queue_;
  void* graph_ = nullptr;
  void* executable_ = nullptr;
};

BincountOptions counting() { return {.bins = bins, .type = Scalar::i64}; }

TEST_F(Cuda, WorksOnTheUsersStreamAndMemory) {
  write(indices(1));
  const AnyArray prefixes = scan(queue(), input());
  Longs found(length);
  driver().cuMemcpyDtoHAsync(found.data(), cuda_pointer(prefixes).get(), 8 * length, stream());
  driver().cuStreamSynchronize(stream());
  EXPECT_EQ(found, prefixes_of(indices(1)));
  EXPECT_EQ(cuda_stream(queue()), stream());
  EXPECT_EQ(cuda_pointer(input()).get(), pointer());
  EXPECT_EQ(cuda_device(queue()), 0U);
}

TEST_F(Cuda, WorksFromC) {
  write(indices(2));
  cltally_queue* borrowed = nullptr;
  cltally_array* values = nullptr;
  cltally_array* prefixes = nullptr;
  ASSERT_EQ(cltally_queue_wrap_cuda(stream(), nullptr, &borrowed), CLTALLY_OK);
  ASSERT_EQ(cltally_array_wrap_cuda(borrowed, CLTALLY_INT32, pointer(), length, &values), CLTALLY_OK);
  ASSERT_EQ(cltally_scan(borrowed, values, nullptr, &prefixes), CLTALLY_OK);
  void* result = nullptr;
  CUstream_st* used = nullptr;
  ASSERT_EQ(cltally_array_cuda_pointer(prefixes, &result), CLTALLY_OK);
  ASSERT_EQ(cltally_queue_cuda_stream(borrowed, &used), CLTALLY_OK);
  Longs found(length);
  driver().cuMemcpyDtoHAsync(found.data(), result, 8 * length, used);
  driver().cuStreamSynchronize(stream());
  EXPECT_EQ(found, prefixes_of(indices(2)));
  cltally_array_release(prefixes);
  cltally_array_release(values);
  cltally_queue_release(borrowed);
}

TEST_F(Cuda, AThreadNeedsNoContextAndKeepsNone) {
  write(indices(3));
  std::thread([&] {
    EXPECT_EQ(longs(scan(queue(), input())), prefixes_of(indices(3)));
    CUctx_st* current = nullptr;
    driver().cuCtxGetCurrent(&current);
    EXPECT_EQ(current, nullptr);
  }).join();
}

TEST_F(Cuda, RefusesMisuse) {
  Integers on_host(4);
  EXPECT_SAYS(UsageError, "pointer: it is null", cuda_array<float>(queue(), nullptr, 1));
  EXPECT_SAYS(UsageError, "not aligned", cuda_array(queue(), Scalar::i64, pointer(), 1));
  EXPECT_SAYS(UsageError, "not in memory", cuda_array(queue(), on_host.data(), 4));
  EXPECT_SAYS(UsageError, "overlaps",
              scan_into(queue(), input().slice(0, 9), cuda_array(queue(), pointer() + 1, 9)));
  EXPECT_SAYS(UsageError, "must end in a number", Queue({.device = "cuda:x"}));
  EXPECT_SAYS(DeviceError, "no CUDA device 99", Queue({.device = "cuda:99"}));
  EXPECT_SAYS(CompileError, "nonsense", select(queue(), input(), "nonsense(x)"));
  EXPECT_EQ(queue().native(), nullptr);
  EXPECT_EQ(input().native(), nullptr);

  const Queue on_opencl({.device = "0"});
  EXPECT_SAYS(UsageError, "on OpenCL", cuda_array(on_opencl, pointer(), 1));
  EXPECT_SAYS(UsageError, "another context", scan(on_opencl, input()));
  EXPECT_SAYS(UsageError, "another context", scan(queue(), to_device(on_opencl, on_host)));
}

TEST_F(Cuda, ResultsAndScratchComeFromTheAllocator) {
  std::vector<std::weak_ptr<void>> given;
  bool is_empty = false;
  const auto allocate = [&](Type type, std::uint64_t size, bool /*is_kept*/) {
    if (is_empty) return std::shared_ptr<void>();
    std::shared_ptr<void> memory = cuda_pointer(AnyArray(queue(), type, size));
    given.push_back(memory);
    return memory;
  };
  write(indices(4));
  {
    const Queue lent = cuda_queue(stream(), {.allocator = {allocate}});
    const AnyArray prefixes = scan(lent, input());
    EXPECT_EQ(longs(prefixes), prefixes_of(indices(4)));
    ASSERT_GE(given.size(), 2U);
    EXPECT_EQ(given.front().lock(), cuda_pointer(prefixes));
    is_empty = true;
    EXPECT_SAYS(DeviceError, "the allocator lacks", scan(lent, input()));
  }
  for (const auto& each : given) EXPECT_TRUE(each.expired());
}

TEST_F(Cuda, AGraphReplaysOnChangedInput) {
  std::vector<AnyArray> results;
  write(indices(0));
  const AnyArray before = scan(queue(), input());
  capture([&] {
    // This queue, its programs and its scratch memory are gone before the first replay.
    const Queue passing = cuda_queue(stream());
    results = {scan(passing, input()), scan(queue(), input()), bincount(passing, input(), counting())};
  });
  queue().trim();
  for (const std::int32_t seed : {1, 2, 3}) {
    write(indices(seed));
    replay();
    EXPECT_EQ(longs(results[0]), prefixes_of(indices(seed)));
    EXPECT_EQ(longs(results[1]), prefixes_of(indices(seed)));
    EXPECT_EQ(longs(results[2]), counts_of(indices(seed)));
    EXPECT_EQ(longs(scan(queue(), input())), prefixes_of(indices(seed)));
  }
}

TEST_F(Cuda, ACallThatWaitsSaysSoAndSparesTheCapture) {
  std::optional<AnyArray> counts;
  // Their errors have yet to be fetched.
  write(indices(1));
  for (int round = 0; round < 5; ++round) bincount(queue(), input(), counting());
  capture([&] {
    EXPECT_SAYS(UsageError, "cannot be captured", bincount(queue(), input()));
    EXPECT_SAYS(UsageError, "cannot be captured", scan(queue(), input()).wait());
    EXPECT_SAYS(UsageError, "cannot be captured", queue().finish());
    counts = bincount(queue(), input(), counting());
  });
  write(indices(5));
  replay();
  EXPECT_EQ(longs(counts.value()), counts_of(indices(5)));  // NOLINT(bugprone-unchecked-optional-access)
  EXPECT_NO_THROW(queue().finish());
}

TEST_F(Cuda, ABadIndexInOneReplayOutlastsTheNext) {
  capture([&] { bincount(queue(), input(), counting()); });
  Integers bad = indices(1);
  bad[77] = 9;
  for (const Integers& index : {indices(1), bad, indices(2)}) {
    write(index);
    replay();
  }
  EXPECT_SAYS(IndexError, "index 9 at position 77", queue().finish());
  EXPECT_NO_THROW(queue().finish());
}

TEST_F(Cuda, AnErrorThatNobodyReadsIsFoundWithoutWaiting) {
  Integers bad = indices(1);
  bad[5] = -1;
  write(bad);
  bincount(queue(), input(), counting());
  request_errors(queue());
  driver().cuStreamSynchronize(stream());
  EXPECT_SAYS(IndexError, "index -1 at position 5", throw_known_error(queue()));
  EXPECT_NO_THROW(queue().finish());
}

class StandIn : public Cuda {
 protected:
  void SetUp() override {
    Cuda::SetUp();
    if (!is_stand_in()) GTEST_SKIP() << "NVIDIA's driver cannot be told to fail";
  }

  static std::int64_t alive() { return call<std::int64_t>("stand_in_alive"); }
};

TEST_F(StandIn, CallsDoNotWait) {
  write(indices(1));
  const auto work = [&] {
    for (int round = 0; round < 100; ++round) bincount(queue(), input(), counting());
  };
  work();
  const auto before = call<std::int64_t>("stand_in_waits");
  work();
  EXPECT_EQ(call<std::int64_t>("stand_in_waits"), before);
}

TEST_F(StandIn, AGraphsMemoryEndsWithIt) {
  const auto capture_and_destroy = [&] {
    capture([&] { scan(queue(), input()); });
    const std::int64_t with_graph = alive();
    destroy_graph();
    queue().finish();
    EXPECT_LT(alive(), with_graph);
    return alive();
  };
  const std::int64_t first = capture_and_destroy();
  EXPECT_EQ(capture_and_destroy(), first);
}

TEST_F(StandIn, AnyFailureIsAnErrorAndLeavesNothingBehind) {
  constexpr int out_of_memory = 2;
  const Integers index = indices(6);
  const auto work = [&](const Queue& on) {
    const AnyArray values = to_device(on, index);
    EXPECT_EQ(longs(bincount(on, values, counting())), counts_of(index));
    EXPECT_EQ(longs(scan(on, values)), prefixes_of(index));
  };
  work(queue());
  const std::int64_t before = alive();
  std::int64_t errors = 0;
  bool has_failed = true;
  for (std::int64_t calls = 0; has_failed; ++calls) {
    SCOPED_TRACE(calls);
    {
      const Queue on({.device = "cuda:0"});
      call<bool>("stand_in_fail_after", calls, out_of_memory);
      errors +=
          message_of<DeviceError>([&] { work(on); }).find("lacks the memory") != std::string::npos ? 1 : 0;
      has_failed = call<bool>("stand_in_fail_after", std::int64_t{-1}, 0);
      work(on);
    }
    ASSERT_EQ(alive(), before);
  }
  EXPECT_GT(errors, 20);
}

}  // namespace
}  // namespace cltally

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  try {
    cltally::detail::cuda::driver();
  } catch (const cltally::DeviceError& error) {
    std::cout << "Skipped: " << error.what() << '\n';
    return 77;
  }
  return RUN_ALL_TESTS();
}
