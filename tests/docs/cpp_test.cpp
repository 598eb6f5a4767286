// Gives each C++ snippet of the manual the variables that it assumes, and checks what it made.
#include <gmock/gmock.h>

#include <cltally/cltally.hpp>
#include <cmath>

#include "operators/structs.cpp.inc"
#include "support/user_kernel.hpp"

namespace {

using cltally::test::UserProgram;
using testing::ElementsAre;
using testing::FloatEq;

class Manual : public testing::Test {
 protected:
  template <class T>
  cltally::Array<T> on_device(const std::vector<T>& values) {
    return cltally::to_device(queue, values);
  }
  cltally::Array<int> of_ints(const std::vector<int>& values) { return on_device(values); }
  cltally::Array<float> of_floats(const std::vector<float>& values) { return on_device(values); }

  cltally::Queue queue;
};

template <class T>
std::vector<T> read(const cltally::AnyArray& array) {
  return cltally::Array<T>(array).to_vector();
}

TEST(Readme, Top) {
#include "readme/top.cpp.inc"
  EXPECT_THAT(totals.to_vector(), ElementsAre(FloatEq(0.3F), 0, 5));
  EXPECT_FLOAT_EQ(total, 5.3F);
}

TEST_F(Manual, Statistics) {
  const auto values = of_floats({1, 3, 5, NAN});
  const auto labels = of_ints({0, 0, 1, 1});
#include "statistics/in_c.cpp.inc"
  EXPECT_EQ(spread, 2);
  EXPECT_THAT(read<float>(columns.variance), ElementsAre(4, testing::IsNan()));
  EXPECT_THAT(read<float>(by_label), ElementsAre(1, testing::IsNan()));
}

TEST_F(Manual, SavingAnAccumulator) {
  cltally::BincountAccumulator totals(queue, 2);
  totals.add(std::vector{1, 1, 0});
#include "streaming/saving_an_accumulator.cpp.inc"
  EXPECT_THAT(read<std::int64_t>(again.result()), ElementsAre(1, 2));
}

TEST(Library, Top) {
#include "library/top.cpp.inc"
  EXPECT_EQ(total, 1);
}

TEST(Library, InYourOwnProgram) {
  const cltally::Queue owner;
  const auto buffer = cltally::to_device(owner, std::vector<float>{1, 2, 4, 8});
  cl_command_queue my_cl_command_queue = owner.native();
  cl_mem my_cl_mem = buffer.native();
  const std::uint64_t size = 2;
  const std::uint64_t offset = 1;
  const cltally::Event my_kernel_done;
#include "library/in_your_own_opencl_program.cpp.inc"
  ASSERT_EQ(clWaitForEvents(1, &for_my_next_kernel), CL_SUCCESS);
  EXPECT_THAT(buffer.to_vector(), ElementsAre(1, 2, 6, 8));
}

TEST_F(Manual, Arrays) {
  std::vector<float> host_vector(20, 1);
  host_vector[11] = 7;
#include "library/arrays.cpp.inc"
  EXPECT_THAT(part, ElementsAre(1, 7, 1, 1, 1));
  EXPECT_EQ(borrowed.to_vector(), host_vector);
}

TEST(Cuda, FromCAndC) {
  const cltally::Queue owner({.device = "cuda:0"});
  const auto mine = cltally::to_device(owner, std::vector{3, 1, 2});
  CUstream_st* my_stream = cltally::cuda_stream(owner);
  auto* my_device_pointer = static_cast<int*>(cltally::cuda_pointer(mine).get());
  const std::uint64_t size = 3;
#include "cuda/from_c_and_c.cpp.inc"
  EXPECT_THAT(offsets.to_vector(), ElementsAre(0, 3, 4));
  EXPECT_EQ(cltally::cuda_array(queue, static_cast<std::int64_t*>(for_my_kernel.get()), 3).to_vector(),
            offsets.to_vector());
}

TEST_F(Manual, Operations) {
  const auto floats = of_floats({20, 40, -45});
  const auto ints = of_ints({1, 2, 3});
  const auto index = of_ints({39, 0, 39});
#include "library/common_operations.cpp.inc"
  EXPECT_TRUE(total == 15 && wide == 15 && least == -45 && best && best->position == 1);
  EXPECT_THAT(running.to_vector(), ElementsAre(100, 101, 103));
  EXPECT_THAT(hot.to_vector(), ElementsAre(40));
  EXPECT_EQ(totals.to_vector().at(39), -25);
}

TEST_F(Manual, Select) {
  const auto weights = of_floats({1, -1, 2, 3});
  const auto cells = of_ints({10, 20, 30, 40});
  const auto kept_weights = of_floats({0, 0});
  const auto kept_cells = of_ints({0, 0});
#include "rearranging/select.cpp.inc"
  EXPECT_EQ(hits.needed(), 3U);
  EXPECT_THAT(kept_cells.to_vector(), ElementsAre(10, 30));
}

TEST_F(Manual, Expressions) {
  const auto values = of_floats({1, 2, 3});
#include "expressions/top.cpp.inc"
#include "expressions/writing_an_expression.cpp.inc"
  EXPECT_EQ(squares, 14);
  EXPECT_THAT(hot.to_vector(), ElementsAre(2, 3));
}

TEST_F(Manual, DotProduct) {
  const auto a = of_floats({4097, -4096});
  const auto b = of_floats({4097, 4098});
#include "results/dot_products.cpp.inc"
  EXPECT_EQ(product, 1);
}

TEST_F(Manual, HighestAndInside) {
  const auto points = on_device<cl_float4>({{{1, 1, 5, 0}}, {{9, 9, 7, 0}}, {{2, 1, 6, 0}}});
  const auto ids = of_ints({3, 2, 1});
  const auto corners = on_device<cl_float2>({{{0, 0}}, {{4, 0}}, {{0, 4}}});
  const char* in_triangle_source = R"(
    bool left_of(float2 p, float2 a, float2 b) { return (b.x - a.x) * (p.y - a.y) > (b.y - a.y) * (p.x - a.x); }
    bool in_triangle(float2 p, global const float2* c) {
      return left_of(p, c[0], c[1]) && left_of(p, c[1], c[2]) && left_of(p, c[2], c[0]);
    })";
#include "expressions/a_larger_example.cpp.inc"
  EXPECT_EQ(top_id, 2U);
  EXPECT_THAT(read<int>(inside.kept()), ElementsAre(3, 1));
}

