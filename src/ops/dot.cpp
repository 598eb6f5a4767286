#include "cltally/dot.hpp"

#include "cltally/sum.hpp"
#include "core/types.hpp"
#include "ops/totals.hpp"

namespace cltally {
namespace detail {
namespace {

/// Terms whose sum is that of the true products.
Node products(const Node& a, const Node& b) {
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
  const Node terms = products(node_of(a), node_of(b));
  if (terms->type == Scalar::f64 && !Access::state(queue)->context->facts().fp64) {
    throw DeviceError("a dot product of " + a.type().name() + " needs doubles, which " + queue.device().name +
                      " lacks");
  }
  return sum(queue, Access::make<AnyInput>(terms), {.type = type, .after = options.after});
}

}  // namespace cltally
