// Inputs that are computed as they are read, and errors in their expressions.
#include <functional>
#include <string>

#include "support/harness.hpp"

namespace cltally::test {
namespace {

std::string compile_error(const std::function<void()>& call) {
  try {
    call();
  } catch (const CompileError& error) {
    return error.what();
  }
  return "no CompileError";
}

TEST(Gather, FeedsEveryOperation) {
  const HostArray array = sample(f32, 5000, Spread::wide);
  const HostArray ids = sample_indices(i32, many, 5000);
  const HostArray index = sample_indices(i32, many, 10, Skew::zipf);
  const HostArray values = gathered(array, ids);
  const AnyInput input = gather(upload(array), upload(ids));
  EXPECT_EQ(input.size(), many);

  EXPECT_TRUE(same(scan(queue(), input), exact_scan(values)));
  EXPECT_TRUE(same(select(queue(), input, "x > 0").kept(),
                   values.take(positions_where(values, [](Real x) { return x > 0; }))));
  EXPECT_TRUE(same(bincount(queue(), upload(index), input, {.bins = 10}),
                   exact_bincount(index, values, HostArray(f32, 10))));
  const FutureExtremum<Value> top = argmax(queue(), input);
  EXPECT_TRUE(is_extreme(End::high, top, values));
  EXPECT_EQ(top.get().value().id, ids.bits(position_of(End::high, values)));
}

TEST(Transform, IsCompiledWithoutContraction) {
  // A fused multiply-add would leave each product's rounding error instead of zero.
  const HostArray values = sample(f32, many);
  HostArray squares(f32, many);
  for (std::uint64_t i = 0; i < many; ++i) squares.set(i, values.at(i) * values.at(i));
  const Expression residue("x * x - squares[i]", {{"squares", upload(squares)}});
  EXPECT_TRUE(same(sum(queue(), transform(upload(values), f32, residue)), numbers(f32, {0})));
}

TEST(Transform, NestsAndSeesIdsPositionsArgumentsAndFunctions) {
  const AnyInput chosen =
      gather(upload(numbers(i16, {10, 20, 30})), upload(numbers(u8, {3, 1, 3, 2})), {.base = 1});
  const auto prefixes = [&](int inner, std::int64_t outer) {
    // Each level has its own argument named k.
    const Expression first("twice(x) + k * id", {{"k", inner}}, "int twice(int v) { return 2 * v; }");
    const Expression second("x + k * (long)i", {{"k", outer}});
    return scan(queue(), transform<std::int64_t>(transform<int>(chosen, first), second));
  };
  EXPECT_TRUE(same(prefixes(100, 1000), numbers(i64, {360, 1480, 3840, 7080})));

  const std::uint64_t compiled = queue().usage().programs_compiled;
  EXPECT_TRUE(same(prefixes(0, -1), numbers(i64, {60, 79, 137, 174})));
  EXPECT_EQ(queue().usage().programs_compiled, compiled);
}

TEST(Transform, ToHalfRoundsEachTerm) {
  const HostArray values = sample(f32, many);
  HostArray halves(f16, many);
  for (std::uint64_t i = 0; i < many; ++i) halves.set(i, values.at(i));
  EXPECT_TRUE(same(sum(queue(), transform(upload(values), f16, "x"), {.type = f64}), exact_sum(halves, f64)));
}

TEST(Generate, GivesIndicesAndWeights) {
  const auto index = generate<int>(many, "i % 7");
  const auto weights = generate<float>(many, "i + 0.5f");
  EXPECT_TRUE(
      same(bincount(queue(), index, weights, {.bins = 7}),
           exact_bincount(counting(i32, 7).cycled(many), counting(f32, many, 0.5), HostArray(f32, 7))));
}

TEST(Generate, CountsNothingPastItsEnd) {
  // The table goes on past most of these sizes.
  const AnyArray table = upload_at(1, filled(i32, 5000, 1));
  for (const std::uint64_t size : {0U, 1U, 17U, 4999U, 5000U}) {
    EXPECT_EQ(sum(queue(), generate<int>(size, {"table[i]", {{"table", table}}})).get(),
              static_cast<std::int64_t>(size));
  }
}

TEST(Expression, DefinitionsMayRedefineBuiltInFunctions) {
  const char* definitions =
      "#undef min\n"
      "#define min(a, b) ((a) < (b) ? (a) : (b))\n"
      "int max(int a) { return 10 * a; }";
  const AnyInput terms = transform(upload(numbers(f32, {1, 5})), f32, {"max(min(x, 2))", {}, definitions});
  EXPECT_TRUE(same(sum(queue(), terms), numbers(f32, {30})));
}

TEST(Expression, DefinitionsAreReadAsTheCompilerReadsThem) {
  // Used twice in one program, so a name that is missed clashes, and one that is imagined hides a built-in.
  const char* definitions =
      "#define SIZE(v) \\\r\n  abs(v)\r\n"
      "_Static_assert(sizeof(int) == 4, \"a \\\" (\");\n"
      "constant char quote = '\\'';\n"
      "int step_of(int v) { return SIZE(v) + quote; }";
  const Expression step("step_of(x)", {}, definitions);
  const AnyInput terms = transform(transform(upload(numbers(i32, {-1})), i32, step), i32, step);
  EXPECT_TRUE(same(sum(queue(), terms), numbers(i64, {1 + 2 * '\''})));
}

TEST(Expression, AnErrorQuotesTheUsersText) {
  const AnyArray values = upload(numbers(f32, {1, 2}));
  const std::string unknown = compile_error([&] { select(queue(), values, "x > treshold"); });
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "x > treshold", unknown);
  const std::string unfinished = compile_error([&] { sum(queue(), transform(values, f32, "x * (2 +")); });
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "x * (2 +", unfinished);
  const std::string no_element = compile_error([&] { sum(queue(), generate(2, f32, "x + 1")); });
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "x + 1", no_element);
  const std::string in_function = compile_error([&] {
    select(queue(), values, {"odd(x)", {}, "bool odd(float v) { return w; }"});
  });
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "return w;", in_function);

  for (const std::string& message : {unknown, unfinished, no_element, in_function}) {
    EXPECT_PRED_FORMAT2(::testing::IsNotSubstring, "kernel void", message);
    EXPECT_LT(message.size(), 2000U) << message;
  }
  EXPECT_TRUE(same(sum(queue(), values), numbers(f32, {3}))) << "the queue must still work";
}

}  // namespace
}  // namespace cltally::test
