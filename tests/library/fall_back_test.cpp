// The portable path's single pass, where tiles never hear from earlier ones.
#include <numeric>

#include "support/variables.hpp"

namespace cltally::test {
namespace {

/// Every tile is silent; every third; and one in 50, which may lie beyond the first window.
const char* const silences[] = {"tiny,silent_tiles=1", "tiny,silent_tiles=3,patience=1", "silent_tiles=50"};

TEST(FallBack, AScanFinishesThoughItsPredecessorsNeverPost) {
  for (const char* silence : silences) {
    const Queue on = tuned_queue(silence, Path::portable);
    for (const Scalar type : {u32, i64}) {
      const HostArray terms = sample(type, many, Spread::full);
      EXPECT_TRUE(same(scan(on, upload(terms, on), {.initial = 7, .type = type}),
                       exact_scan(terms, {.initial = 7, .type = type})))
          << silence;
    }
  }
}

TEST(FallBack, FastFloatsGetTheSameBitsWhoeverAddsUpATile) {
  const ScanOptions fast = {.precision = Precision::fast};
  for (const Scalar type : some_of({f32, f64}, {f32})) {
    const HostArray terms = sample(type, many);
    const auto scanned = [&](const char* tuning) {
      const Queue on = tuned_queue(tuning, Path::portable);
      return download(scan(on, upload(terms, on), fast));
    };
    const HostArray undisturbed = scanned("tiny");
    EXPECT_TRUE(same(scanned(silences[0]), undisturbed));
    EXPECT_TRUE(same(scanned(silences[1]), undisturbed));
    EXPECT_TRUE(same(scanned(silences[2]), scanned("defaults")));
  }
}

TEST(FallBack, AGroupAddsUpASilentTileItself) {
  // Two tiles of 128. The terms tell which group read them, so the first tile's count only if group 1 did.
  const Queue on = tuned_queue(silences[0], Path::portable);
  const auto totals = scan<std::uint32_t>(on, generate<std::uint32_t>(256, "get_group_id(0)")).to_vector();
  EXPECT_EQ(totals[127], 0U);
  EXPECT_EQ(totals[255], 256U);
}

TEST(Simulated, FallBack) {
  const Queue on = tuned_queue(silences[1], Path::portable);
  const HostArray terms = sample(i64, 1000, Spread::full);
  EXPECT_TRUE(same(scan(on, upload(terms, on), {.type = i64}), exact_scan(terms)));
  EXPECT_EQ(partition(on, upload(terms, on), "i % 4 == 0").rest.needed(), 750U);
}

TEST(FallBack, ASelectAndAPartitionFinishToo) {
  const Queue on = tuned_queue(silences[1], Path::portable);
  std::vector<int> values(many);
  std::iota(values.begin(), values.end(), 0);
  std::vector<int> matching;
  std::vector<int> rest;
  for (const int x : values) {
    if (x % 5 != 0) (x % 7 < 3 ? matching : rest).push_back(x);
  }
  const auto input = filter(to_device(on, values), "x % 5 != 0");
  EXPECT_EQ(select(on, input, "x % 7 < 3").kept<int>().to_vector(), matching);
  const Partitioned sides = partition(on, input, "x % 7 < 3");
  EXPECT_EQ(sides.matching.kept<int>().to_vector(), matching);
  EXPECT_EQ(sides.rest.kept<int>().to_vector(), rest);
}

TEST(FallBack, AScanInPlaceNeverReadsATileAgain) {
  const Queue on = tuned_queue(silences[0], Path::portable);
  const HostArray terms = sample(u32, many, Spread::full);
  const AnyArray array = upload_at(3, terms, on);
  EXPECT_TRUE(same(scan_into(on, array, array), exact_scan(terms, {.type = u32})));
}

TEST(FallBack, ResultsStayRightWhenTheStampsRunOut) {
  const Queue on = tuned_queue(silences[1], Path::portable);
  const HostArray terms = sample(u32, 400, Spread::full);
  const HostArray other_terms = sample(u32, 400, Spread::full, 2);
  const AnyArray others = upload(other_terms, on);
  const AnyArray out(on, u32, terms.size());
  for (int call = 0; call < (1 << 15) - 3; ++call) {
    scan_into(on, others, out);
    if (call % 256 == 0) on.finish();
  }
  for (int call = 0; call < 6; ++call) {
    const HostArray& these = call % 2 == 0 ? terms : other_terms;
    EXPECT_TRUE(same(scan_into(on, upload(these, on), out), exact_scan(these, {.type = u32}))) << call;
  }
}

}  // namespace
}  // namespace cltally::test
