#include "stream/bin_planes.hpp"

#include <vector>

namespace cltally::detail {
namespace {

AnyArray survey(const Queue& queue, const Node& terms) {
  Call call(queue, {});
  call.reads(terms, "weights");
  const KernelTuning& tuning = call.tuning().bins.finish_bins;
  Program program(Shape{.group = static_cast<unsigned>(tuning.group)});
  program.input("term", terms).file("stream/survey_limbs.cl");
  const Chunks chunks = split(call, terms->size, tuning.group, group_limit(call, tuning));
  const AnyArray spans = call.new_result({Scalar::u32, 2}, chunks.count);
  call.launch(program, "survey_limbs", chunks.count, terms->size, chunks.length, Access::memory(spans));
  return call.finish(spans);
}

}  // namespace

LimbSpan limbs_needed(const Queue& queue, const Node& terms) {
  const Type type = terms ? terms->type : Type(Scalar::u8);
  if (!type.is_float() || type == Scalar::f16) return all_limbs(type);
  const AnyArray surveyed = survey(queue, terms);
  std::vector<LimbSpan> spans(surveyed.size());
  surveyed.read(spans.data());
  LimbSpan needed;
  for (const LimbSpan span : spans) {
    if (span.end != 0) needed = needed.with(span);
  }
  return needed;
}

void BinPlanes::add(const Binning& binning) {
  const Queue queue = planes_.queue;
  const LimbSpan needed = planes_.is_exact ? limbs_needed(queue, binning.values) : LimbSpan{};
  // So many integers of up to 32 bits can be added straight to the lowest limb.
  constexpr std::uint64_t max_uncarried = 1U << 29U;
  const std::uint64_t n = binning.index->size;
  uncarried_ += n;
  if (!owns_words_ || planes_.limbs.with(needed) != planes_.limbs || uncarried_ > max_uncarried) {
    planes_ = widened(planes_, needed);
    uncarried_ = n;
  }
  owns_words_ = true;
  {
    Call call(queue, {});
    const AnyArray words = planes_.words.value();
    begin_binning(call, binning, &words, true, words.type(), range_.count);
    if (!planes_.is_exact) {
      scatter_add(call, job_of(binning, range_, out_of_range_, words, true));
    } else if (!result_.is_float() && binning.values->type.size() < 8 && n <= max_uncarried) {
      scatter_add(call,
                  job_of(binning, range_, out_of_range_, words.slice(planes_.cells, planes_.cells), true));
    } else {
      // The result says what kind of total this is. Nothing is written to it.
      const auto unused = Access::make<AnyArray>(queue, Access::memory(words), result_, planes_.cells);
      ScatterAdd job = job_of(binning, range_, out_of_range_, unused, false);
      job.kept = KeptBins{Access::memory(words), planes_.limbs.first, planes_.limbs.end};
      add_privatized(call, flattened(job));
    }
    planes_.words = call.finish(words);
  }
  planes_ = completed(planes_);
}

}  // namespace cltally::detail
