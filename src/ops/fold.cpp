#include "ops/fold.hpp"

#include "core/types.hpp"
#include "ops/one_pass.hpp"
#include "ops/totals.hpp"

namespace cltally::detail {

void Fold::divide(const Segments& segments) {
  const std::uint64_t n = terms->size;
  slots = segments.count_;
  require_length(slots, "segments");
  cuts = Cuts::offsets;
  if (segments.offsets_) {
    if (slots == 0 && n != 0) {
      throw UsageError("offsets: there is no segment for the " + std::to_string(n) + " elements of values");
    }
    cut = node_of(*segments.offsets_);
    return;
  }
  if (slots * segments.length_ != n) {
    throw UsageError("segments: they cover " + std::to_string(slots * segments.length_) +
                     " elements, but values has " + std::to_string(n));
  }
  length = segments.length_;
  if (segments.are_columns_ && slots > 1) {
    cuts = Cuts::columns;
    return;
  }
  cut = make_node({.file = "operands/multiples.cl",
                   .type = Scalar::u64,
                   .size = slots + 1,
                   .arguments = {{"step", Value(segments.length_)}}});
}

Type Fold::result_type(const std::optional<Type>& wanted) const {
  if (const auto* own = std::get_if<Operator>(&op)) {
    require_valid(*own);
  } else if (std::get<Reduction>(op) == Reduction::sum) {
    return detail::result_type(terms->type, wanted);
  } else {
    require_numbers(terms->type, "values");
  }
  if (wanted && *wanted != terms->type) {
    throw UsageError("type: the result has the type of the values, " + terms->type.name() + ", not " +
                     wanted->name());
  }
  return terms->type;
}

void declare_inputs(Call& call, const Fold& fold) {
  call.reads(fold.terms, "values");
  if (!fold.cut) return;
  // Keys are read at their neighbours' positions too, so no output may be in their place. Only a part
  // called "source" would allow that.
  const Node cut =
      make_node({.file = "", .type = fold.cut->type, .size = fold.cut->size, .parts = {{"cut", fold.cut}}});
  call.reads(cut, fold.cuts == Cuts::keys ? "keys" : "segments");
}

AnyArray run_fold(const Queue& queue, const Fold& fold, const AnyArray* out, std::optional<Type> type,
                  const WaitList& after) {
  if (out != nullptr) settle_type(type, out->type());
  const Type result_type = fold.result_type(type);
  const std::uint64_t size = fold.is_scan ? fold.terms->size : fold.slots;
  if (out != nullptr) require_same_size("out", out->size(), "the result", size);

  Call call(queue, after);
  declare_inputs(call, fold);
  // A Reduction writes a vector lane by lane, and an expression might read a lane that is already done.
  const bool by_lanes = result_type.lanes() > 1 && std::holds_alternative<Reduction>(fold.op);
  const bool may_be_in_place = fold.is_scan && (!by_lanes || fold.terms->array);
  if (out != nullptr) call.writes(*out, "out", may_be_in_place ? Use::in_place : Use::overwrite);
  const AnyArray result = out != nullptr ? *out : call.new_result(result_type, size);
  Fold placed = fold;
  placed.in_place = out != nullptr && is_in_place(*fold.terms, *out);
  if (size != 0 || fold.cuts != Cuts::columns) launch_fold(call, placed, {result});
  return call.finish(result);
}

}  // namespace cltally::detail
