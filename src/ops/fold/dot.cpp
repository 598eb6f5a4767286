#include "cltally/dot.hpp"

#include <algorithm>

#include "core/support.hpp"
#include "core/types.hpp"
#include "ops/fold/fold.hpp"
#include "ops/totals.hpp"
#include "ops/work.hpp"

namespace cltally {
namespace detail {
namespace {

/// Terms whose sum is that of the true products.
Node products(const Node& a, const Node& b, bool in_two_words) {
  if (in_two_words) {
    return make_node({.file = "fold/operands/long_product.cl",
                      .type = Type(a->type.scalar(), 2),
                      .size = a->size,
                      .parts = {{"source", a}, {"other1", b}}});
  }
  if (a->type == Scalar::f64) {
    return make_node({.file = "fold/operands/split_product.cl",
                      .type = a->type,
                      .size = 2 * a->size,
                      .parts = {{"left", a}, {"right", b}}});
  }
  const Type wider_float = a->type == Scalar::f16 ? Scalar::f32 : Scalar::f64;
  return make_node({.file = "fold/operands/product.cl",
                    .type = a->type.is_float() ? wider_float : total_type(a->type),
                    .size = a->size,
                    .parts = {{"source", a}, {"other1", b}}});
}

/// See long_dot.cl.
void redo_long_products(Call& call, const Node& a, const Node& b, const AnyArray& result) {
  constexpr std::uint64_t sum_bytes = 8 * std::uint64_t{137};
  const KernelTuning& tuning = call.tuning().limb_sum;
  Program program(Shape{shape_for(call, tuning, sizeof(double)).group, 1, 1});
  program.input("term", a).input("factor", b).input("found", node_of(result));
  program.output("result", {result}).file("fold/long_dot.cl");
  // A work-item's limbs have room for the carries of 2^30 products.
  const std::uint64_t most = std::max(group_limit(call, tuning), a->size >> 29U);
  const Chunks chunks = split(call, a->size, 32 * std::uint64_t{program.shape().group}, most);
  const Buffer sum = call.scratch(sum_bytes, Contents::zeros);
  call.launch(program, "add_products", chunks.count, a->size, chunks.length, sum);
  call.launch(program, "round_products", 1, sum);
}

}  // namespace
}  // namespace detail

Future<Value> dot(const Queue& queue, const AnyInput& a, const AnyInput& b, const DotOptions& options) {
  using namespace detail;
  require_scalars(a.type(), "a");
  if (b.type() != a.type())
    throw UsageError("b: it holds " + b.type().name() + ", but a holds " + a.type().name());
  require_same_size("b", b.size(), "a", a.size());
  const Type type = result_type(a.type(), options.type);
  const bool is_checked = must_fit(a.type(), type, options.type);
  const bool has_long_terms = !a.type().is_float() && a.type().size() == 8 && (is_checked || type.is_float());
  const Node terms = products(node_of(a), node_of(b), has_long_terms);
  if (terms->type == Scalar::f64 && !Access::state(queue)->context->facts().fp64) {
    throw DeviceError("a dot product of " + a.type().name() + " needs doubles, which " + queue.device().name +
                      " lacks");
  }
  const Fold fold = {.terms = terms, .must_fit = is_checked, .has_long_terms = has_long_terms};
  Call call(queue, options.after);
  call.reads(terms, "values");
  const AnyArray result = call.new_result(type, 1);
  launch_fold(call, fold, {result});
  if (a.type() == Scalar::f64) redo_long_products(call, node_of(a), node_of(b), result);
  return Futures::make(call.finish(result), read_value);
}

}  // namespace cltally
