// How expressions are read: their types, numbers of mixed types, text that C would misread, and booleans.
#include "support/harness.hpp"

namespace cltally::test {
namespace {

const Type boolean = Type::boolean();

Type type_over(Type x, const Expression& expression) {
  return expression_type(expression, x, {{"x", x}, {"table", f32, true}});
}

/// Each text becomes one bit of the result, so that they share a kernel.
void expect_truths(const HostArray& x, const std::vector<std::pair<std::string, std::string>>& truths,
                   const std::vector<Argument>& arguments = {}) {
  std::string all = "0";
  for (const auto& [text, wanted] : truths) all.insert(0, "(").append(") * 2 + (").append(text).append(")");
  const HostArray found = download(select(queue(), transform(upload(x), i32, {all, arguments}), "1").kept(0));
  for (std::size_t k = 0; k < truths.size(); ++k) {
    std::string bits;
    for (std::uint64_t i = 0; i < x.size(); ++i) bits += "01"[found.bits(i) >> (truths.size() - 1 - k) & 1];
    EXPECT_EQ(bits, truths[k].second) << truths[k].first;
  }
}

TEST(Reading, AValueIsNotCutDownToItsInput) {
  const std::vector<std::tuple<Type, const char*, Type>> cases = {{i32, "x * 0.5", f64},
                                                                  {i32, "x * 0.5f", f32},
                                                                  {u8, "x * x", i32},
                                                                  {u8, "x", u8},
                                                                  {u8, "x > 3", u8},
                                                                  {i64, "x > 3 ? 1 : -1", i64},
                                                                  {u32, "x > 3 ? 1 : -1", i32},
                                                                  {u32, "x > 3 ? x : -1", i64},
                                                                  {i32, "x + 3000000000", i64},
                                                                  {i32, "x - i", i64},
                                                                  {i16, "sqrt((float)x)", f32},
                                                                  {i32, "table[x]", f32},
                                                                  {i32, "x * M_PI", f64},
                                                                  {u64, "x >> 3", u64},
                                                                  {i8, "max(x, (char)0)", i8},
                                                                  {f32, "x * 0.1", f32},
                                                                  {f16, "x * x", f16},
                                                                  {Type(f32, 4), "x.z", f32},
                                                                  {Type(u8, 4), "x.x + x.y", i32},
                                                                  {boolean, "!x", boolean},
                                                                  {boolean, "x + x", i32},
                                                                  {i32, "convert_double_rtz(x)", f64},
                                                                  {f32, "unknown(x)", f32}};
  for (const auto& [input, text, wanted] : cases)
    EXPECT_EQ(type_over(input, text).name(), wanted.name()) << text;

  const std::string definitions =
      "#define HALF (1 / 2.0)\nconstant int k = 2;\nlong twice(int v) { return k * v; }";
  EXPECT_EQ(type_over(u8, {"x * HALF", {}, definitions}), f64);
  EXPECT_EQ(type_over(u8, {"twice(x)", {}, definitions}), i64);
  EXPECT_EQ(type_over(u8, {"x * scale", {{"scale", 0.5F}}}), f32);
  EXPECT_EQ(type_over(i32, {"x % n", {{"n", std::uint64_t{7}}}}), i64);
  EXPECT_THROW((void)type_over(u8, {"F(x)", {}, "#define F(v) (v * 0.5)"}), CompileError);
}

TEST(Reading, TextThatCWouldMisreadIsRefusedWithItsIntent) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"1 < x < 3", "1 < x && x < 3"},
      {"x == 1 || 2", "x == 1 || x == 2"},
      {"x > 0 && -1", "always true"},
      {"x ^ 2 > 10", "pow"},
      {"x & 1 == 0", "brackets"},
      {"x > 1 & x < 5", "(x > 1) && (x < 5)"},
      {"x > 1,5", "point"},
      {"min(x, (1,5))", "point"},
      {"x == 00501", "write 501"},
      {"x / 0 > 1", "zero"},
      {"x % (0)", "zero"},
      {"x // 2", "comment"},
      {"~(x > 1)", "!(x > 1)"},
      {"(ulong)x + x > 0 && (ulong)x < x < 2", "&&"}};
  for (const auto& [text, words] : cases) {
    try {
      (void)type_over(i32, text);
      ADD_FAILURE() << text;
    } catch (const CompileError& error) {
      EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
    }
  }
  for (const char* text :
       {"(x & 1) == 0", "(x > 1) & (x < 5)", "x < 0 == i < 3", "clamp(x, 1,5)", "x * 00.5 + 0x01",
        "x > 0 // x is positive", "((int2)(1,5)).x", "1.0f / 0.0f", "x / 0.5"}) {
    EXPECT_NO_THROW((void)type_over(i32, text)) << text;
  }

  const AnyArray ints = upload(counting(i32, 5));
  EXPECT_THROW(select(queue(), ints, "1 < x < 3"), CompileError);
  EXPECT_THROW(reduce(queue(), ints, {"a + b", "010"}), CompileError);
  EXPECT_THROW(sum(queue(), zip({{"a", upload(counting(u64, 5))}, {"b", ints}}, i64, "a / b")), CompileError);
}