TEST_F(Manual, Bincount) {
  const auto index = of_ints({1, 0, 1});
  const auto weights = of_floats({1, 2, 4});
  const auto tokens = of_ints({1, 1});
  const auto gradients = of_floats(std::vector<float>(256, 2));
  const auto table = of_floats(std::vector<float>(256, 1));
  const auto feature = of_ints({1, 1, 1});
  const auto pairs = on_device<cl_float2>({{{1, 10}}, {{2, 20}}, {{4, 40}}});
  const auto rows_in_node = of_ints({0, 2});
#include "bins/bincount.cpp.inc"
  EXPECT_EQ(counts.to_vector().at(1), 2);
  EXPECT_EQ(totals.to_vector().at(1), 5);
  EXPECT_THAT(table.slice(127, 2).to_vector(), ElementsAre(1, 5));
  EXPECT_THAT(node.to_vector().at(1).s, ElementsAre(5, 50));
}

TEST_F(Manual, Scatter) {
  const auto labels = of_ints({0, 1, 0});
  const auto pixels = of_floats({3, 4, 5});
  const std::uint64_t label_count = 2;
#include "bins/scatter.cpp.inc"
  EXPECT_THAT(read<float>(brightest), ElementsAre(5, 4));
}

TEST_F(Manual, AlongAnAxis) {
  const std::uint64_t samples = 3;
  const std::uint64_t features = 2;
  const auto binned = of_ints({0, 1, 1, 1, 0, 0});
  const auto gradients = of_floats({1, 2, 4});
#include "bins/along_an_axis.cpp.inc"
  EXPECT_THAT(sums.slice(0, 4).to_vector(), ElementsAre(5, 4, 2, 3));
}

TEST_F(Manual, Histograms) {
  const auto x = of_floats({0, 6, 12});
  const auto y = of_floats({0, 0, 5});
  const auto weights = of_floats({2, 4, 8});
  const cltally::Edges other_edges({0, 1});
#include "bins/histograms.cpp.inc"
  EXPECT_THAT(read<std::int64_t>(counts), ElementsAre(1, 0, 0, 1, 0, 0, 1));
  EXPECT_THAT(read<float>(grid), ElementsAre(2, 0, 0, 4, 0, 0, 0));
}

