#include "cltally/dot.hpp"

#include "core/types.hpp"
#include "ops/fold/fold.hpp"
#include "ops/totals.hpp"

namespace cltally {
namespace detail {
namespace {

/// Terms whose sum is that of the true products.
Node products(const Node& a, const Node& b, bool in_two_words) {
  if (in_two_words) {
    return make_node({.file = "operands/long_product.cl",
                      .type = Type(a->type.scalar(), 2),
                      .size = a->size,
                      .parts = {{"source", a}, {"other1", b}}});
  }
  if (a->type == Scalar::f64) {
    return make_node({.file = "operands/split_product.cl",
                      .type = a->type,
                      .size = 2 * a->size,
                      .parts = {{"left", a}, {"right", b}}});
  }
  const Type wider_float = a->type == Scalar::f16 ? Scalar::f32 : Scalar::f64;
  return make_node({.file = "operands/product.cl",
                    .type = a->type.is_float() ? wider_float : total_type(a->type),
                    .size = a->size,
                    .parts = {{"source", a}, {"other1", b}}});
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
  return Futures::make(call.finish(result), read_value);
}

}  // namespace cltally