TEST(Reading, ANegativeNumberBesideAnUnsignedOneKeepsItsValue) {
  for (const Scalar type : {u32, u64}) {
    expect_truths(numbers(type, {0, 5, largest(type)}),
                  {{"x > -1", "111"},
                   {"-1 == x", "000"},
                   {"k < x", "111"},
                   {"x >= k + 7", "011"},
                   {"i > k", "111"},
                   {"i + k < 0", "110"}},
                  {{"k", -2}});
  }
  const AnyInput sums =
      zip({{"a", upload(numbers(u32, {1}))}, {"b", upload(numbers(i32, {-3}))}}, i64, "a + b");
  EXPECT_TRUE(same(sum(queue(), sums), numbers(i64, {-2})));
}

TEST(Reading, ADecimalTakesTheTypeOfTheFloatBesideIt) {
  Argument literal("literal", 0.1);
  literal.is_literal = true;
  for (const Scalar type : {f16, f32}) {
    expect_truths(numbers(type, {0.1L, 0.2L, -0.1L}),
                  {{"x == 0.1", "100"},
                   {"-0.1 == x", "001"},
                   {"fabs(x) <= 1.0 / 10", "101"},
                   {"x - 0.1 > 0", "010"},
                   {"x == literal", "100"},
                   {"x == exact", "000"},
                   {"(double)x == 0.1", "000"}},
                  {literal, {"exact", 0.1}});
  }
}

TEST(Booleans, AnyByteButZeroCountsAsOne) {
  const std::vector<std::uint8_t> bytes = {255, 0, 1, 2};
  const AnyArray mask = AnyArray::copy(queue(), boolean, bytes.data(), 4);
  const auto bytes_of = [](const AnyArray& array) {
    EXPECT_TRUE(array.type().is_boolean());
    std::vector<std::uint8_t> found(array.size());
    array.read(found.data());
    return std::vector<int>(found.begin(), found.end());
  };
  EXPECT_TRUE(same(sum(queue(), mask), numbers(i64, {3})));
  EXPECT_TRUE(same(bincount(queue(), mask, {.bins = 2}), numbers(i64, {1, 3})));
  EXPECT_TRUE(same(sum(queue(), generate(4, i32, {"mask[i]", {{"mask", mask}}})), numbers(i64, {3})));
  EXPECT_EQ(bytes_of(unique(queue(), mask).kept(0)), std::vector({1, 0, 1}));
  EXPECT_EQ(bytes_of(scan(queue(), mask, Operator("a + b", "0"))), std::vector({1, 1, 1, 1}));
  EXPECT_EQ(bytes_of(select(queue(), generate(2, boolean, "i * 256"), "1").kept(0)), std::vector({0, 1}));

  const Segments segments = Segments::by_offsets(upload(numbers(i32, {0, 1, 1, 4})));
  EXPECT_EQ(bytes_of(reduce_segments(queue(), mask, segments, {.op = Reduction::min})),
            std::vector({1, 1, 0}));
  EXPECT_EQ(bytes_of(scan_segments(queue(), mask, segments, {.op = Reduction::min, .exclusive = true})),
            std::vector({1, 1, 0, 0}));
  const AnyArray index = upload(numbers(i32, {0, 2, 2, 2}));
  EXPECT_EQ(bytes_of(scatter(queue(), index, mask, ScatterOp::min, {.bins = 3})), std::vector({1, 1, 0}));
  EXPECT_EQ(bytes_of(scatter(queue(), index, mask, ScatterOp::max, {.bins = 3})), std::vector({1, 0, 1}));
  EXPECT_TRUE(refused("type", [&] { sum(queue(), mask, {.type = boolean}); }));
}

}  // namespace
}  // namespace cltally::test
