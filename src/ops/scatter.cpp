#include "cltally/scatter.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/types.hpp"
#include "ops/binning.hpp"
#include "ops/tally.hpp"

namespace cltally {
namespace detail {
namespace {

bool finds_position(ScatterOp op) { return op == ScatterOp::argmin || op == ScatterOp::argmax; }
bool seeks_lowest(ScatterOp op) { return op == ScatterOp::argmin || op == ScatterOp::min; }

Type scatter_type(Type values, ScatterOp op, const std::optional<Type>& wanted) {
  if (op == ScatterOp::mean) {
    const Type type = wanted.value_or(values.is_float() ? values : Type(Scalar::f64, values.lanes()));
    if (!type.is_float()) throw UsageError("type: a mean must be a float, not " + type.name());
    return result_type(values, type);
  }
  const Type type = finds_position(op) ? Type(Scalar::i64, values.lanes()) : values;
  if (wanted.value_or(type) != type) {
    throw UsageError("type: the result holds " + type.name() + ", not " + wanted.value_or(type).name());
  }
  return type;
}

/// The bits that an empty bin gets.
std::uint64_t empty_bits(Type type, ScatterOp op, const std::optional<Value>& given) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (!given && finds_position(op)) return UINT64_MAX;
  if (!given && !type.is_float()) {
    const std::uint64_t largest = greatest_integer(type);
    return seeks_lowest(op) ? largest : (type.is_signed() ? ~largest : 0);
  }
  const double identity = seeks_lowest(op) ? infinity : -infinity;
  const double usual = op == ScatterOp::mean ? std::numeric_limits<double>::quiet_NaN() : identity;
  return bits_of(converted(given.value_or(usual), type, "empty"));
}

void scatter_mean(Call& call, Tally tally, std::uint64_t empty) {
  const bool counts_each_column = tally.terms->may_have_absent();
  const std::uint64_t columns = counts_each_column ? tally.columns : 1;
  const AnyArray counts = call.scratch_array(Scalar::u64, tally.range.count * columns);
  const auto presence = InputNode{.file = "operands/presence.cl",
                                  .type = Scalar::u8,
                                  .size = tally.terms->size,
                                  .parts = {{"source", tally.terms}}};
  run_tally(call, {.index = tally.index,
                   .range = tally.range,
                   .reports = tally.reports,
                   .terms = counts_each_column ? std::make_shared<const InputNode>(presence) : nullptr,
                   .columns = columns,
                   .result = counts});
  tally.reports = false;
  tally.mean = Mean{node_of(counts), tally.columns / columns, empty};
  run_tally(call, tally);
}

void scatter_extreme(Call& call, const Tally& rows, ScatterOp op, std::uint64_t empty, bool is_empty_given) {
  const Tally tally = flattened(call, rows);
  const std::uint64_t n = tally.index->size;
  const std::uint64_t bins = tally.range.count;
  const Type type = tally.terms->type;
  // An integer's worst rank looks like an empty bin, which a position tells apart.
  const bool needs_positions = finds_position(op) || (is_empty_given && !type.is_float());
  const std::uint32_t position_words = needs_positions ? (rows.index->size >= UINT32_MAX ? 2 : 1) : 0;
  const std::uint32_t words = position_words + (type.size() == 8 ? 2 : 1);

  const Tuning& tuning = call.tuning();
  Shape shape = shape_for(call, tuning.bincount, std::max(tally.index->widest(), tally.terms->widest()));
  shape.packet = std::min(shape.packet, 4U);
  Program program(shape);
  program.input("index", tally.index).input("term", tally.terms).output("result", {tally.result});
  program.define("WIDE_BINS", tally.index->type.size() == 8 || bins > INT32_MAX)
      .define("COLUMNS", rows.columns);
  program.define("SEEK_LOWEST", seeks_lowest(op)).define("ZEROS_TIE", finds_position(op));
  program.define("POSITION_WORDS", position_words).define("SLOTS", std::bit_floor(tuning.local_bytes / 8));
  program.file("blocks/scatter_extreme.cl", "term");

  const Buffer planes = call.scratch(4 * bins * words, Contents::zeros);
  const Buffer statuses = status_pair(call);
  const std::uint32_t turn = statuses->uses() % 2;
  const Chunks chunks = split(call, n, shape, tuning.bincount);
  for (std::uint32_t pass = 0; pass < words; ++pass) {
    call.launch(program, "raise_words", chunks.count, n, chunks.length, bins, tally.range.base, pass, planes,
                statuses, turn);
  }
  const Chunks parts = split(call, bins, shape.group, group_limit(call, tuning.finish_bins));
  call.launch(program, "finish_scatter", parts.count, n, parts.length, bins, tally.range.base, tally.add,
              empty, planes, statuses, turn, call.report(tally.reports ? FaultKind::index : FaultKind::none));
}

AnyArray run_scatter(const Queue& queue, const AnyInput& index, const AnyInput& values, ScatterOp op,
                     const AnyArray* out, ScatterOptions options) {
  require_indices(index.type(), options.base, "index");
  if (options.add && op != ScatterOp::min && op != ScatterOp::max)
    throw UsageError("add: only min and max can take in an output");
  const Binning binning =
      make_binning({node_of(index), node_of(values), "values", options.columns, options.rows});
  if (out != nullptr) settle_type(options.type, out->type());
  const Type type = scatter_type(values.type(), op, options.type);
  const std::uint64_t empty = empty_bits(type.lanes() == 1 ? type : type.scalar(), op, options.empty);
  const std::uint64_t bins = count_bins(queue, binning, options.bins, options.base, out, type, options.after);

  Call call(queue, options.after);
  const AnyArray result = begin_binning(call, binning, out, options.add, type, bins);
  const Tally tally = tally_of(binning, {bins, static_cast<std::uint32_t>(options.base)},
                               options.out_of_range, result, options.add);
  if (op == ScatterOp::mean) {
    scatter_mean(call, tally, empty);
  } else {
    scatter_extreme(call, tally, op, empty, options.empty.has_value());
  }
  return call.finish(result);
}

}  // namespace
}  // namespace detail

AnyArray scatter(const Queue& queue, const AnyInput& index, const AnyInput& values, ScatterOp op,
                 const ScatterOptions& options) {
  return detail::run_scatter(queue, index, values, op, nullptr, options);
}

AnyArray scatter_into(const Queue& queue, const AnyInput& index, const AnyInput& values, ScatterOp op,
                      const AnyArray& out, const ScatterOptions& options) {
  return detail::run_scatter(queue, index, values, op, &out, options);
}

}  // namespace cltally
