// Every rank makes the whole input, takes its part, and compares its results with the oracle's for the whole.
#include <stdexcept>

#include "cltally/mpi.hpp"
#include "support/binning_oracle.hpp"
#include "support/moment_oracle.hpp"
#include "support/parts.hpp"
#include "support/variables.hpp"

namespace cltally::test {
namespace {

/// Tests must make the same collective calls on all ranks, so none may use ASSERT.
class AcrossRanks : public ::testing::Test {
 protected:
  AcrossRanks() { MPI_Comm_size(MPI_COMM_WORLD, &size); }

  /// Parts grow with the rank. Rank `empty` gets nothing, unless it is alone.
  [[nodiscard]] HostArray part_of(const HostArray& whole, int empty = -1) const {
    const auto share_below = [&](int end) {
      std::uint64_t share = 0;
      for (int rank = 0; rank < end; ++rank) share += rank == empty && size > 1 ? 0 : rank + 1;
      return share;
    };
    const auto start_of = [&](int rank) { return whole.size() * share_below(rank) / share_below(size); };
    return whole.slice(start_of(world.rank()), start_of(world.rank() + 1) - start_of(world.rank()));
  }

  [[nodiscard]] bool is_last() const { return world.rank() == size - 1; }

  mpi::Communicator world{MPI_COMM_WORLD};
  int size = 0;
};

TEST_F(AcrossRanks, SumsScansAndBinsHaveTheBitsOfOneCall) {
  const HostArray index = sample_indices(i32, 10'007, 23, Skew::sorted);
  for (int empty = -1; empty < size; ++empty) {
    for (const auto& [type, spread] :
         {std::pair(f64, Spread::cancelling), {f64, Spread::growing}, {i32, Spread::wide}}) {
      SCOPED_TRACE(describe(spread) + ", empty rank " + std::to_string(empty));
      const HostArray terms = sample(type, index.size(), spread);
      const HostArray own = part_of(terms, empty);
      EXPECT_TRUE(same(HostArray(sum(world, queue(), upload(own))), exact_sum(terms)));
      EXPECT_TRUE(is_found(Extreme::argmax, argmax(world, queue(), on_host(own)), terms));
      EXPECT_TRUE(same(scan(world, queue(), upload(own), {.initial = 7}),
                       part_of(exact_scan(terms, {.initial = 7}), empty)));
      HostArray prefixes(default_total(type), own.size());
      scan_into(world, queue(), on_host(own), to_host(prefixes));
      EXPECT_TRUE(same(prefixes, part_of(exact_scan(terms), empty)));
      EXPECT_TRUE(same(bincount(world, queue(), upload(part_of(index, empty)), upload(own)),
                       exact_bincount(index, terms, HostArray(default_total(type), 23))));
    }
  }
}

TEST_F(AcrossRanks, NothingIsRoundedBetweenRanks) {
  for (const HostArray& terms : hard_sums(f64)) {
    const AnyArray own = upload(part_of(terms));
    EXPECT_TRUE(same(HostArray(sum(world, queue(), own)), exact_sum(terms)));
    EXPECT_TRUE(same(scan(world, queue(), own), part_of(exact_scan(terms))));
    EXPECT_TRUE(same(bincount(world, queue(), upload(HostArray(i32, own.size())), own, {.bins = 1}),
                     exact_sum(terms)));
  }
}

TEST_F(AcrossRanks, MomentsHaveTheBitsOfOneCall) {
  const HostArray terms = sample(f64, 1009, Spread::growing);
  EXPECT_TRUE(same(HostArray(deviation(world, queue(), upload(part_of(terms, 1)), {.ddof = 1})),
                   true_moments(
                       terms, 1, [](std::uint64_t) { return 0; }, 1)
                       .deviation));
}

TEST_F(AcrossRanks, TheFirstOfEqualsAndTheFirstNanWin) {
  for (const HostArray& few :
       {numbers(f64, {-0.0L, 0.0L}), numbers(f64, {-infinity}), numbers(f64, {1, not_a_number})}) {
    const HostArray values = few.cycled(20);
    const AnyArray own = upload(part_of(values, 0));
    EXPECT_TRUE(is_found(Extreme::argmax, argmax(world, queue(), own), values));
    EXPECT_TRUE(same(HostArray(max(world, queue(), own).value_or(0)), extreme_of(End::high, values)));
  }
}

TEST_F(AcrossRanks, AllMayBeEmpty) {
  const AnyArray none = upload(HostArray(f64, 0));
  EXPECT_TRUE(same(HostArray(sum(world, queue(), none)), HostArray(f64, 1)));
  EXPECT_FALSE(argmax(world, queue(), none));
  EXPECT_TRUE(scan(world, queue(), none).empty());
  EXPECT_TRUE(bincount(world, queue(), upload(HostArray(i32, 0)), none).empty());
}

TEST_F(AcrossRanks, AccumulatorsAreReducedAndGoOn) {
  const HostArray values = sample(f64, 999);
  const HostAxis axis = {joined({values, values}), {-1, 0, 3}};
  HistogramAccumulator counts(queue(), {Edges(axis.edges)});
  counts.add({upload(part_of(values))});
  counts.all_reduce(world);
  counts.add({upload(values)});
  EXPECT_EQ(counts.size(), 2 * values.size());
  EXPECT_TRUE(same(counts.result(), exact_counts(bins_of({axis}), HostArray(i64, 2))));
}

TEST_F(AcrossRanks, BinsPassTheLengthOfOneCollective) {
  if (size != 2) GTEST_SKIP() << "once is enough";
  constexpr std::uint64_t bins = (1U << 24U) + 2;
  const AnyArray counts =
      bincount(world, queue(), upload(numbers(i32, {bins - 3, bins - 1})), {.bins = bins});
  EXPECT_TRUE(same(counts.slice(bins - 4, 4), numbers(i64, {0, 2, 0, 2})));
}

TEST_F(AcrossRanks, ABadIndexOnOneRankFailsOnAll) {
  for (const std::uint64_t position : {3, 555, 999}) {
    HostArray index = sample_indices(i32, 1'000, 10);
    index.set(999, 10);
    index.set(position, -2);
    const AnyArray own = upload(part_of(index));
    EXPECT_TRUE(reports_bad_index(index, position, [&] { bincount(world, queue(), own, {.bins = 10}); }));
    const AnyInput values = gather(upload(sample(f64, 10)), own);
    EXPECT_TRUE(reports_bad_index(index, position, [&] { sum(world, queue(), values); }));
    EXPECT_TRUE(reports_bad_index(index, position, [&] { scan(world, queue(), values); }));
    EXPECT_TRUE(reports_bad_index(index, position, [&] { argmax(world, queue(), values); }));
  }
}

TEST_F(AcrossRanks, AnyOtherFailureOnOneRankFailsOnAll) {
  const AnyArray index = upload(counting(i32, 4));
  EXPECT_TRUE(
      refused("weights", [&] { bincount(world, queue(), index, upload(sample(f64, is_last() ? 5 : 4))); }));
  EXPECT_THROW(sum(world, queue(), transform(index, i32, is_last() ? "x +" : "x")), CompileError);

  // The last rank has room for its own totals, but not for the limbs that rank 0 brings.
  const Queue on = is_last() ? masked_queue("allocation=65536") : queue();
  const HostArray weights = world.rank() == 0 ? numbers(f64, {1e-300, 1e300, 1, 1}) : filled(f64, 4, 1);
  EXPECT_THROW(bincount(world, on, upload(counting(i32, 4), on), upload(weights, on), {.bins = 1'000}),
               DeviceError);

  try {
    together(world, [&] {
      if (is_last()) throw std::range_error("the file is missing" + std::string(10'000, '!'));
    });
    ADD_FAILURE() << "the failure went unnoticed";
  } catch (const std::runtime_error& error) {
    EXPECT_TRUE(std::string_view(error.what()).starts_with("the file is missing!"));
  }
  EXPECT_EQ(sum(world, queue(), index).as<int>(), 6 * size);
}

TEST_F(AcrossRanks, RanksThatDisagreeAreRefused) {
  EXPECT_TRUE(refused("null", [] { mpi::Communicator{MPI_COMM_NULL}; }));
  if (size == 1) return;
  const AnyArray index = upload(counting(i32, 4));
  EXPECT_TRUE(refused("ranks", [&] { sum(world, queue(), upload(sample(is_last() ? f64 : i32, 4))); }));
  EXPECT_TRUE(refused("ranks", [&] { bincount(world, queue(), index, {.bins = is_last() ? 4 : 5}); }));
  EXPECT_TRUE(refused("ranks", [&] {
    bincount(world, queue(), index, {.bins = is_last() ? std::optional(4) : std::nullopt});
  }));
  EXPECT_TRUE(refused("ranks", [&] { scan(world, queue(), index, {.initial = world.rank()}); }));
}

}  // namespace
}  // namespace cltally::test

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  ::testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  cltally::test::release_queues();
  MPI_Finalize();
  return status;
}
