// Every argument at every element alignment, with rubbish on either side of it.
#include "support/harness.hpp"
#include "support/raw_opencl.hpp"

namespace cltally::test {
namespace {

class Views : public ::testing::TestWithParam<Scalar> {
 protected:
  /// Runs `check(values, offset, other_offset)` at each offset within 64 bytes, on short and long views.
  static void at_every_alignment(
      const std::function<void(const HostArray&, std::uint64_t, std::uint64_t)>& check) {
    const std::uint64_t alignments = 64 / Type(GetParam()).size();
    for (std::uint64_t offset = 0; offset <= alignments && !HasFailure(); ++offset) {
      for (const std::uint64_t size : {1U, 5U, 67U, 20'011U}) {
        SCOPED_TRACE(std::to_string(size) + " elements at offset " + std::to_string(offset));
        check(sample(GetParam(), size, Spread::narrow, offset), offset, (5 * offset + 3) % 17);
      }
    }
  }
};

TEST_P(Views, Sum) {
  at_every_alignment([](const HostArray& values, std::uint64_t offset, std::uint64_t) {
    EXPECT_TRUE(same(sum(queue(), upload_at(offset, values)), exact_sum(values)));
  });
}

TEST_P(Views, Argmax) {
  at_every_alignment([](const HostArray& values, std::uint64_t offset, std::uint64_t) {
    EXPECT_TRUE(is_extreme(End::high, argmax(queue(), upload_at(offset, values)), values));
  });
}

TEST_P(Views, Scan) {
  at_every_alignment([](const HostArray& values, std::uint64_t offset, std::uint64_t other_offset) {
    const HostArray expected = exact_scan(values);
    const GuardedOutput out(expected.type(), values.size(), other_offset);
    scan_into(queue(), upload_at(offset, values), out.view());
    EXPECT_TRUE(out.holds_only(expected));
  });
}

TEST_P(Views, Select) {
  at_every_alignment([](const HostArray& values, std::uint64_t offset, std::uint64_t other_offset) {
    const GuardedOutput out(values.type(), values.size(), other_offset);
    const Expression above("x > limit", {{"limit", filled(values.type(), 1, 1).value(0)}});
    select(queue(), upload_at(offset, values), above, {.columns = {{.into = out.view()}}});
    EXPECT_TRUE(out.holds_only(values.take(positions_where(values, [](Real x) { return x > 1; }))));
  });
}

TEST_P(Views, Bincount) {
  at_every_alignment([](const HostArray& weights, std::uint64_t offset, std::uint64_t other_offset) {
    const HostArray index = sample_indices(i32, weights.size(), 33);
    const HostArray expected = exact_bincount(index, weights, HostArray(default_total(weights.type()), 33));
    const GuardedOutput out(expected.type(), 33, offset);
    bincount_into(queue(), upload_at(other_offset, index), upload_at(offset, weights), out.view());
    EXPECT_TRUE(out.holds_only(expected));
  });
}

INSTANTIATE_TEST_SUITE_P(Of, Views, ::testing::ValuesIn(some_of(number_types, {u8, f16, f32})),
                         [](const auto& each) { return Type(each.param).name(); });

// The simulator works on a copy of host memory, and reports a load that is not aligned in that copy.
TEST(Simulated, AViewOfHostMemoryIsAlignedWhereverTheDriverKeepsIt) {
  alignas(16) std::array<float, 601> memory{};
  memory.fill(1);
  skip_without(tiny_queue().context());
  cl_mem buffer = clCreateBuffer(tiny_queue().context(), CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR,
                                 600 * sizeof(float), &memory[1], nullptr);
  EXPECT_EQ(sum(tiny_queue(), Array<float>(tiny_queue(), buffer, 597, 3)).get(), 597);
  clReleaseMemObject(buffer);
}

}  // namespace
}  // namespace cltally::test
