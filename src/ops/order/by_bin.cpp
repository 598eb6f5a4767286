#include "ops/order/by_bin.hpp"

#include "ops/order/rows.hpp"
#include "ops/order/tuning.hpp"

namespace cltally::detail {

Node bin_node(const Node& terms, const Node& index, IndexRange range) {
  return make_node({.file = "order/operands/bin_of.cl",
                    .type = index_type(range.count),
                    .size = terms->size,
                    .parts = {{"source", index}, {"partner", terms}},
                    .arguments = {{"limit", Value(range.count)}, {"base", Value(range.base)}}});
}

AnyArray offsets_of(Call& call, const Sorted& by_bin, std::uint64_t bins, std::uint64_t least_end) {
  const KernelTuning kernel = order_tuning(call).small;
  AnyArray offsets = call.scratch_array(Scalar::u64, bins + 1);
  Program finder({.group = static_cast<unsigned>(kernel.group)});
  finder.input("bin", node_of(by_bin.keys)).output("offsets", {offsets}).file("order/find_offsets.cl");
  call.launch(finder, "find_offsets", groups_for(call, kernel, bins + 1, kernel.group, 16), bins,
              Access::memory(by_bin.present), least_end);
  return offsets;
}

}  // namespace cltally::detail
