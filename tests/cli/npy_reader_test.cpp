// Files that NumPy itself writes are read in test_files.py. These are the ones that it would not write.
#include "io/npy_reader.hpp"

#include "reading.hpp"

namespace cltally::cli {
namespace {

using namespace std::string_literals;

std::string npy(const std::string& dictionary, const std::string& data) {
  const std::string length{static_cast<char>(dictionary.size() % 256),
                           static_cast<char>(dictionary.size() / 256)};
  return "\x93NUMPY\1\0"s + length + dictionary + data;
}

std::string npy(const std::string& descr, const std::string& shape, const std::string& data) {
  return npy("{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + ", }\n", data);
}

HostArray read(const std::string& bytes) { return read_npy(content_of("a.npy", bytes)); }

std::string refusal_of(const std::string& bytes) {
  return message_of([&] { read(bytes); });
}

TEST(NpyReader, OtherWritersSpellingsAndAlignments) {
  for (std::size_t padding = 0; padding < 4; ++padding) {
    const std::string dictionary = R"({"shape":(2L,),"fortran_order":False,"descr":"<i4"})";
    const HostArray array = read(npy(dictionary + std::string(padding, ' '), "\1\0\0\0\2\1\0\0"s));
    EXPECT_EQ(elements<std::int32_t>(array), (std::vector<std::int32_t>{1, 258}));
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(array.data) % 4, 0U);
  }
}

TEST(NpyReader, TheOtherSpellingsThatNumpyTakes) {
  for (const std::string descr : {"'int16'", "'h'", "'<h'", "'=i2'", "u'<i2'"}) {
    EXPECT_EQ(elements<std::int16_t>(read(npy(descr, "(1,)", "\2\1"))), std::vector<std::int16_t>{258})
        << descr;
  }
  EXPECT_EQ(elements<double>(read(npy("'>d'", "()", "\x40\0\0\0\0\0\0\0"s))), Doubles{2});
  for (const std::string descr : {"'?'", "'bool'", "'B'"})
    EXPECT_EQ(read(npy(descr, "()", "\1")).scalar, Scalar::u8);
  EXPECT_EQ(read(npy("'b'", "()", "\1")).scalar, Scalar::i8);
  EXPECT_THAT(refusal_of(npy("'<l'", "(0,)", "")), HasSubstr("\"<l\""));
}

TEST(NpyReader, AShapeLargerThanTheFileIsRefusedBeforeAnyAllocation) {
  for (const std::string shape :
       {"(1152921504606846976,)", "(2305843009213693953,)", "(4294967296, 4294967296)",
        "(9223372036854775809, 9223372036854775809)", "(2,)"}) {
    EXPECT_THAT(refusal_of(npy("'>i8'", shape, std::string(8, '\0'))), HasSubstr("cut short")) << shape;
  }
  EXPECT_EQ(read(npy("'>i8'", "(1152921504606846976, 1152921504606846976, 0)", "")).size, 0U);
}

TEST(NpyReader, EveryTruncationIsRefused) {
  const std::string whole = npy("'<u2'", "(3,)", "aabbcc");
  ASSERT_EQ(read(whole).size, 3U);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(refusal_of(whole.substr(0, size)), HasSubstr("a.npy")) << size;
  }
  EXPECT_THAT(refusal_of(whole + whole), HasSubstr("after its array"));
}

TEST(NpyReader, DamagedHeaders) {
  for (const std::string shape : {"(-1,)", "(1 1)", "(1.0,)", "(18446744073709551616,)", "1", "(1,"}) {
    EXPECT_THAT(refusal_of(npy("'|u1'", shape, "x")), HasSubstr("damaged")) << shape;
  }
  for (const std::string dictionary :
       {"", "{}", "{'descr': '|u1', 'shape': ()}", "{'descr", "{'descr': '|u1', 'descr': '|u1', 'shape': ()}",
        "{'descr': '|u1', 'fortran_order': 1, 'shape': ()}",
        "{'descr': '|u1', 'fortran_order': False, 'shape': ()} x"}) {
    EXPECT_THAT(refusal_of(npy(dictionary, "x")), HasSubstr("damaged")) << dictionary;
  }
  EXPECT_THAT(refusal_of("\x93NUMPY\4\0\0\0\0\0"s), HasSubstr("version 4.0"));
  EXPECT_THAT(refusal_of("\x93NUMPY\2\0\xff\xff\xff\xff{}"s), HasSubstr("ends inside"));
}

TEST(NpyReader, TypesThatAreNotNumbers) {
  for (const std::string descr : {"<c16", "|O", "<U3", "<M8[ns]", "<f16", ""}) {
    EXPECT_THAT(refusal_of(npy("'" + descr + "'", "(0,)", "")), HasSubstr('"' + descr + '"'));
  }
  EXPECT_THAT(refusal_of(npy("[('x', '<f4')]", "(0,)", "")), HasSubstr("records"));
}

}  // namespace
}  // namespace cltally::cli
