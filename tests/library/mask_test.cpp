// That each mask takes away what it says. `cltally selftest` checks every operation under them.
#include "support/variables.hpp"

namespace cltally::test {
namespace {

TEST(Mask, WithoutDoublesNoKernelCanUseThem) {
  const Queue masked = masked_queue("fp64");
  const auto total = [](const Queue& on, const char* text) {
    return sum(on, generate<std::int32_t>(4, text)).get();
  };
  EXPECT_EQ(total(queue(), "(double)i * 2"), 12);
  EXPECT_THROW(total(masked, "(double)i * 2"), CompileError);
  EXPECT_THROW(total(masked, "as_double(i) > 0"), CompileError);
  EXPECT_EQ(total(masked, "sizeof(1.0)"), 16);
}

TEST(Mask, WithoutDoublesTheirSumsAreStillExact) {
  const Queue masked = masked_queue(queue().path() == Path::nvidia ? "fp64" : "fp64,int64_atomics");
  const HostArray terms = sample(f64, many, Spread::cancelling);
  EXPECT_TRUE(same(sum(masked, upload(terms, masked)), exact_sum(terms)));
  const auto index = to_device(masked, std::vector{0, 1, 0, 0, 1});
  const auto weights = to_device(masked, std::vector{1e308, 5e-324, 1e308, -1e308, 5e-324});
  EXPECT_EQ(bincount(masked, index, weights, {.bins = 2}).to_vector(), (std::vector{1e308, 1e-323}));
}

TEST(Mask, WithoutLongAtomicsNoKernelCanUseThem) {
  const auto total = [](const Queue& on) {
    const std::string unused =
        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
        "void bump(global long* word) { atom_add(word, 1L); }";
    return sum(on, generate<std::int32_t>(4, {"i", {}, unused})).get();
  };
  EXPECT_EQ(total(queue()), 6);
  if (queue().path() != Path::nvidia) {
    EXPECT_THROW(total(masked_queue("int64_atomics")), CompileError);
  }
}

TEST(Mask, FlushedSubnormalsVanishInArithmeticButCountInSums) {
  const auto halved = [](const Queue& on) {
    return sum(on, transform<float>(to_device(on, std::vector{0x1p-126F}), "x * 0.5f")).get();
  };
  const Queue masked = masked_queue("subnormals");
  EXPECT_EQ(halved(queue()), 0x1p-127F);
  // The build option only permits flushing. NVIDIA's compiler flushes conversions, but not this product.
  if (masked.device().kind != DeviceKind::gpu) {
    EXPECT_EQ(halved(masked), 0);
  }
  EXPECT_EQ(sum(masked, to_device(masked, std::vector(4096, 0x1p-149F))).get(), 0x1p-137F);
  EXPECT_EQ(sum(masked, to_device(masked, std::vector{0x1p-1074, 0x1p-1070})).get(), 0x1.1p-1070);
}

TEST(Mask, AllocationsAreLimited) {
  const Queue masked = masked_queue("allocation=65536");
  EXPECT_EQ(Array<std::uint8_t>(masked, 65536).size(), 65536U);
  EXPECT_THROW(Array<std::uint8_t>(masked, 65537), DeviceError);
}

TEST(Mask, AKernelBeyondTheLocalMemoryIsRefused) {
  // The library keeps within the limit, so the kernel that does not comes in with an expression.
  const auto total = [](const Queue& on) {
    const std::string greedy =
        "kernel void greedy(global int* out) { local int room[5000]; room[out[0]] = 1; "
        "barrier(CLK_LOCAL_MEM_FENCE); out[1] = room[out[2]]; }";
    return sum(on, generate<std::int32_t>(4, {"i", {}, greedy})).get();
  };
  EXPECT_EQ(total(queue()), 6);
  const Queue masked = masked_queue("local_bytes=16384");
  EXPECT_THROW(total(masked), DeviceError);
}

TEST(Mask, GroupsAreLimited) {
  const Queue masked = masked_queue("group=64");
  EXPECT_LE(max(masked, generate<std::uint32_t>(many, "get_local_size(0)")).get().value(), 64U);
}

TEST(Mask, AMalformedOneIsRefused) {
  for (const char* mask : {"fp32", "fp64=1", "group", "group=0", "group=64x", "allocation=-1", "fp64,,"}) {
    EXPECT_TRUE(refused("CLTALLY_MASK", [&] { masked_queue(mask); })) << mask;
  }
}

}  // namespace
}  // namespace cltally::test
