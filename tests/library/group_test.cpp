// The work-group functions of the kernel-side header.
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <regex>

#include "support/harness.hpp"
#include "support/user_kernel.hpp"

namespace cltally::test {
namespace {

using Shape = std::vector<std::size_t>;

std::size_t size_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

/// PoCL compiles a kernel again for each shape.
std::vector<Shape> shapes(const std::vector<Shape>& usual) {
  if (!full_run() && queue().device().kind != DeviceKind::gpu) return usual;
  return {{1},  {2},   {3},   {17},  {31},  {32},   {33},   {64},
          {96}, {100}, {255}, {256}, {257}, {1000}, {1024}, {7, 3, 2}};
}

const char* const sums = R"(
#include <cltally.cl>
#define NAMED_(a, b) a##b
#define NAMED(a, b) NAMED_(a, b)
#define OWN (get_group_id(0) * cltally_group_size() + cltally_local_id())

kernel void sums(global const T* x, global T* total, global T* inclusive, global T* exclusive) {
  local cltally_space space;
  total[OWN] = NAMED(cltally_group_sum_, T)(x[OWN], &space);
  inclusive[OWN] = NAMED(cltally_group_inclusive_sum_, T)(x[OWN], &space);
  exclusive[OWN] = NAMED(cltally_group_exclusive_sum_, T)(x[OWN], &space);
}

kernel void extremes(global const T* x, ulong n, global T* lowest, global T* highest, global ulong* positions,
                     global T* values) {
  local cltally_space space;
  lowest[OWN] = NAMED(cltally_group_min_, T)(x[OWN], &space);
  highest[OWN] = NAMED(cltally_group_inclusive_max_, T)(x[OWN], &space);
  const ulong position = OWN < n ? OWN : CLTALLY_NO_POSITION;
  const NAMED(cltally_found_, T) low = NAMED(cltally_group_argmin_, T)(x[OWN], position, &space);
  const NAMED(cltally_found_, T) high = NAMED(cltally_group_argmax_, T)(x[OWN], position, &space);
  vstore2((ulong2)(low.position, high.position), OWN, positions);
  values[2 * OWN] = low.value;
  values[2 * OWN + 1] = high.value;
})";

/// Each of two groups gets `terms`.
void expect_sums(const UserProgram& program, const Shape& shape, const HostArray& terms) {
  const Type type = terms.type();
  const std::uint64_t n = 2 * terms.size();
  const AnyArray total(queue(), type, n);
  const AnyArray inclusive(queue(), type, n);
  const AnyArray exclusive(queue(), type, n);
  program.launch("sums", 2, shape, upload(terms.cycled(n)), total, inclusive, exclusive);
  EXPECT_TRUE(same(total, exact_sum(terms, type).cycled(n)));
  EXPECT_TRUE(same(inclusive, exact_scan(terms, {.type = type}).cycled(n)));
  EXPECT_TRUE(same(exclusive, exact_scan(terms, {.exclusive = true, .type = type}).cycled(n)));
}

void expect_all_sums(Scalar type, const std::vector<Shape>& group_shapes) {
  const UserProgram program(queue(), sums, "-DT=" + Type(type).name());
  for (const Shape& shape : group_shapes) {
    const std::size_t size = size_of(shape);
    if (size > program.max_group("sums")) continue;
    SCOPED_TRACE(Type(type).name() + " in groups of " + std::to_string(size));
    for (const Spread spread : spreads) expect_sums(program, shape, sample(type, size, spread));
    if (!Type(type).is_float()) continue;
    for (const HostArray& terms : hard_sums(type)) {
      if (terms.size() <= size) expect_sums(program, shape, spaced_out(terms, size));
    }
  }
}

/// Of two groups, the first has only `present` elements for argmin and argmax, and the second none.
void expect_extremes(const UserProgram& program, const Shape& shape, const HostArray& values,
                     std::uint64_t present) {
  const std::uint64_t size = values.size();
  const AnyArray lowest(queue(), values.type(), 2 * size);
  const AnyArray highest(queue(), values.type(), 2 * size);
  const Array<std::uint64_t> positions(queue(), 4 * size);
  const AnyArray found(queue(), values.type(), 4 * size);
  program.launch("extremes", 2, shape, upload(values.cycled(2 * size)), present, lowest, highest, positions,
                 found);

  EXPECT_TRUE(same(lowest, extreme_of(End::low, values).cycled(2 * size)));
  HostArray running(values.type(), size);
  for (std::uint64_t i = 0; i < size; ++i)
    running.set_bits(i, extreme_of(End::high, values.slice(0, i + 1)).bits(0));
  EXPECT_TRUE(same(highest, running.cycled(2 * size)));

  const std::vector<std::uint64_t> ends = {position_of(End::low, values.slice(0, present)),
                                           position_of(End::high, values.slice(0, present))};
  EXPECT_TRUE(
      same(positions.slice(0, 2 * size), numbers(u64, {Real(ends[0]), Real(ends[1])}).cycled(2 * size)));
  EXPECT_TRUE(same(found.slice(0, 2 * size), values.take(ends).cycled(2 * size)));
  EXPECT_THAT(positions.slice(2 * size, 2 * size).to_vector(), testing::Each(UINT64_MAX));
}

void expect_all_extremes(Scalar type, const std::vector<Shape>& group_shapes) {
  const UserProgram program(queue(), sums, "-DT=" + Type(type).name());
  for (const Shape& shape : group_shapes) {
    const std::size_t size = size_of(shape);
    if (size > program.max_group("extremes")) continue;
    SCOPED_TRACE(Type(type).name() + " in groups of " + std::to_string(size));
    std::vector<HostArray> cases = {sample(type, size, Spread::full), sample(type, size),
                                    filled(type, size, lowest(type)), filled(type, size, largest(type))};
    if (Type(type).is_float()) {
      const Real tiny = two_to(type == f32 ? -149 : -1074);
      for (const auto& pattern : std::vector<std::vector<Real>>{{0.0, -0.0},
                                                                {-0.0, 0.0},
                                                                {-infinity},
                                                                {infinity},
                                                                {1, infinity, not_a_number},
                                                                {0, tiny, -tiny}}) {
        cases.push_back(numbers(type, pattern).cycled(size));
      }
    }
    for (const HostArray& values : cases) expect_extremes(program, shape, values, (2 * size + 2) / 3);
  }
}

TEST(Group, IntegerSumsAtAnySize) {
  for (const Scalar type : some_of({i32, u32, i64, u64}, {i64}))
    expect_all_sums(type, shapes({{1}, {3}, {64}, {257}, {1000}, {7, 3, 2}}));
}

TEST(Group, FloatSumsAreExact) {
  expect_all_sums(f32, shapes({{33}, {300}}));
  expect_all_sums(f64, shapes({{17}}));
}

TEST(Group, Extremes) {
  for (const Scalar type : some_of({i32, u32, i64, u64, f32, f64}, {i32, f32}))
    expect_all_extremes(type, shapes({{150}}));
}

TEST(Group, TheSumOfOneTo1024IsTheSameAtEverySize) {
  const UserProgram program(queue(), R"(
    kernel void add_up(global long* totals) {
      local cltally_space space;
      const long own = get_global_id(0) < 1024 ? get_global_id(0) + 1 : 0;
      const long total = cltally_group_sum_long(own, &space);
      if (get_local_id(0) == 0) totals[get_group_id(0)] = total;
    })");
  for (const Shape& shape : shapes({{1}, {7}, {256}, {1024}})) {
    if (shape.size() > 1 || shape[0] > program.max_group("add_up")) continue;
    const Array<std::int64_t> totals(queue(), (1023 + shape[0]) / shape[0]);
    program.launch("add_up", totals.size(), shape, totals);
    EXPECT_EQ(sum(queue(), totals).get(), 524800) << shape[0];
  }
}

void expect_ordered_operator(const std::vector<Shape>& group_shapes) {
  const UserProgram program(queue(), R"(
    typedef struct { uint scale, shift, steps; } Map;
    static Map compose(Map f, Map g) {
      return (Map){f.scale * g.scale, f.shift * g.scale + g.shift, f.steps + g.steps};
    }
    CLTALLY_DEFINE_GROUP(maps, Map, compose, ((Map){1, 0, 0}))
    static uchar latest(uchar a, uchar b) { return b != 0 ? b : a; }
    CLTALLY_DEFINE_GROUP(fill, uchar, latest, 0)

    kernel void chain(global uint4* out) {
      local maps_space space;
      local fill_space bytes;
      const uint i = cltally_local_id();
      const Map own = {2 * i + 3, i * i + 1, 1};
      out[i] = (uint4)(maps_exclusive(own, &space).shift, maps_reduce(own, &space).shift, 0, 0);
      out[i].z = fill_inclusive(i % 5 == 1 ? i % 200 : 0, &bytes);
      out[i].w = maps_inclusive(own, &space).steps;
    })");
  for (const Shape& shape : group_shapes) {
    const auto size = static_cast<std::uint32_t>(size_of(shape));
    if (size > program.max_group("chain")) continue;
    HostArray expected(Type(u32, 4), size);
    std::uint32_t x = 0;
    for (std::uint32_t i = 0; i < size; ++i) {
      expected.set_bits(4UL * i, x);
      expected.set_bits(4UL * i + 2, i == 0 ? 0 : (i - (i - 1) % 5) % 200);
      expected.set_bits(4UL * i + 3, i + 1);
      x = x * (2 * i + 3) + i * i + 1;
    }
    for (std::uint32_t i = 0; i < size; ++i) expected.set_bits(4UL * i + 1, x);
    const AnyArray out(queue(), expected.type(), size);
    program.launch("chain", 1, shape, out);
    EXPECT_TRUE(same(out, expected)) << size;
  }
}

TEST(Group, AUsersOperatorKeepsItsOrder) { expect_ordered_operator(shapes({{5}, {400}})); }

TEST(Group, TheHeaderLeavesOtherNamesToTheUser) {
  const std::string header = kernel_header(queue());
  const std::regex declaration(
      R"((?:#define +|\n\} |\n\w*INLINE\w* [\w *]*[ *]|\ntypedef \w+ )(\w+)[ (;\n])");
  int count = 0;
  for (std::sregex_iterator it(header.begin(), header.end(), declaration), end; it != end; ++it, ++count) {
    EXPECT_THAT((*it)[1].str(), testing::ContainsRegex("^(cltally|CLTALLY)_"));
  }
  EXPECT_GT(count, 50);
  // This throws if a name clashes.
  const UserProgram program(queue(), "typedef int Digits; kernel void feed(global Digits* rounded) {}",
                            "-DINLINE=( -DMEAN=1 -DLIMBS=( -DGROUP=( -DNVIDIA=1");
}

TEST(Group, TheUsersLinesKeepTheirNumbers) {
  const UserProgram program(queue(),
                            "\xEF\xBB\xBF#include <cltally.cl>\r\n  # include \"cltally.cl\"  // twice\n"
                            "kernel void line(global int* out) { *out = __LINE__; }");
  const Array<int> out(queue(), 1);
  program.launch("line", 1, {1}, out);
  EXPECT_EQ(out.to_vector()[0], 3);
}

TEST(Simulated, GroupFunctions) {
  const UserProgram program(queue(), sums, "-DT=float");
  expect_sums(program, {35}, sample(f32, 35, Spread::wide));
  expect_extremes(program, {131}, sample(f32, 131), 100);
  expect_ordered_operator({{175}});
}

}  // namespace
}  // namespace cltally::test
