// Users' structs and operators.
#include "cltally/operator.hpp"

#include <algorithm>
#include <numeric>

#include "cltally/segments.hpp"
#include "support/harness.hpp"
#include "support/structs.hpp"

namespace cltally::test {
namespace {

template <class T>
void expect_order_kept(const Queue& on, const std::vector<T>& values, const Operator& op, T identity,
                       T initial) {
  SCOPED_TRACE(values.size());
  const auto combine = [](const T& a, const T& b) { return then(a, b); };
  const Array<T> array = to_device(on, values);
  EXPECT_TRUE(reduce(on, array, op).get() ==
              std::accumulate(values.begin(), values.end(), identity, combine));
  EXPECT_TRUE(reduce(on, array, op, {.initial = initial}).get() ==
              std::accumulate(values.begin(), values.end(), initial, combine));

  std::vector<T> expected(values.size());
  std::inclusive_scan(values.begin(), values.end(), expected.begin(), combine);
  EXPECT_TRUE(scan(on, array, op).to_vector() == expected);
  std::exclusive_scan(values.begin(), values.end(), expected.begin(), initial, combine);
  EXPECT_TRUE(scan_into(on, array, op, array, {.exclusive = true, .initial = initial}).to_vector() ==
              expected);
}

void expect_matrices_multiplied(const Queue& on, std::uint64_t size) {
  expect_order_kept<Matrix>(on, sample_matrices(size), matrix_product(), {{1, 0, 0, 1}}, {{3, 4, 5, 7}});
}

/// The call throws CompileError, and the message has all these words and none of our own source.
AssertionResult quotes(const std::vector<std::string>& words, const std::function<void()>& call) {
  try {
    call();
  } catch (const CompileError& error) {
    const std::string message = error.what();
    const auto has = [&](const std::string& word) { return message.find(word) != std::string::npos; };
    if (std::ranges::all_of(words, has) && !has("_user_")) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << message;
  }
  return ::testing::AssertionFailure() << "it compiled";
}

TEST(Operator, KeepsOperandOrder) {
  for (const std::uint64_t size : {0, 1, 2, 63, 64, 65, 4097, 300'007})
    expect_matrices_multiplied(tiny_queue(), size);
  if (full_run()) expect_matrices_multiplied(queue(), 5'000'011);
}

TEST(Operator, TakesAStructThatFillsNoVector) {
  for (const std::uint64_t size : {std::uint64_t{0}, std::uint64_t{1}, many}) {
    expect_order_kept<Affine>(queue(), sample_maps(size), composition(), {1, 0, 0}, {3, 4, 5});
  }
  const std::vector<Affine> maps = sample_maps(9);
  EXPECT_TRUE(reduce(queue(), to_device(queue(), maps).slice(7, 2), composition()).get() ==
              then(maps[7], maps[8]));
}

TEST(Operator, CarriesTheLastNonzeroOverManyTiles) {
  for (const Scalar type : some_of(number_types, {u8})) {
    const AnyArray values = upload(numbers(type, {5, 0, 7, 0}).cycled(many));
    EXPECT_TRUE(
        same(scan(queue(), values, {"b != 0 ? b : a", "0"}), numbers(type, {5, 5, 7, 7}).cycled(many)));
  }
}

TEST(Operator, TakesTheWidestVector) {
  const Type type(i64, 16);
  const HostArray values = sample(type, 3001);
  EXPECT_TRUE(
      same(scan(tiny_queue(), upload(values, tiny_queue()), {"a + b", "(long16)0"}), exact_scan(values)));
}

TEST(Operator, ErrorsQuoteTheUsersText) {
  const Array<Affine> maps = to_device(queue(), sample_maps(3));
  EXPECT_TRUE(quotes({"operator \"a.scael\"", "in 'Affine'"}, [&] {
    reduce(queue(), maps, {"a.scael", "(Affine){1}"});
  }));
  EXPECT_TRUE(quotes({"identity \"1\""}, [&] { reduce(queue(), maps, {"a", "1"}); }));
  EXPECT_TRUE(quotes({"Affine f(Affine p) { return q; }"}, [&] {
    reduce(queue(), maps, {"f(a)", "(Affine){1}", "Affine f(Affine p) { return q; }"});
  }));
}

TEST(Operator, RefusesMisuse) {
  const Array<Affine> maps = to_device(queue(), sample_maps(4));
  EXPECT_TRUE(refused("op", [&] { reduce(queue(), maps, {" ", "0"}); }));
  EXPECT_TRUE(refused("identity", [&] { reduce(queue(), maps, {"a", ""}); }));
  EXPECT_TRUE(refused("initial", [&] { reduce(queue(), maps, composition(), {.initial = 1}); }));
  EXPECT_TRUE(refused("out", [&] { scan_into(queue(), maps, composition(), maps.slice(0, 3)); }));
  EXPECT_TRUE(refused("out", [&] { scan_into(queue(), maps.slice(0, 3), composition(), maps.slice(1, 3)); }));
  EXPECT_TRUE(refused("type", [&] { scan_into(queue(), maps, composition(), AnyArray(queue(), f32, 4)); }));
}

TEST(Struct, LayoutIsCheckedOnTheDevice) {
  const auto use = [](const std::string& definition) {
    return [definition] {
      const Type type = Type::structure("Pair", definition, 8, {{"tag", u8, 0}, {"mass", f32, 4}});
      sum(queue(), transform(AnyArray(queue(), type, 1), f32, "x.mass"));
    };
  };
  for (const std::string definition :
       {"typedef struct __attribute__((packed)) { uchar tag; float mass; } Pair;",
        "typedef struct { uchar tag; int mass; } Pair;",
        "typedef struct { uchar tag; float weight; } Pair;"}) {
    EXPECT_TRUE(quotes({definition, "float mass at byte 4"}, use(definition)));
  }
  EXPECT_TRUE(quotes({"8 bytes"}, use("typedef struct { uchar tag; float mass, charge; } Pair;")));
  EXPECT_TRUE(quotes({"typedef Pair"}, use("typedef struct { uchar tag; float mass; } Couple;")));
  EXPECT_TRUE(quotes({"{ uchar tag; flaot mass; }"}, use("typedef struct { uchar tag; flaot mass; } Pair;")));
}

TEST(Struct, NestsAndServesAsAnArgumentUnderAnyName) {
  struct Body {
    cl_float3 place;
    Affine map;
  };
  // Our kernels have a Total of their own.
  const Type type = Type::structure("Total", "typedef struct { float3 place; Affine map; } Total;",
                                    sizeof(Body), {{"place", &Body::place}, {"map", &Body::map}});
  const std::vector<Body> bodies = {{{{1, 2, 3}}, {4, 5, 6}}, {{{7, 8, 9}}, {10, 11, 12}}};
  const Expression mixed(
      "(int)x.place.z + x.map.steps * by.steps + table[i].shift",
      {{"by", Affine{0, 0, 100}},
       {"table",
        to_device(queue(), std::vector<Affine>{{0, 9, 0}, {0, 10000, 0}, {0, 20000, 0}}).slice(1, 2)}});
  EXPECT_EQ(sum(queue(), transform<int>(AnyArray::copy(queue(), type, bodies.data(), 2), mixed)).get(),
            31812);
}

TEST(Struct, CanBeSelected) {
  const std::vector<Matrix> matrices = sample_matrices(1000);
  std::vector<Matrix> expected;
  std::ranges::copy_if(matrices, std::back_inserter(expected),
                       [](const Matrix& m) { return m.cells[2] % 3 == 0; });
  EXPECT_TRUE(
      select(queue(), to_device(queue(), matrices), "x.cells[2] % 3 == 0").kept<Matrix>().to_vector() ==
      expected);
}

TEST(Struct, IsRefusedWhereItHasNoMeaning) {
  const AnyArray maps = to_device(queue(), sample_maps(4));
  EXPECT_TRUE(refused("values", [&] { sum(queue(), maps); }));
  EXPECT_TRUE(refused("values", [&] { max(queue(), maps); }));
  EXPECT_TRUE(refused("values",
                      [&] { reduce_segments(queue(), maps, Segments::rows(2, 2), {.op = Reduction::min}); }));
  EXPECT_TRUE(refused("name", [] { (void)Type::structure("a b", "", 8, {{"x", f32, 0}}); }));
  EXPECT_TRUE(refused("fields", [] { (void)Type::structure("S", "", 8, {{"x", f32, 6}}); }));
  EXPECT_TRUE(refused("size", [] { (void)Type::structure("S", "", 136, {{"x", f32, 0}}); }));
}

TEST(Simulated, Operators) {
  for (const std::uint64_t size : {1, 197}) {
    expect_matrices_multiplied(tiny_queue(), size);
    expect_order_kept<Affine>(tiny_queue(), sample_maps(size), composition(), {1, 0, 0}, {3, 4, 5});
  }
}

}  // namespace
}  // namespace cltally::test
