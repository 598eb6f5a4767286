#include "stream/plane_tally.hpp"

#include <algorithm>

namespace cltally::detail {
namespace {

/// `first` is a multiple of every packet's size.
Node part_node(const Node& source, std::uint64_t first, std::uint64_t size) {
  if (!source || size == source->size) return source;
  if (source->array) return node_of(source->array->slice(first, size));
  return make_node({.file = "operands/part.cl",
                    .type = source->type,
                    .size = size,
                    .parts = {{"source", source}},
                    .arguments = {{"first", Value(first)}}});
}

/// The terms' digits in a limb or, without one, their counts of nonfinite flags.
Node digit_node(const Node& terms, std::optional<std::uint32_t> limb) {
  const Node numbers = make_node(
      {.file = "operands/number.cl", .type = terms->type, .size = terms->size, .parts = {{"source", terms}}});
  return make_node(
      {.file = "operands/digit.cl",
       .type = Scalar::i64,
       .size = terms->size,
       .parts = {{"source", numbers}},
       .arguments = {{"limb", Value(limb.value_or(0))}, {"of_flags", Value(std::uint32_t{!limb})}}});
}

void declare(Call& call, const Binning& binning) {
  call.reads(binning.index, binning.index_name);
  if (binning.values) call.reads(binning.values, "weights");
}

AnyArray launch_survey(Call& call, const Node& terms) {
  const KernelTuning& tuning = call.tuning().finish_bins;
  Program program(Shape{.group = static_cast<unsigned>(tuning.group)});
  program.input("term", terms).file("blocks/survey_limbs.cl");
  const Chunks chunks = split(call, terms->size, tuning.group, group_limit(call, tuning));
  AnyArray surveys = call.new_result(Scalar::u32, 4 * chunks.count);
  call.launch(program, "survey_limbs", chunks.count, terms->size, chunks.length, Access::memory(surveys));
  return surveys;
}

}  // namespace

void PlaneTally::add(const Binning& binning) {
  const Survey survey = check_and_survey(binning);
  const std::uint64_t segment = Call(planes_.queue, {}).tuning().segment;
  const std::uint64_t n = binning.index->size;
  if (planes_.is_exact && survey.limbs.empty() && !survey.has_nonfinite) return;
  for (std::uint64_t first = 0; first < n; first += segment) {
    const std::uint64_t rows = std::min(segment, n - first);
    Binning part = binning;
    part.index = part_node(binning.index, first, rows);
    part.values = part_node(binning.values, first * binning.columns, rows * binning.columns);
    make_room(survey, rows, segment);
    add_planes(part, survey);
  }
  planes_ = completed(planes_);
}

PlaneTally::Survey PlaneTally::check_and_survey(const Binning& binning) const {
  const bool has_digits = planes_.is_exact && binning.values;
  std::optional<AnyArray> surveys;
  {
    Call call(planes_.queue, {});
    declare(call, binning);
    check_ids(call);
    if (out_of_range_ == OutOfRange::error) check_indices(call, binning.index, range_, FaultKind::index);
    surveys = call.finish(has_digits ? launch_survey(call, binning.values) : call.new_result(Scalar::u32, 0));
  }
  std::vector<std::uint32_t> words(surveys->size());
  surveys->read(words.data());
  if (!planes_.is_exact) return {};
  if (!has_digits) return {{first_limb(Scalar::u8)}};

  std::array<std::uint32_t, 4> found{};
  for (std::size_t k = 0; k < words.size(); ++k) found.at(k % 4) |= words[k];
  Survey survey = {.limbs = {}, .has_nonfinite = found[3] != 0};
  for (std::uint32_t bit = 0; bit < 96; ++bit) {
    if ((found.at(bit / 32) >> (bit % 32) & 1U) != 0)
      survey.limbs.push_back(first_limb(binning.values->type) + bit);
  }
  return survey;
}

void PlaneTally::make_room(const Survey& survey, std::uint64_t rows, std::uint64_t max_pending) {
  const LimbSpan needed =
      survey.limbs.empty() ? LimbSpan{} : LimbSpan{survey.limbs.front(), survey.limbs.back() + 2};
  if (!owns_words_ || planes_.limbs.with(needed) != planes_.limbs ||
      (planes_.is_exact && pending_ + rows > max_pending)) {
    planes_ = widened(planes_, needed);
    owns_words_ = true;
    pending_ = 0;
  }
  pending_ += rows;
}

void PlaneTally::add_planes(const Binning& binning, const Survey& survey) {
  const AnyArray words = planes_.words.value();
  Call call(planes_.queue, {});
  declare(call, binning);
  call.writes(words, "accumulator", Use::update);
  const auto add_to_plane = [&](std::uint64_t plane, const Node& terms) {
    Binning digits = binning;
    digits.values = terms;
    const AnyArray cells = words.slice(plane * planes_.cells, planes_.cells);
    run_tally(call, tally_of(digits, range_, OutOfRange::drop, cells, true));
  };
  if (!planes_.is_exact) add_to_plane(0, binning.values);
  if (survey.has_nonfinite) add_to_plane(0, digit_node(binning.values, std::nullopt));
  for (const std::uint32_t limb : survey.limbs)
    add_to_plane(1 + limb - planes_.limbs.first, binning.values ? digit_node(binning.values, limb) : nullptr);
  planes_.words = call.finish(words);
}

}  // namespace cltally::detail
