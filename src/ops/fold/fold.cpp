// The checks on a fold's arguments.
#include "ops/fold/fold.hpp"

#include <algorithm>
#include <array>

#include "core/layout.hpp"
#include "core/types.hpp"
#include "ops/one_pass.hpp"
#include "ops/totals.hpp"

namespace cltally::detail {
namespace {

std::vector<std::uint64_t> without_ones(std::vector<std::uint64_t> shape) {
  std::erase(shape, 1);
  return shape;
}

/// With an axis for each of the input's.
Layout layout_of_results(const Fold& fold, const Layout& given, std::uint64_t size) {
  if (fold.cuts != Cuts::axes) throw UsageError("layout: only results along axes can have one");
  Layout layout = checked_layout(given, size, "layout");
  require_apart(layout, "layout");
  const std::vector<std::uint64_t> shape = fold.result_shape();
  if (without_ones(layout.shape) != without_ones(shape))
    throw UsageError("layout: its shape is not the result's");
  std::vector<std::int64_t> strides;
  std::size_t next = 0;
  for (const std::uint64_t length : shape) {
    while (length != 1 && layout.shape[next] == 1) ++next;
    strides.push_back(length != 1 ? layout.strides[next++] : 0);
  }
  return {shape, strides, layout.first};
}

bool is_zero(const Value& value) {
  const auto* bytes = static_cast<const std::byte*>(value.data());
  return std::all_of(bytes, bytes + value.type().size(), [](std::byte each) { return each == std::byte{0}; });
}

Type position_type(const Fold& fold, const std::optional<Type>& wanted) {
  if (fold.is_scan || fold.cuts != Cuts::axes)
    throw UsageError("op: argmin and argmax only reduce along axes");
  require_scalars(fold.terms->type, "values");
  const Type type = wanted.value_or(Scalar::i64);
  require_indices(type, 0, "type");
  if (fold.slots != 0 && fold.terms->size / fold.slots > greatest_integer(type) + (type.size() < 8 ? 1 : 0)) {
    throw UsageError("type: " + type.name() + " cannot hold every position along the axes");
  }
  return type;
}

}  // namespace

void Fold::divide(const Segments& segments) {
  const std::uint64_t n = terms->size;
  slots = segments.count_;
  require_length(slots, "segments");
  if (segments.offsets_) {
    if (slots == 0 && n != 0) {
      throw UsageError("offsets: there is no segment for the " + std::to_string(n) + " elements of values");
    }
    cuts = Cuts::offsets;
    cut = node_of(*segments.offsets_);
    return;
  }
  shape = segments.shape_;
  is_folded = segments.is_folded_;
  if (const std::uint64_t covered = element_count(shape, "segments"); covered != n) {
    throw UsageError("segments: they cover " + std::to_string(covered) + " elements, but values has " +
                     std::to_string(n));
  }
}

Type Fold::settle_result(const std::optional<Type>& named) {
  std::optional<Type> wanted = named;
  if (implied) settle_type(wanted, *implied);
  if (is(Reduction::count)) {
    terms = presence_node(terms);
    op = Reduction::sum;
    return result_type(terms->type, wanted.value_or(Scalar::i64));
  }
  if (takes_moments()) {
    if (is_scan) throw UsageError("op: a mean, a variance or a deviation cannot scan");
    return moment_result_type(terms->type, wanted, order() == 1);
  }
  if (is(Reduction::sum)) {
    const Type type = result_type(terms->type, wanted);
    require_numbers(terms->type, "values");
    must_fit = detail::must_fit(terms->type, type, named);
    return type;
  }
  if (finds_positions()) return position_type(*this, wanted);
  is_operator() ? require_valid(std::get<Operator>(op)) : require_numbers(terms->type, "values");
  if (wanted && *wanted != terms->type) {
    throw UsageError("type: the result has the type of the values, " + terms->type.name() + ", not " +
                     wanted->name());
  }
  return terms->type;
}

std::vector<std::uint64_t> Fold::result_shape() const {
  std::vector<std::uint64_t> lengths = shape;
  for (std::size_t d = 0; d < shape.size(); ++d) lengths[d] = is_scan || !is_folded[d] ? shape[d] : 1;
  return lengths;
}

bool Fold::counts_terms() const {
  const bool is_extreme = (is(Reduction::min) || is(Reduction::max)) && delivery == Delivery::results;
  const bool may_lack_terms = terms->leaves_out() || (cuts == Cuts::axes && terms->size == 0);
  return takes_moments() || (is_extreme && !is_scan && terms->type.is_float() && may_lack_terms);
}

void declare_inputs(Call& call, const Fold& fold) {
  call.reads(fold.terms, "values");
  if (fold.carried) call.reads(node_of(*fold.carried), "carry");
  if (!fold.cut) return;
  // Keys are read at their neighbours' positions too, so no output may be in their place. Only a part
  // called "source" would allow that.
  const Node cut =
      make_node({.file = "", .type = fold.cut->type, .size = fold.cut->size, .parts = {{"cut", fold.cut}}});
  call.reads(cut, fold.cuts == Cuts::keys ? "keys" : "segments");
}

AnyArray run_fold(const Queue& queue, Fold fold, const AnyArray* out, const std::optional<Type>& named,
                  const WaitList& after) {
  if (out != nullptr) fold.implied = out->type();
  const Type type = fold.settle_result(named);
  if (fold.initial) fold.initial = converted(*fold.initial, type, "initial");
  if (fold.initial && fold.is(Reduction::sum) && is_zero(*fold.initial)) fold.initial.reset();
  const std::uint64_t size = fold.is_scan ? fold.terms->size : fold.slots;
  if (out == nullptr && fold.out_layout)
    throw UsageError("layout: it describes an output, and none is given");
  if (out != nullptr && !fold.out_layout) {
    require_same_size("out", out->size(), fold.is_scan ? "values" : "the result", size);
  }

  // A scan may write through the very layout that it reads through.
  const bool shares_layout = fold.is_scan && fold.out_layout && fold.terms->layout == fold.out_layout &&
                             fold.terms->layout->shape == fold.shape && !is_dense(*fold.out_layout);
  const Node elementwise = shares_layout ? fold.terms->part("viewed") : fold.terms;
  std::optional<AnyArray> target = out != nullptr ? std::optional(*out) : std::nullopt;
  if (out != nullptr && fold.out_layout) {
    fold.out_layout = layout_of_results(fold, *fold.out_layout, out->size());
    if (is_dense(*fold.out_layout)) target = out->slice(std::exchange(fold.out_layout, {})->first, size);
  }

  Call call(queue, after);
  shares_layout ? call.reads(elementwise, "values") : declare_inputs(call, fold);
  if (target) {
    // A vector is written lane by lane, and an expression might read a lane that is already done.
    const bool by_lanes = type.lanes() > 1 && !fold.is_operator();
    const bool may_be_in_place =
        fold.is_scan && (!by_lanes || elementwise->array) && (shares_layout || !fold.out_layout);
    call.writes(*target, "out", may_be_in_place ? Use::in_place : Use::overwrite);
    fold.in_place = may_be_in_place && is_in_place(*elementwise, *target);
  }
  const AnyArray result = target ? *target : call.new_result(type, size);
  launch_fold(call, fold, {result});
  return call.finish(out != nullptr ? *out : result);
}

Value read_value(const AnyArray& record) {
  std::array<std::byte, sizeof(cl_double16)> bytes{};
  record.read(bytes.data());
  return {record.type(), bytes.data()};
}

}  // namespace cltally::detail
