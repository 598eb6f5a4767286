// Calls that are refused before any launch, with a message that names the argument.
#include <limits>
#include <vector>

#include "support/harness.hpp"
#include "support/raw_opencl.hpp"

namespace cltally::test {
namespace {

class Misuse : public ::testing::Test {
 protected:
  void TearDown() override {
    EXPECT_TRUE(same(ints, counting(i32, 8))) << "a refused call wrote";
    EXPECT_TRUE(same(floats, counting(f32, 8))) << "a refused call wrote";
  }

  static SelectOptions into(const AnyArray& out) { return {.columns = {{.into = out}}}; }

  const Queue& q = queue();
  const AnyArray ints = upload(counting(i32, 8));
  const AnyArray floats = upload(counting(f32, 8));
};

TEST_F(Misuse, MismatchedLengths) {
  EXPECT_TRUE(refused("weights", [&] { bincount(q, ints, floats.slice(0, 7), {.bins = 8}); }));
  EXPECT_TRUE(refused("out", [&] { scan_into(q, ints, floats.slice(0, 7)); }));
  EXPECT_TRUE(refused("out", [&] { bincount_into(q, ints, floats, {.bins = 9}); }));
  EXPECT_TRUE(refused("column", [&] { select(q, ints, "x", {.columns = {{.from = floats.slice(0, 7)}}}); }));
  EXPECT_TRUE(refused("capacity", [&] {
    select(q, ints, "x", {.columns = {{.from = ints, .into = AnyArray(q, i32, 4)}}, .capacity = 5});
  }));
}

TEST_F(Misuse, Overlap) {
  EXPECT_TRUE(refused("out", [&] { scan_into(q, ints.slice(0, 7), ints.slice(1, 7)); }));
  EXPECT_TRUE(refused("out", [&] { scan_into(q, ints.slice(1, 7), ints.slice(0, 7)); }));
  EXPECT_TRUE(refused("out", [&] { scan_into(q, gather(floats, ints), floats); }));
  EXPECT_TRUE(refused("out", [&] { scan_into(q, generate(8, i32, {"a[7 - i]", {{"a", ints}}}), ints); }));
  EXPECT_TRUE(refused("out", [&] { bincount_into(q, ints, ints.slice(7, 1)); }));
  EXPECT_TRUE(refused("out", [&] { bincount_into(q, ints, floats, floats); }));
  EXPECT_TRUE(refused("into", [&] { select(q, ints, "x", into(ints)); }));
  const AnyArray out(q, i32, 8);
  EXPECT_TRUE(refused("into", [&] { select(q, ints, "x", {.columns = {{.into = out}, {.into = out}}}); }));
  EXPECT_TRUE(refused("into", [&] { select(q, ints, {"a[i]", {{"a", out}}}, into(out)); }));
}

TEST_F(Misuse, OverlapThroughAnotherViewOfTheBuffer) {
  const auto buffer = make_buffer(q.context(), CL_MEM_READ_WRITE, 8192);
  const auto second_half = make_sub_buffer(buffer.get(), 4096, 4096);
  const AnyArray values(q, i32, buffer.get(), 1024, 1);
  EXPECT_TRUE(refused("out", [&] { scan_into(q, values, AnyArray(q, i32, second_half.get(), 1024)); }));
  // The same start, but wider elements would overtake the ones still to be read.
  EXPECT_TRUE(refused("out", [&] {
    scan_into(q, AnyArray(q, i32, buffer.get(), 1024), AnyArray(q, i64, buffer.get(), 1024));
  }));
}

TEST_F(Misuse, ABufferFromAnotherContext) {
  const Queue other = in_new_context(q);
  const AnyArray foreign = upload(counting(i32, 8), other);
  EXPECT_TRUE(refused("values", [&] { sum(q, foreign); }));
  EXPECT_TRUE(refused("out", [&] { scan_into(q, ints, foreign); }));
  EXPECT_TRUE(refused("weights", [&] { bincount(q, ints, foreign, {.bins = 8}); }));
  EXPECT_TRUE(refused("index", [&] { bincount(q, foreign); }));
  EXPECT_TRUE(refused("index", [&] { scatter(q, foreign, ints, ScatterOp::max); }));
  EXPECT_TRUE(refused("index", [&] { Plan(q, foreign); }));
  // Had the bins been counted first, the bad id would be the error.
  EXPECT_TRUE(refused("weights", [&] { bincount(q, gather(ints.slice(0, 1), ints), foreign); }));
  EXPECT_TRUE(refused("context", [&] { sum(q, gather(floats, foreign)); }));
  EXPECT_TRUE(refused("context", [&] { select(q, ints, {"a[i]", {{"a", foreign}}}); }));
  EXPECT_TRUE(refused("context", [&] { sum(q, AnyArray(q, i32, foreign.native(), 8)); }));
}

TEST_F(Misuse, AccessThatABufferForbids) {
  const auto read_only = make_buffer(q.context(), CL_MEM_READ_ONLY, 32);
  const std::vector<int> host(8);
  for (const AnyArray& out : {AnyArray(q, i32, read_only.get(), 8), AnyArray(borrow(q, host))}) {
    EXPECT_TRUE(refused("out", [&] { scan_into(q, ints, out); }));
    EXPECT_TRUE(refused("out", [&] { bincount_into(q, ints, out); }));
    EXPECT_TRUE(refused("into", [&] { select(q, ints, "x", into(out)); }));
  }
  const auto write_only = make_buffer(q.context(), CL_MEM_WRITE_ONLY, 32);
  EXPECT_TRUE(refused("values", [&] { sum(q, AnyArray(q, i32, write_only.get(), 8)); }));
}

TEST_F(Misuse, ViewsBeyondTheirBuffer) {
  constexpr std::uint64_t huge = std::numeric_limits<std::uint64_t>::max();
  const auto buffer = make_buffer(q.context(), CL_MEM_READ_WRITE, 32);
  EXPECT_THROW(AnyArray(q, i32, buffer.get(), 9), UsageError);
  EXPECT_THROW(AnyArray(q, i32, buffer.get(), 8, 1), UsageError);
  EXPECT_THROW(AnyArray(q, i32, buffer.get(), 2, huge), UsageError);
  EXPECT_THROW(AnyArray(q, i32, buffer.get(), huge / 4 + 2), UsageError);
  EXPECT_THROW(AnyArray(q, i32, nullptr, 1), UsageError);
  EXPECT_THROW((void)ints.slice(4, 5), UsageError);
  EXPECT_THROW((void)ints.slice(9, 0), UsageError);
  EXPECT_THROW((void)ints.slice(2, huge), UsageError);
}

TEST_F(Misuse, SizesWhoseBytesOverflow) {
  constexpr std::uint64_t wraps = (std::uint64_t{1} << 61) + 1;
  EXPECT_THROW(AnyArray(q, i64, wraps), Error);
  EXPECT_THROW(bincount(q, ints, {.bins = wraps}), Error);
}

TEST_F(Misuse, FloatsIntoAnIntegerTotal) {
  EXPECT_TRUE(refused("type", [&] { sum(q, floats, {.type = i64}); }));
  EXPECT_TRUE(refused("type", [&] { scan(q, floats, {.type = i64}); }));
  EXPECT_TRUE(refused("type", [&] { bincount(q, ints, floats, {.bins = 8, .type = i64}); }));
  EXPECT_THROW(scan_into(q, floats, ints), UsageError);
}

TEST_F(Misuse, TypesThatDisagree) {
  EXPECT_TRUE(refused("type", [&] { scan_into(q, ints, floats, {.type = f64}); }));
  EXPECT_TRUE(refused("type", [&] { sum<double>(q, Array<float>(floats), {.type = f32}); }));
  EXPECT_TRUE(refused("type", [&] { sum(q, floats, {.type = Type(f32, 4)}); }));
  EXPECT_TRUE(refused("column", [&] { select(q, ints, "x", into(floats)); }));
  EXPECT_TRUE(refused("initial", [&] { scan(q, ints, {.initial = 0.5}); }));
  EXPECT_THROW(Array<float>{ints}, UsageError);
  EXPECT_THROW(Input<float>{AnyInput(ints)}, UsageError);
}

TEST_F(Misuse, IndicesThatAreNotIntegers) {
  EXPECT_TRUE(refused("index", [&] { bincount(q, floats, {.bins = 8}); }));
  EXPECT_TRUE(refused("index", [&] { bincount(q, AnyArray(q, {i32, 2}, 4), {.bins = 8}); }));
  EXPECT_TRUE(refused("ids", [&] { sum(q, gather(ints, floats)); }));
}

TEST_F(Misuse, ImpossibleOptions) {
  EXPECT_TRUE(refused("base", [&] { bincount(q, ints, {.bins = 8, .base = 2}); }));
  EXPECT_TRUE(refused("base", [&] { sum(q, gather(floats, ints, {.base = -1})); }));
  EXPECT_TRUE(refused("add", [&] { bincount(q, ints, {.bins = 8, .add = true}); }));
}

TEST_F(Misuse, ExtremesOfVectorsWithoutAKey) {
  const AnyArray points(q, {f32, 4}, 2);
  EXPECT_TRUE(refused("values", [&] { min(q, points); }));
  EXPECT_TRUE(refused("values", [&] { argmax(q, points); }));
  EXPECT_TRUE(refused("key", [&] { argmax_and_select(q, points, {f32, 4}, "x", "true"); }));
}

TEST_F(Misuse, ArgumentNamesThatCannotBeUsed) {
  EXPECT_TRUE(refused("two words", [&] { select(q, ints, {"true", {{"two words", 1}}}); }));
  EXPECT_TRUE(refused("limit", [&] { select(q, ints, {"x > limit", {{"limit", 1}, {"limit", 2}}}); }));
  EXPECT_THROW(select(q, ints, {"x > 0", {{"x", 1}}}), UsageError);
}

TEST_F(Misuse, AColumnThatWasNotSelected) {
  EXPECT_TRUE(refused("column", [&] { (void)select(q, floats, "x < 0").kept(1); }));
}

}  // namespace
}  // namespace cltally::test
