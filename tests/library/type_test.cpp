#include <cmath>

#include "support/harness.hpp"

namespace cltally::test {
namespace {

TEST(Type, DescribesCppAndOpenClTypes) {
  EXPECT_EQ(type_of<std::int8_t>().name(), "char");
  EXPECT_EQ(type_of<std::uint16_t>().name(), "ushort");
  EXPECT_EQ(type_of<std::int64_t>().name(), "long");
  EXPECT_EQ(type_of<Half>().name(), "half");
  EXPECT_EQ(type_of<cl_float4>().name(), "float4");
  EXPECT_EQ(type_of<cl_double16>().size(), 128U);
  EXPECT_TRUE(type_of<Half>().is_signed());
  EXPECT_FALSE(type_of<cl_uint2>().is_signed());
  EXPECT_THROW(Type(f32, 5), UsageError);
}

TEST(Type, IntegerTotalsWiden) {
  for (const Scalar type : number_types) {
    EXPECT_EQ(total_type(type).name(), default_total(type).name());
    EXPECT_EQ(total_type({type, 4}).name(), default_total({type, 4}).name());
  }
}

TEST(Half, ConvertsEveryValueAndRoundsToNearestEven) {
  HostArray pair(f16, 2);
  for (std::uint16_t bits = 0; bits < 0x7c00; ++bits) {
    pair.set_bits(0, bits);
    pair.set_bits(1, bits + 1U);
    const auto low = static_cast<double>(pair.at(0));
    const double middle = (low + std::fmin(static_cast<double>(pair.at(1)), 65536)) / 2;
    ASSERT_EQ(Half{bits}.to_float(), low);
    ASSERT_EQ(Half::from(-low).bits, bits | 0x8000);
    ASSERT_EQ(Half::from(std::nextafter(middle, 0)).bits, bits);
    ASSERT_EQ(Half::from(middle).bits, bits + bits % 2);
    ASSERT_EQ(Half::from(std::nextafter(middle, 1e9)).bits, bits + 1);
  }
  EXPECT_EQ(Half::from(1e300).bits, 0x7c00);
  EXPECT_TRUE(std::isnan(Half::from(std::nan("")).to_float()));
}

TEST(Value, RoundsToFloatsAndConvertsExactlyToIntegers) {
  EXPECT_EQ(Value(0.1).as<float>(), 0.1F);
  EXPECT_EQ(Value(3.0).as<std::uint8_t>(), 3);
  EXPECT_EQ(Value((std::int64_t{1} << 62) + (std::int64_t{1} << 38) + 1).as<float>(), 0x1.000002p62F);
  EXPECT_EQ(Value(~std::uint64_t{0}).as<std::uint64_t>(), ~std::uint64_t{0});
  EXPECT_THROW((void)Value(0.5).to(i32), UsageError);
  EXPECT_THROW((void)Value(256).to(u8), UsageError);
  EXPECT_THROW((void)Value(-1).to(u64), UsageError);
  EXPECT_THROW((void)Value(0x1p63).to(i64), UsageError);
  EXPECT_THROW((void)Value(std::nan("")).to(i64), UsageError);
}

}  // namespace
}  // namespace cltally::test