TEST_F(Manual, Plans) {
  const auto bin_of_pixel = of_ints({1, 0, 1});
  const auto solid_angle = of_floats({1, 2, 4});
  const std::vector frames{of_floats({1, 1, 1}), of_floats({10, 20, 30})};
  const cltally::Array<float> profile(queue, 432'000);
#include "bins/plans.cpp.inc"
  EXPECT_THAT(profile.slice(0, 3).to_vector(), ElementsAre(40, 130, 0));
}

TEST_F(Manual, PlansOfSparseMatrices) {
  const auto row_offsets = of_ints({0, 2, 3});
  const auto pixel_ids = of_ints({0, 1, 1});
  const auto shares = of_floats({1, 0.25, 0.75});
  const std::uint64_t pixel_count = 2;
  const auto frame = of_ints({10, 100});
#include "bins/plans_of_sparse_matrices.cpp.inc"
  EXPECT_THAT(read<double>(profile), ElementsAre(35, 75));
}

TEST_F(Manual, SlidingWindows) {
  const auto windows = of_floats(std::vector<float>(54, 1));
#include "bins/sliding_windows.cpp.inc"
  EXPECT_THAT(read<float>(images.slice(0, 12)), ElementsAre(1, 2, 2, 1, 2, 4, 4, 2, 3, 6, 6, 3));
}

TEST_F(Manual, Operators) {
  const auto readings = of_ints({5, 0, 7, 0});
  const auto factors = of_ints({2, 3, 7});
#include "operators/operators.cpp.inc"
  EXPECT_THAT(filled.to_vector(), ElementsAre(5, 5, 7, 7));
  EXPECT_EQ(product, 42);
}

TEST_F(Manual, Structs) {
  const std::vector<Affine> maps{{2, 1}, {3, 4}};
#include "operators/structs.cpp.2.inc"
  EXPECT_EQ(steps.to_vector().at(1).shift, 7);
}

TEST_F(Manual, AbsentElements) {
  const auto weights = of_floats({1, 2, 4});
  const auto ids = of_ints({2, 0, 999});
  const auto counter = of_ints({2});
  const cltally::Event kernel_done;
#include "expressions/absent_elements.cpp.inc"
  EXPECT_EQ(total.get(), 5);
}

TEST_F(Manual, SeveralResults) {
  const auto depths = of_floats({3, NAN, 4});
#include "statistics/in_c.cpp.2.inc"
  EXPECT_TRUE(count == 2 && sum == 7 && min == 3 && max == 4);
}

TEST_F(Manual, Segments) {
  const auto values = of_floats({1, 2, 4});
  const auto row_starts = of_ints({0, 1, 3});
  const auto image = of_floats({1, 6, 3, 4, 5, 2});
  const std::uint64_t height = 2;
  const std::uint64_t width = 3;
  const auto accounts = of_ints({7, 7, 3});
  const auto payments = on_device<double>({1, 2, 4});
#include "segments/in_c.cpp.inc"
  EXPECT_THAT(row_sums.to_vector(), ElementsAre(1, 6));
  EXPECT_THAT(peaks.to_vector(), ElementsAre(4, 6, 3));
  EXPECT_THAT(running.to_vector(), ElementsAre(1, 3, 4));
  EXPECT_THAT(keys.to_vector(), ElementsAre(7, 3));
  EXPECT_THAT(totals.to_vector(), ElementsAre(3, 4));
}

TEST_F(Manual, Views) {
  using cltally::Segments;
  std::vector<float> pixels(std::size_t{480} * 640, 1);
  pixels[641] = 5;
  const auto image = of_floats(pixels);
  const auto out = of_floats(std::vector<float>(200, -1));
#include "segments/views.cpp.inc"
  EXPECT_THAT(out.slice(0, 4).to_vector(), ElementsAre(480, -1, 484, -1));
}

TEST_F(Manual, PositionsOfMatches) {
  const auto temperatures = of_ints({12, 31, 28, 35});
#include "rearranging/positions_of_matches.cpp.inc"
  EXPECT_THAT(hot.to_vector(), ElementsAre(1, 3));
}

TEST_F(Manual, Partition) {
  const auto numbers = of_ints({5, 2, 8, 7, 4});
  const auto heights = of_ints({1, -1, 1});
  const auto ids = of_ints({10, 20, 30});
  const auto above = of_ints({0, 0});
  const auto below = of_ints({0});
#include "rearranging/partition.cpp.2.inc"
#include "rearranging/partition.cpp.inc"
  EXPECT_THAT(read<int>(even.kept()), ElementsAre(2, 8, 4));
  EXPECT_THAT(read<int>(odd.kept()), ElementsAre(5, 7));
  EXPECT_THAT(above.to_vector(), ElementsAre(10, 30));
  EXPECT_THAT(below.to_vector(), ElementsAre(20));
}

TEST_F(Manual, Runs) {
  const auto keys = of_ints({7, 7, 3, 3, 3, 7});
#include "rearranging/runs.cpp.inc"
  EXPECT_THAT(read<int>(firsts.kept()), ElementsAre(7, 3, 7));
  EXPECT_THAT(read<std::uint64_t>(runs.kept(1)), ElementsAre(2, 3, 1));
}

TEST_F(Manual, Expand) {
  const auto lengths = of_ints({2, 0, 3});
#include "rearranging/expand.cpp.inc"
  EXPECT_THAT(read<std::uint32_t>(records.kept(0)), ElementsAre(0, 0, 2, 2, 2));
  EXPECT_THAT(read<float>(records.kept(1)), ElementsAre(0, 0.5F, 0, 0.5F, 1));
}

TEST_F(Manual, Sort) {
  const auto keys = of_ints({30, 10, 30, 20});
  const auto weights = of_floats({1, 2, 3, 4});
#include "rearranging/sort.cpp.inc"
  EXPECT_THAT(falling.to_vector(), ElementsAre(30, 30, 20, 10));
  EXPECT_THAT(moved.to_vector(), ElementsAre(2, 4, 1, 3));
  EXPECT_THAT(order.to_vector(), ElementsAre(1, 3, 0, 2));
  EXPECT_EQ(keys.to_vector(), cells.to_vector());
}

TEST_F(Manual, MediansAndQuantiles) {
  const auto rain = of_floats({0, 12, 3, 5, 7, 1});
#include "order/medians_and_quantiles.cpp.inc"
  EXPECT_THAT(read<float>(middle), ElementsAre(4));
  EXPECT_THAT(read<float>(spread), ElementsAre(1.5F, 3, 7.5F, 6));
}

TEST_F(Manual, TopK) {
  const auto scores = of_ints({3, 9, 4, 9, 8, 1, 2, 5});
#include "order/the_top_k.cpp.inc"
  EXPECT_THAT(read<int>(best), ElementsAre(9, 9, 8, 5));
  EXPECT_THAT(read<std::int64_t>(places), ElementsAre(1, 3, 0, 3));
}

TEST_F(Manual, Groups) {
  const auto shops = of_ints({7001, -4, 7001, -4, 7001});
  const auto sales = of_floats({1.5F, 2, 2.5F, 6, 11});
#include "order/groups.cpp.inc"
  EXPECT_THAT(read<int>(keys), ElementsAre(-4, 7001));
  EXPECT_THAT(read<float>(results[0]), ElementsAre(8, 15));
  EXPECT_THAT(read<float>(results[1]), ElementsAre(6, 11));
}

TEST_F(Manual, HostMemory) {
#include "streaming/host_data.cpp.inc"
  EXPECT_EQ(total, 100'000);
  EXPECT_EQ(prefixes.at(9), 1);
}

TEST_F(Manual, HostFunctions) {
#include "streaming/host_data.cpp.2.inc"
  EXPECT_EQ(total, 100'000'000U);
}

TEST_F(Manual, Accumulators) {
#include "streaming/accumulators.cpp.inc"
  EXPECT_THAT(read<float>(bins), ElementsAre(0.5F, 1, 4));
}

TEST_F(Manual, GroupSum) {
  const char* source =
#include "kernels/top.opencl.inc"
      ;
  const auto x = of_floats({1, 2, 5, 99});
  UserProgram(queue, source).launch("normalise", 1, {4}, x, cl_uint{3});
  EXPECT_THAT(x.to_vector(), ElementsAre(FloatEq(0.125F), FloatEq(0.25F), FloatEq(0.625F), 99));
}

TEST_F(Manual, GroupOperator) {
  const char* source =
#include "kernels/work_group_functions.opencl.inc"
      ;
  const auto y = of_floats({0, 0});
  UserProgram(queue, source).launch("recurrence", 1, {2}, of_floats({2, 1, 3, 4}), y);
  EXPECT_THAT(y.to_vector(), ElementsAre(1, 7));
}

TEST_F(Manual, BoundedAppend) {
  const char* source =
#include "kernels/bounded_append.opencl.inc"
      ;
  const auto x = of_floats(std::vector<float>(1280, 3));
  const auto enqueue_keep_positive = [&](cl_mem kept, cl_mem places, cl_mem counter) {
    UserProgram(queue, source).launch("keep_positive", 20, {64}, x, cl_uint{1234}, kept, places, counter);
  };
#include "kernels/bounded_append.cpp.inc"
  EXPECT_EQ(values, std::vector<float>(1234, 3));
}

TEST_F(Manual, ExactAdd) {
  const char* source =
#include "kernels/exact_add_into_bins.opencl.inc"
      ;
  const auto enqueue_deposit = [&](cl_mem store) {
    UserProgram(queue, source)
        .launch("deposit", 1, {4}, of_ints({1, 1, 1, 0}), of_floats({1e30F, 1, -1e30F, 2}), store);
  };
#include "kernels/exact_add_into_bins.cpp.inc"
  EXPECT_THAT(totals.slice(0, 3).to_vector(), ElementsAre(2, 1, 0));
}

}  // namespace
