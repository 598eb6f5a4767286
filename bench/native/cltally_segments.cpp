// cltally's reduce and scan, by offsets and by key.
#include "cltally_trial.hpp"

namespace bench {
namespace {

std::unique_ptr<Trial> prepare_by_offsets(const Queue& queue, const Task& task) {
  const AnyArray values = upload_values(queue, task);
  const auto segments = cltally::Segments::by_offsets(cltally::to_device(queue, task.offsets()));
  if (task.is("scan_segments")) {
    const AnyArray out(queue, values.type(), task.size);
    return trial(queue, {out}, [=] { return cltally::scan_segments_into(queue, values, segments, out); });
  }
  const AnyArray out(queue, values.type(), segments.count());
  return trial(queue, {out}, [=] { return cltally::reduce_segments_into(queue, values, segments, out); });
}

std::unique_ptr<Trial> prepare_by_key(const Queue& queue, const Task& task) {
  const AnyArray keys = upload_index(queue, task);
  const AnyArray values = upload_values(queue, task);
  const AnyArray out(queue, values.type(), task.size);
  if (task.is("scan_by_key")) {
    return trial(queue, {out}, [=] { return cltally::scan_by_key_into(queue, keys, values, out); });
  }
  const AnyArray keys_out(queue, keys.type(), task.size);
  const cltally::ReduceByKeyOptions options{.keys_into = keys_out, .totals_into = out};
  return trial(queue, {keys_out, out},
               [=] { return TwoColumns{cltally::reduce_by_key(queue, keys, values, options)}; });
}

}  // namespace

std::unique_ptr<Trial> prepare_segments(const Queue& queue, const Task& task) {
  if (task.is("reduce_segments") || task.is("scan_segments")) return prepare_by_offsets(queue, task);
  if (task.is("reduce_by_key") || task.is("scan_by_key")) return prepare_by_key(queue, task);
  return nullptr;
}

}  // namespace bench
