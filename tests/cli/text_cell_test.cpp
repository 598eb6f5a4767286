#include <array>
#include <bit>
#include <cmath>
#include <cstdio>
#include <limits>
#include <random>

#include "io/number_format.hpp"
#include "reading.hpp"

namespace cltally::cli {
namespace {

TEST(TextCell, IntegersKeepEveryBit) {
  EXPECT_EQ(integers("9007199254740993\n-9223372036854775808\n9223372036854775807\n00501\n+7\n"),
            (Integers{9007199254740993, INT64_MIN, INT64_MAX, 501, 7}));
  EXPECT_EQ(elements<std::uint64_t>(read_text("1\n18446744073709551615\n2\n")),
            (std::vector<std::uint64_t>{1, UINT64_MAX, 2}));
}

TEST(TextCell, AnIntegerThatNoTypeOfTheColumnHoldsIsRefused) {
  EXPECT_THAT(refusal("1\n18446744073709551616\n"), HasSubstr("line 2, column 1"));
  EXPECT_THAT(refusal("1\n-9223372036854775809\n"), HasSubstr("line 2, column 1"));
  EXPECT_THAT(refusal("0\n-1\n9223372036854775808\n"), HasSubstr("line 2, column 1"));
  EXPECT_THAT(refusal("9223372036854775808\n-1\n"), HasSubstr("line 2, column 1"));
  EXPECT_THAT(refusal("1\n9007199254740993\n0.5\n"), HasSubstr("line 2, column 1"));
  EXPECT_THAT(refusal("0.5\n-9007199254740993\n"), HasSubstr("line 2, column 1"));
  EXPECT_EQ(doubles("9223372036854775808\n0.5\n-9007199254740994\n9007199254740993e0\n"),
            (Doubles{0x1p63, 0.5, -0x1p53 - 2, 0x1p53}));
}

TEST(TextCell, FloatsInEverySpelling) {
  const double infinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(doubles("1\n.5\n5.\n1E3\n+2.5e-1\n\u22123.5\n5e-324\n1e-999\nInfinity\n-inf\n"),
            (Doubles{1, .5, 5, 1000, .25, -3.5, 5e-324, 0, infinity, -infinity}));
  EXPECT_TRUE(std::isnan(doubles("NaN\n1\n").at(0)));
  EXPECT_TRUE(std::signbit(doubles("-0\n").at(0)));
  EXPECT_THAT(refusal("1\n1e999\n"), HasSubstr("too large"));
}

TEST(TextCell, ABadCellNamesItsLineAndColumn) {
  for (const std::string bad : {"12abc", "1.2.3", "0x10", "1e", "--1", "+-1", "-", "5%", "$5", "(5)", "5-",
                                "1 234", "#DIV/0!", "1,23,456", "2024-01-02", "1_000", "\uff11"}) {
    EXPECT_THAT(refusal("a\tb\nx\t1\n\ny\t" + bad + "\n", "b"),
                AllOf(HasSubstr("t.csv, line 4, column 2 (\"b\")"), HasSubstr(bad)));
  }
}

TEST(TextCell, MessagesCarryNoControlCharacters) {
  EXPECT_THAT(refusal("1\n\x1b[2J\u009b\n"), HasSubstr(R"("\x1b[2J\u009b")"));
  EXPECT_LT(refusal("1\n" + std::string(100000, 'x')).size(), 200U);
}

TEST(TextCell, TheColumnShowsItsDecimalMark) {
  EXPECT_EQ(doubles("a;b\nx;1,234\ny;2,5\n", "b"), (Doubles{1.234, 2.5}));
  EXPECT_EQ(doubles("a;b\nx;1.234\ny;0.500\n", "b"), (Doubles{1.234, 0.5}));
  EXPECT_EQ(doubles("a;b\nx;1.234\ny;1.000,5\n", "b"), (Doubles{1234, 1000.5}));
  EXPECT_EQ(doubles("a,b\nx,\"1,234\"\ny,\"1,000.5\"\n", "b"), (Doubles{1234, 1000.5}));
  EXPECT_EQ(integers("a,b\nx,\"1,234\"\ny,\"-1,000,000\"\n", "b"), (Integers{1234, -1000000}));
  EXPECT_EQ(doubles("a;b\nx;1\u00a0234,5\ny;1,234e2\n", "b"), (Doubles{1234.5, 123.4}));
  EXPECT_EQ(doubles("a;b\nx;1'234.5\n", "b"), (Doubles{1234.5}));
  EXPECT_EQ(doubles("1.234\n5.678\n"), (Doubles{1.234, 5.678}));
}

TEST(TextCell, TwoReadingsAreAnErrorUntilTheUserChooses) {
  for (const std::string text : {"a;b\nx;7\ny;1.234\n", "a;b\nx;7\ny;1,234\n", "a,b\nx,7\ny,\"1,234\"\n",
                                 "a\tb\nx\t1.5\ny\t1,234\n", "a\tb\nx\t1,5\ny\t1.234\n"}) {
    EXPECT_THAT(refusal(text, "b"), AllOf(HasSubstr("line 3, column 2"), HasSubstr("--decimal"))) << text;
  }
  EXPECT_EQ(doubles("a;b\nx;1,234\n", "b", {.decimal_mark = ','}), (Doubles{1.234}));
  EXPECT_EQ(integers("a;b\nx;1,234\n", "b", {.decimal_mark = '.'}), (Integers{1234}));
  EXPECT_THAT(refusal("a;b\nx;1,5\n", "b", {.decimal_mark = '.'}), HasSubstr("not a number"));
}

TEST(TextCell, MixedDecimalMarksNameBothLines) {
  EXPECT_THAT(refusal("a;b\nx;1,5\ny;2.5\n", "b"), AllOf(HasSubstr("line 3"), HasSubstr("line 2")));
  EXPECT_THAT(refusal("a;b\nx;1.5\ny;2,5\n", "b"), AllOf(HasSubstr("line 3"), HasSubstr("line 2")));
}

TEST(TextCell, IndicesMayBeWrittenAsWholeFloats) {
  const auto indices = [](const std::string& text) {
    return elements<std::int64_t>(read_text(text, {.integers_only = true}));
  };
  EXPECT_EQ(indices("3.000\n4.0\n1.000000e+01\n-0\n"), (Integers{3, 4, 10, 0}));
  EXPECT_EQ(indices("\"1,234\"\n\"1,000,000\"\n"), (Integers{1234, 1000000}));
  for (const std::string bad : {"2.5", "1.234", "nan", "inf", "9007199254740993.0"}) {
    EXPECT_THAT(message_of([&] { indices("1\n" + bad); }), HasSubstr("line 2, column 1")) << bad;
  }
}

TEST(TextCell, EmptyCellsAreSkippedOnlyOnRequest) {
  const std::string text = "a,b\nx,\ny,5\n\nz,NA\nw,6\n";
  EXPECT_THAT(refusal(text, "b"), AllOf(HasSubstr("line 2, column 2"), HasSubstr("--skip-empty")));
  EXPECT_THAT(refusal("1\n\"\"\n2\n"), HasSubstr("line 2, column 1"));

  HostArray array = read_text(text, {"b"}, {.skip_empty = true});
  ASSERT_EQ(array.empty_rows, (std::vector<std::uint64_t>{0, 2}));
  array.remove_rows({0, 2});
  EXPECT_EQ(elements<std::int64_t>(array), (Integers{5, 6}));
  EXPECT_EQ(array.row_of(0), 1U);
  EXPECT_EQ(array.row_of(1), 3U);
  EXPECT_THAT(array.places.describe(3), HasSubstr("line 6,"));
}

TEST(TextCell, RandomDoublesReadBackFromOurTextAndFromPrintf) {
  std::mt19937_64 random(1);
  Doubles values;
  std::string printed;
  while (values.size() < 70000) {
    // Every other one is near 2^53, where a float is printed like an integer.
    const double value = values.size() % 2 == 0 ? std::bit_cast<double>(random())
                                                : static_cast<double>(random() >> (8 + random() % 5));
    if (!std::isfinite(value)) continue;
    values.push_back(value);
    std::array<char, 32> line{};
    std::snprintf(line.data(), line.size(), "%.17e\n", value);
    printed += line.data();
  }
  std::string ours;
  append_lines(ours, Scalar::f64, values.data(), values.size());
  EXPECT_EQ(doubles(ours), values);
  EXPECT_EQ(doubles(printed), values);
}

}  // namespace
}  // namespace cltally::cli
