#include <vector>

#include "support/binning_oracle.hpp"
#include "support/workloads.hpp"

namespace cltally::test {
namespace {

using Axes = std::vector<WindowAxis>;

const Axes three_by_three{{.image = 5, .window = 3}, {.image = 4, .window = 3}};

HostArray zeros_for(const Axes& axes, std::uint64_t images, Type type) {
  return {type, images * image_size(axes)};
}

TEST(Col2im, TheSlidingWindowJob) {
  const AnyArray values = upload(numbers(f32, {1, 0, 0}).cycled(108));
  const HostArray image = numbers(f32, {1, 1, 0, 0, 2, 2, 0, 0, 3, 3, 0, 0, 2, 2, 0, 0, 1, 1, 0, 0});
  EXPECT_TRUE(same(col2im(queue(), values, three_by_three), image.cycled(40)));
}

TEST(Col2im, TheLayoutSaysWhatVariesFastest) {
  const Axes axes{{.image = 4, .window = 2}};
  const AnyArray values = upload(numbers(f32, {1, 2, 4, 8, 16, 32}));
  EXPECT_TRUE(same(col2im(queue(), values, axes), numbers(f32, {1, 6, 24, 32})));
  EXPECT_TRUE(same(col2im(queue(), values, axes, {.layout = WindowLayout::by_offset}),
                   numbers(f32, {1, 10, 20, 32})));
}

TEST(Col2im, EqualsBincountOverTheExplicitIndices) {
  // Image, window, stride, padding, dilation.
  std::vector<Axes> shapes{
      {{1031, 7, 3, 4, 2}},
      {{37, 3, 1, 1}, {67, 3, 1, 1}},
      {{9, 2, 3, 0, 1}, {8, 3, 2, 5, 2}, {11, 4, 1, 1, 3}},
  };
  if (tests_usual_tuning()) {
    shapes.insert(shapes.end(), {{{1, 1}},
                                 {{900, 700}},
                                 {{1, 5, 1, 2}},
                                 {{1, 2, 1, 1, 2}},
                                 {{50, 3, 6, 2, 4}},
                                 {{10, 1, 1000, 0, 1000}},
                                 {{40, 2, 2}, {41, 2, 2}},
                                 {{30, 11, 4, 2}, {33, 11, 1, 5}},
                                 {{6, 6}, {5, 5}, {4, 4}}});
  }
  for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
    for (const WindowLayout layout : {WindowLayout::by_window, WindowLayout::by_offset}) {
      const Axes& axes = shapes[shape];
      const HostArray index = window_positions(axes, 3, layout);
      const HostArray zeros = zeros_for(axes, 3, f32);
      for (const Spread spread : spreads) {
        SCOPED_TRACE(::testing::Message() << "shape " << shape << ", layout " << static_cast<int>(layout)
                                          << ", " << describe(spread));
        const HostArray values = sample(f32, index.size(), spread);
        const GuardedOutput out(f32, zeros.size());
        const AnyArray images = col2im_into(queue(), upload(values), axes, out.view(), {.layout = layout});
        EXPECT_TRUE(out.holds_only(exact_bincount(index, values, zeros)));
        EXPECT_TRUE(same(bincount(queue(), upload(index), upload(values),
                                  {.bins = zeros.size(), .out_of_range = OutOfRange::drop}),
                         download(images)));
      }
    }
  }
}

TEST(Col2im, OtherTypesAndAddingToTheOutput) {
  const HostArray index = window_positions(three_by_three, 101, WindowLayout::by_window);
  for (const Conversion pair : conversions({{f32, f32}, {f64, f64}, {f16, f32}, {i8, i64}})) {
    for (const Spread spread : spreads) {
      const HostArray values = sample(pair.terms, index.size(), spread);
      const HostArray before = sample(pair.total, 101 * 20, spread, 5);
      EXPECT_TRUE(same(col2im_into(queue(), upload_at(3, values), three_by_three, upload_at(1, before),
                                   {.add = true, .type = pair.total}),
                       exact_bincount(index, values, before)))
          << describe(pair) << ", " << describe(spread);
    }
  }
}

TEST(Col2im, IntegersWidenUnlessATypeIsChosen) {
  const Axes axes{{.image = 3, .window = 2}};
  const AnyArray values = upload(filled(i8, 4, 100));
  EXPECT_TRUE(same(col2im(queue(), values, axes), numbers(i64, {100, 200, 100})));
  EXPECT_TRUE(same(col2im(queue(), values, axes, {.type = i8}), numbers(i8, {100, -56, 100})));
}

TEST(Col2im, RoundingOverflowAndSpecialValuesStayInTheirPixels) {
  // Nine values meet in pixel (2, 2) of a 5x5 image.
  const Axes axes{{.image = 5, .window = 3}, {.image = 5, .window = 3}};
  const HostArray index = window_positions(axes, 1, WindowLayout::by_window);
  const auto at_centre = positions_where(index, [](Real position) { return position == 12; });
  for (const Scalar type : some_of(float_types, {f32, f64})) {
    for (const HostArray& terms : hard_sums(type)) {
      HostArray values = sample(type, index.size());
      for (const std::uint64_t position : at_centre) values.set(position, -0.0L);
      for (std::uint64_t i = 0; i < terms.size(); ++i) values.set_bits(at_centre.at(2 * i), terms.bits(i));
      EXPECT_TRUE(
          same(col2im(queue(), upload(values), axes), exact_bincount(index, values, HostArray(type, 25))));
    }
  }
}

TEST(Col2im, OfNoImagesIsEmpty) {
  EXPECT_TRUE(col2im(queue(), AnyArray(queue(), f32, 0), three_by_three).empty());
}

TEST(Col2im, ImpossibleShapesAreRefused) {
  constexpr std::uint64_t huge = std::uint64_t{1} << 63;
  const AnyArray values = upload(counting(f32, 108));
  const auto refuses = [&](const char* word, const Axes& axes) {
    return refused(word, [&] { col2im(queue(), values, axes); });
  };
  EXPECT_TRUE(refuses("window", {{4, 2, 1, 0, 8}, {5, 2, 1, 0, 8}}));
  EXPECT_TRUE(refuses("window", {{.image = 4, .window = 5}}));
  EXPECT_TRUE(refuses("window", {{.image = 4, .window = 0}}));
  EXPECT_TRUE(refuses("stride", {{.image = 4, .window = 2, .stride = 0}}));
  EXPECT_TRUE(refuses("dilation", {{.image = 4, .window = 2, .dilation = 0}}));
  EXPECT_TRUE(refuses("padding", {{.image = 4, .window = 2, .stride = huge - 1, .padding = huge - 2}}));
  EXPECT_TRUE(refuses("axes", {}));
  EXPECT_TRUE(refuses("axes", Axes(4, {.image = 1, .window = 1})));
  EXPECT_TRUE(refuses("values", {{.image = 6, .window = 2}}));
  // These would fit if their arithmetic wrapped.
  EXPECT_THROW(col2im(queue(), values, {{.image = 4, .window = 3, .dilation = huge}}), UsageError);
  EXPECT_THROW(col2im(queue(), values, Axes(3, {.image = 1U << 22U, .window = 1, .stride = 1U << 22U})),
               Error);
}

TEST(Col2im, MisuseIsRefused) {
  const Queue& q = queue();
  const AnyArray values = upload(counting(f32, 108));
  EXPECT_TRUE(refused("out", [&] { col2im_into(q, values, three_by_three, AnyArray(q, f32, 39)); }));
  EXPECT_TRUE(refused("out", [&] { col2im_into(q, values, three_by_three, values.slice(0, 40)); }));
  EXPECT_TRUE(refused("add", [&] { col2im(q, values, three_by_three, {.add = true}); }));
  EXPECT_TRUE(refused("type", [&] { col2im(q, values, three_by_three, {.type = i64}); }));
  EXPECT_TRUE(refused("values", [&] { col2im(q, AnyArray(q, {f32, 2}, 108), three_by_three); }));
}

}  // namespace
}  // namespace cltally::test
