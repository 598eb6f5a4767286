#include <algorithm>

#include "ops/fold/engines.hpp"
#include "ops/totals.hpp"

namespace cltally::detail {

bool try_short_sum(const Pass& pass, const Axes& axes) {
  Call& call = pass.call;
  const Fold& fold = pass.fold;
  const Type terms = fold.terms->type;
  const bool is_whole = axes.results == 1 && !fold.terms->layout && !fold.out_layout && !fold.is_scan;
  if (call.path() != Path::nvidia || !call.tuning().fast_doubles ||
      pass.accumulator.kind != Accumulator::Kind::bounded_sum || !is_whole ||
      fold.delivery != Delivery::results || axes.length > call.tuning().max_short_sum) {
    return false;
  }
  KernelTuning tuning = call.tuning().reduce;
  tuning.min_tiles = 4;
  Program program(shape_for(call, tuning, fold.terms->widest()));
  program.input("term", fold.terms).output("result", pass.result).file("fold/short_sum.cl");
  const Buffer total = call.scratch(8 * (limb_count(terms) + 1), Contents::zeros);
  call.launch(program, "short_sum", split(call, axes.length, program.shape(), tuning).count, axes.length,
              total);
  return true;
}

}  // namespace cltally::detail
