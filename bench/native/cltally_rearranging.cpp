// cltally's select, partition, runs and sorts.
#include "cltally_trial.hpp"

namespace bench {

std::unique_ptr<Trial> prepare_rearranging(const Queue& queue, const Task& task) {
  const bool on_runs = task.is("unique") || task.is("run_lengths");
  const bool has_two_outputs = task.is("partition") || task.is("run_lengths") || task.is("sort_pairs");
  if (!on_runs && !has_two_outputs && !task.is("select") && !task.is("sort")) return nullptr;

  const AnyArray in = on_runs ? upload_index(queue, task) : upload_values(queue, task);
  const AnyArray out(queue, in.type(), task.size);
  if (!has_two_outputs) {
    if (task.is("sort")) return trial(queue, {out}, [=] { return cltally::sort_into(queue, in, out); });
    const cltally::SelectOptions options{.columns = {cltally::Column{.into = out}}};
    if (on_runs) return trial(queue, {out}, [=] { return cltally::unique(queue, in, options); });
    return trial(queue, {out}, [=] { return cltally::select(queue, in, "x < 0", options); });
  }

  const AnyArray other(queue, in.type(), task.size);
  if (task.is("partition")) {
    const cltally::PartitionOptions options{.columns = {{.matching = out, .rest = other}}};
    return trial(queue, {out, other}, [=] { return cltally::partition(queue, in, "x < 0", options); });
  }
  if (task.is("run_lengths")) {
    const cltally::RunLengthOptions options{.values_into = out, .lengths_into = other};
    return trial(queue, {out, other},
                 [=] { return TwoColumns{cltally::run_length_encode(queue, in, options)}; });
  }
  const AnyArray values = upload_index(queue, task);
  return trial(queue, {out, other}, [=] { return cltally::sort_by_key_into(queue, in, values, out, other); });
}

}  // namespace bench
