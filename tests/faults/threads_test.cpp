// Many threads at once. This is a program of its own: the faulty driver's lock would hide races from
// ThreadSanitizer.
#include <future>
#include <latch>

#include "operations.hpp"
#include "support/binning_oracle.hpp"
#include "support/raw_opencl.hpp"

namespace cltally::test {
namespace {

constexpr std::size_t threads = 8;

void all_at_once(const std::function<void(std::size_t)>& job) {
  std::latch start(threads);
  std::vector<std::future<void>> running;
  running.reserve(threads);
  for (std::size_t thread = 0; thread < threads; ++thread) {
    running.push_back(std::async(std::launch::async, [&, thread] {
      start.arrive_and_wait();
      job(thread);
    }));
  }
  for (auto& thread : running) thread.get();
}

TEST(Threads, EachOpensAQueueAndMakesItsFirstCall) {
  const Operation& operation = operations().front();
  all_at_once([&](std::size_t) { EXPECT_TRUE(operation.is_right(operation.run(Queue()))); });
}

TEST(Threads, ShareAQueueForEveryOperation) {
  const Queue unordered(make_command_queue(queue(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).get());
  const std::vector<Operation>& all = operations();
  for (const Queue& on : {queue(), unordered}) {
    all_at_once([&](std::size_t thread) {
      for (std::size_t step = 0; step < all.size(); ++step) {
        // Pairs of threads keep in step, so that equal calls meet as well as different ones.
        const Operation& operation = all[(step + thread / 2) % all.size()];
        EXPECT_TRUE(operation.is_right(operation.run(on))) << operation.name;
        if (thread == 0 && on.usage().pooled_bytes != 0) on.trim();
      }
    });
  }
}

TEST(Threads, ShareResultsPlansAndEdgesBetweenQueues) {
  constexpr std::uint64_t bins = 4099;
  const HostArray index = sample_indices(i32, 1201, bins);
  const HostArray values = sample(f32, index.size());
  const HostArray prefixes = exact_scan(values);
  const HostArray totals = exact_bincount(index, prefixes, HostArray(f32, bins));
  const Edges edges({-9, 0, 0.5, 9});
  const HostArray counts = exact_counts(bins_of({{prefixes, edges.values()}}), HostArray(i64, edges.bins()));
  const Plan plan(queue(), upload(index), {.bins = bins});
  const AnyArray shared = scan(queue(), upload(values));
  all_at_once([&](std::size_t) {
    const Queue own;
    for (int round = 0; round < 5; ++round) {
      EXPECT_TRUE(same(histogram(own, shared, edges), counts));
      EXPECT_TRUE(same(plan(shared), totals));
      EXPECT_TRUE(same(shared, prefixes));
    }
  });
}

}  // namespace
}  // namespace cltally::test
