#include <random>

#include "reading.hpp"

namespace cltally::cli {
namespace {

using namespace std::string_literals;

TEST(TextLayout, TablesAsPeopleSaveThem) {
  for (const std::string text : {
           "day,rain\nmon,1.5\ntue,-2\n",
           "day,rain\r\nmon,1.5\r\ntue,-2",
           "day,rain\rmon,1.5\rtue,-2\r",
           "\xef\xbb\xbfrain,day\n1.5,mon\n-2,tue\n",
           "day\train\nmon\t1.5\ntue\t-2\n",
           "day;rain\nmon, early;1,5\ntue, late;-2\n",
           "day|rain\nmon|1.5\ntue|-2\n",
           "  day   rain\n  mon    1.5\n  tue \t  -2 \n",
           "# day rain\n1 1.5\n2 -2\n",
           "# rain,day\n1.5,1\n-2,2\n",
           "sep=;\nday;rain\nmon;1,5\ntue;-2\n",
           "\"day\",\"rain\"\n\"a, \"\"b\"\"\nc\",\"1.5\"\n\"tue\", \" -2 \"\n",
           "day,rain\n5\" nail,1.5\n\"big\" one,-2\n",
           "day, Rain \nmon, 1.5\ntue, -2\n",
           "Rain\nStation: 7\nExported,2024\n\nday,wind,rain\nmon,0,1.5\n\n  \n,,\ntue,0,-2\n,,\n\n",
           ",rain,\n,,\nday,rain,wind\nmon,1.5,0\ntue,-2,0\n",
           "day,rain,\nmon,1.5,\ntue,-2,\n",
           "day,rain\nmon,1.5,\ntue,-2,\n",
           "day,rain,\nmon,1.5\ntue,-2\n",
           "day,rain\ncaf\xe9,1.5\ntue,-2\n",
           "rain\n1.5\n-2\n",
       }) {
    EXPECT_EQ(doubles(text, "rain"), (Doubles{1.5, -2})) << text;
  }
}

TEST(TextLayout, WideEncodings) {
  const std::u32string text = U"\ufeffday\tpr\u00e9cip\r\nmon\t1.5\r\n";
  for (const int width : {2, 4}) {
    for (const bool big_endian : {false, true}) {
      std::string bytes;
      for (const char32_t c : text) {
        for (int i = 0; i < width; ++i) bytes += static_cast<char>(c >> 8 * (big_endian ? width - 1 - i : i));
      }
      EXPECT_EQ(doubles(bytes, "pr\u00e9cip"), Doubles{1.5});
      bytes.pop_back();
      EXPECT_THAT(refusal(bytes, "day"), HasSubstr("line 2"));
    }
  }
}

TEST(TextLayout, OtherEncodingsAreNamedByTheUser) {
  const std::string western =
      "pr\xe9"
      "cip \x80;day\n1\xa0"
      "234,5;mon\n";
  EXPECT_EQ(doubles(western, "pr\u00e9cip \u20ac", {.encoding = "windows-1252"}), Doubles{1234.5});
  EXPECT_THAT(refusal<RunError>(western, "pr\u00e9cip \u20ac"), HasSubstr("--encoding"));
  EXPECT_EQ(integers("1\0\n\0"s, {}, {.encoding = "utf-16le"}), Integers{1});
  EXPECT_EQ(integers("\xef\xbb\xbf\u00e9\n1\n", "\u00e9", {.encoding = "latin1"}), Integers{1});
  EXPECT_EQ(integers("", {}, {.encoding = "latin1"}), Integers{});
  EXPECT_THAT(refusal("1\0\n\0"s), HasSubstr("--encoding"));
  EXPECT_THAT(refusal("PK\x03\x04\x14\0"s), HasSubstr("neither .npy nor text"));
  EXPECT_THAT(refusal<RunError>("1\n", {}, {.encoding = "runes"}), HasSubstr("runes"));
}

TEST(TextLayout, RowsCommentedOut) {
  for (const std::string row :
       {"# 2,500", "#2,500", "  # 2,500", "// 2,500", "%2,500", "## 2,500", "# of visits,500"}) {
    const std::string text = "day,v\n1,10\n" + row + "\n3,20\n";
    EXPECT_THAT(refusal(text, "v"), AllOf(HasSubstr("line 3"), HasSubstr("--comments"))) << row;
    EXPECT_EQ(integers(text, "v", {.skips_comments = true}), (Integers{10, 20})) << row;
    EXPECT_EQ(integers(text, "v", {.skips_comments = false}), (Integers{10, 500, 20})) << row;
  }
  EXPECT_THAT(refusal("#a,500\nb,10\n", "2"), HasSubstr("--comments"));
  EXPECT_THAT(refusal("v\n10\n####\n"), HasSubstr("line 3"));
  for (const std::string text :
       {"day,v\n1,10\n# a note\n3,20\n# the end, at last\n", "v\n10\n# 500\n#\n20\n",
        "day v\n1 10\n# 2 500\n3 20\n", "colour,v\n#f00,10\n#0f0,20\n", "k,v\n\"# a\",10\n#N/A,20\n"}) {
    EXPECT_EQ(integers(text, "v"), (Integers{10, 20})) << text;
  }
}

TEST(TextLayout, ANameMatchesInAnyCaseAndComposition) {
  for (const std::string heading : {"M\u00c5NAD", "ma\u030anad", "MA\u030aNAD"}) {
    EXPECT_EQ(integers("manad," + heading + "\n1,2\n", "m\u00e5nad"), (Integers{2})) << heading;
  }
  EXPECT_EQ(integers("\u03a3,\u03c3\n1,2\n", "\u03c3"), (Integers{2}));
  EXPECT_EQ(integers("a,B\xe5\n1,2\n", "b\xe5"), (Integers{2}));
}

TEST(TextLayout, NumbersAsHeadings) {
  for (const std::string text : {"country,2022,2023\nA,10,25\nB,30,47\n", ",2022,2023\nA,10,25\nB,30,47\n",
                                 "Sales\n\n2021;2022\n1;10\n2;30\n", "country,2022\nA,10\nB,30\n"}) {
    EXPECT_THAT(refusal(text, "2"), HasSubstr("--header")) << text;
    EXPECT_EQ(integers(text, "2022"), (Integers{10, 30})) << text;
  }
  EXPECT_THAT(refusal("shop,1,2,3\nA,10,25,7\n", "2"), HasSubstr("--header 1"));
  EXPECT_THAT(refusal(",0,1\nA,10,25\n", "3"), HasSubstr("--header 1"));
  EXPECT_EQ(integers("A,2022,5\nB,30,6\n", "2"), (Integers{2022, 30}));
  EXPECT_EQ(integers("A,2022\nB,1999\n", "2"), (Integers{2022, 1999}));
  EXPECT_EQ(integers("2022\n30\n"), (Integers{2022, 30}));
}

TEST(TextLayout, RowNames) {
  for (const std::string text :
       {"\"n\" \"v\"\n\"1\" 30 1.5\n\"2\" 10 2.5\n", "\"n\",\"v\"\n\"a\",30,\n\"b\",10,2.5\n",
        "\"n\"\n\"1\" 30\n\"2\" 10\n", "n\tv\na\t30\t1.5\nb\t10\tNA\n",
        "\"\",\"n\",\"v\"\n\"1\",30,1.5\n\"2\",10,2.5\n", ",n,v\n0,30,1.5\n1,10,2.5\n",
        "    n    v\n0  30  1.5\n1  10  2.5\n"}) {
    EXPECT_EQ(integers(text, "n"), (Integers{30, 10})) << text;
    EXPECT_EQ(integers(text, "2"), (Integers{30, 10})) << text;
  }
  for (const std::string text : {"\"n\",\"v\"\n\"1\",30,\n\"2\",10,\n", "n,v\n1,30,5\n2,10,25\n"}) {
    EXPECT_THAT(refusal(text, "n"), HasSubstr("--row-names")) << text;
    EXPECT_EQ(integers(text, "n", {.has_row_names = true}), (Integers{30, 10})) << text;
  }
  EXPECT_EQ(integers("\"n\",\"v\"\n\"1\",30,\n\"2\",10,\n", "n", {.has_row_names = false}), (Integers{1, 2}));
}

TEST(TextLayout, TrueAndFalseAreOneAndZero) {
  for (const std::string text : {"True\nFalse\nTrue\n", "ok\nTRUE\nFALSE\nTRUE\n", "true\n1\n0\n1\n"}) {
    EXPECT_EQ(integers(text), (Integers{1, 0, 1})) << text;
  }
  for (const std::string text : {"5,true\n6,false\n", "k ok\na True\nb False\n", "pred,true\n0,1\n1,0\n"}) {
    EXPECT_EQ(integers(text, "2"), (Integers{1, 0})) << text;
  }
  EXPECT_THAT(refusal("v\n5\nTrue\n"), HasSubstr("line 3"));
}

TEST(TextLayout, OneColumnNeedsNoName) {
  for (const std::string text :
       {"1\n2\n", "value\n1\n2\n", "My title, 2024\n\nvalue\n1\n\n2\n", "1,\n2,\n",
        "# a note\n# another\n1\n2\n", "\t1\n\t2\n", "Cost Total\n1\n2\n", "Title\n\"\"\nvalue\n1\n2\n"}) {
    EXPECT_EQ(integers(text), (Integers{1, 2})) << text;
  }
  EXPECT_EQ(integers(""), Integers{});
  EXPECT_EQ(integers("\n\n"), Integers{});
  EXPECT_EQ(integers("a,b\n", "b"), Integers{});
  EXPECT_EQ(integers(std::string(5000, '\n') + "a,b\n1,2\n", "b"), Integers{2});
}

TEST(TextLayout, ABadFirstValueIsNotTakenForAHeader) {
  for (const std::string bad :
       {"12abc", "1.2.3", "$5", "NA", "#DIV/0!", "1e999", "\"\"", "about 12", "\uff11\uff12"}) {
    EXPECT_THAT(refusal(bad + "\n1\n2\n"), HasSubstr("line 1, column 1")) << bad;
  }
  EXPECT_THAT(refusal("\uff11\uff12\n1\n"), testing::Not(HasSubstr("--header")));
  EXPECT_THAT(refusal("value\nabout five\n1\n"), HasSubstr("line 2, column 1"));
  EXPECT_THAT(refusal("1,oops\n2,5\n", "2"), HasSubstr("line 1, column 2"));
  EXPECT_THAT(refusal("hello\n"), HasSubstr("line 1, column 1"));
  EXPECT_THAT(refusal("a,\nb,1\n", "2"), HasSubstr("line 1, column 2"));

  std::vector<std::string> notes;
  EXPECT_EQ(read_text_column(content_of("t.csv", "x12\n1\n2\n"), {}, {}, notes).size, 2U);
  EXPECT_THAT(notes, testing::ElementsAre(HasSubstr("x12")));
}

TEST(TextLayout, CommasInOneColumnNeedTheUsersWord) {
  for (const std::string text : {"1,5\n2,25\n3\n", "value\n1,5\n2,25\n3\n"}) {
    EXPECT_THAT(refusal(text), HasSubstr("--decimal"));
    EXPECT_EQ(doubles(text, {}, {.decimal_mark = ','}), (Doubles{1.5, 2.25, 3}));
  }
  EXPECT_THAT(refusal("value\n1,5\n2,5\n", "value"), HasSubstr("--decimal"));
  EXPECT_THAT(refusal("1\n2\n3,5\n4\n"), AllOf(HasSubstr("line 3"), HasSubstr("--decimal")));
  EXPECT_EQ(integers("1,234\n5,678\n", {}, {.decimal_mark = '.'}), (Integers{1234, 5678}));
  EXPECT_EQ(integers("1,234\n5,678\n", "1", {.decimal_mark = '.'}), (Integers{1, 5}));
}

TEST(TextLayout, ColumnsByNumber) {
  EXPECT_EQ(integers("2,1\n3,4\n", "2"), (Integers{1, 4}));
  EXPECT_EQ(integers("Title\n\na,b\n2,1\n3,4\n", "2"), (Integers{1, 4}));
  EXPECT_EQ(doubles("1,5;2,5\n3,5;4,5\n", "2"), (Doubles{2.5, 4.5}));
  EXPECT_THAT(refusal<RunError>("7,8\n9,10\n", "7"), HasSubstr("columns 1 to 2"));
  EXPECT_THAT(refusal("1\n2\n3\n4,5\n6,5\n", "1"), HasSubstr("line 1"));
}

TEST(TextLayout, NamesThatAreNumbers) {
  EXPECT_EQ(integers("land,2023,2024\nx,5,6\n", "2024"), Integers{6});
  const std::string pandas = ",0,1\n0,5,6\n1,7,8\n";
  EXPECT_THAT(refusal(pandas, "2"), HasSubstr("--header 1"));
  EXPECT_EQ(integers(pandas, "1", {.header_line = 1}), (Integers{6, 8}));
  EXPECT_EQ(integers(pandas, "3", {.header_line = 0}), (Integers{1, 6, 8}));
}

TEST(TextLayout, OptionsOverrideWhatTheFileSuggests) {
  EXPECT_EQ(integers("\"stray\ntitle\nvalue\n1\n", {}, {.header_line = 3}), Integers{1});
  EXPECT_EQ(integers("a;b,1\nc;d,2\n", "2", {.separator = ','}), (Integers{1, 2}));
  EXPECT_THAT(refusal<RunError>("1\n", {}, {.header_line = UINT64_MAX}), HasSubstr("no such line"));
}

TEST(TextLayout, AWrongColumnListsTheRightOnes) {
  EXPECT_THAT(refusal<RunError>("Title\nday,rain\nmon,1\ntue,2\n", "snow"),
              HasSubstr(R"(1 "day", 2 "rain")"));
  EXPECT_THAT(refusal<RunError>("day,rain\n1,1\n"), HasSubstr(R"(1 "day", 2 "rain")"));
  EXPECT_THAT(refusal("a,a\n1,2\n", "a"), HasSubstr("columns 1 and 2"));
  EXPECT_EQ(integers("A,a\n1,2\n", "a"), Integers{2});
  EXPECT_EQ(integers("\"5\"\" nails\",b\n1,2\n", "5\" nails"), Integers{1});
}

TEST(TextLayout, ShiftedCellsAreRefused) {
  EXPECT_THAT(refusal("a,b,c\nx,1,2\ny,1,234,5\nz,1,2\n", "b"), HasSubstr("line 3"));
  EXPECT_THAT(refusal("a,b,c\nx,1,\ny,1,5,\nz,1,\n", "b"), HasSubstr("line 3"));
  EXPECT_THAT(refusal("a,b,c\nx,1,2\n1,2\nz,1,2\n", "b"), HasSubstr("line 3"));
  EXPECT_THAT(refusal("a,b\nrow1,1,2\nrow2,3,4\n", "b"), HasSubstr("one cell more"));
  std::string late_second_value;
  for (int row = 0; row < 2000; ++row) late_second_value += "1,\n";
  EXPECT_THAT(refusal(late_second_value + "1,5\n"), HasSubstr("line 2001"));
}

TEST(TextLayout, AStrayQuoteCannotSwallowRows) {
  EXPECT_THAT(refusal("a,b\n\"x,1\ny,2\n", "b"), HasSubstr("line 2, column 1"));
  EXPECT_THAT(refusal("a,b\n\"x,1\ny,2\n\"z\",3\n", "b"), HasSubstr("line 2, column 1"));
}

TEST(TextLayout, LineNumbersCountBreaksInsideQuotes) {
  EXPECT_THAT(refusal("a,b\r\n\"x\r\ny\nz\",1\r\nw,oops\r\n", "b"), HasSubstr("line 5, column 2"));
}

TEST(TextLayout, RowsThatAreNotDataAreRefused) {
  EXPECT_THAT(refusal("a,b\nx,1\ny,2\nTotal,3\n\n", "b"), HasSubstr("line 4"));
  EXPECT_THAT(refusal("a,b\n,mm\nx,1\n", "b"), HasSubstr("line 2"));
  EXPECT_THAT(refusal("a,b\nx,1\na,b\ny,2\n", "b"), HasSubstr("line 3"));
}

TEST(TextLayout, ScrambledTextIsReadOrRefusedWithAMessage) {
  const std::string_view alphabet = "0011223,,;\t\"\" .-e#ab\r\n\n\n";
  std::mt19937 random(2);
  for (int round = 0; round < 30000; ++round) {
    std::string text(random() % 24, ' ');
    for (char& c : text) c = alphabet[random() % alphabet.size()];
    const std::vector<std::optional<std::string>> columns{std::nullopt, "a", "1", "2"};
    TextOptions options{.skip_empty = random() % 2 == 0};
    if (random() % 3 == 0) options.header_line = random() % 3;
    if (random() % 3 == 0) options.decimal_mark = ',';
    if (random() % 3 == 0) options.separator = ", \t"[random() % 3];
    try {
      EXPECT_LE(read_text(text, {columns[random() % columns.size()]}, options).size, text.size());
    } catch (const std::runtime_error& error) {
      EXPECT_THAT(error.what(), HasSubstr("t.csv"));
    }
  }
}

}  // namespace
}  // namespace cltally::cli
