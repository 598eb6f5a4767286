#include "tuning/names.hpp"

#include <algorithm>

namespace cltally::detail {
namespace {

const std::map<std::string_view, KernelTuning Tuning::*> fields = {
    {"reduce", &Tuning::reduce},
    {"exact_sum", &Tuning::exact_sum},
    {"scan", &Tuning::scan},
    {"exact_scan", &Tuning::exact_scan},
    {"select", &Tuning::select},
    {"bincount", &Tuning::bincount},
    {"finish_bins", &Tuning::finish_bins},
    {"partition", &Tuning::partition},
    {"col2im", &Tuning::col2im},
    {"segments", &Tuning::segments},
    {"exact_segments", &Tuning::exact_segments},
    {"keys", &Tuning::keys},
    {"exact_keys", &Tuning::exact_keys},
    {"warps", &Tuning::warps},
    {"strips", &Tuning::strips},
    {"limb_sum", &Tuning::limb_sum},
    {"limb_scan", &Tuning::limb_scan},
    {"scan_tiles", &Tuning::scan_tiles},
    {"select_tiles", &Tuning::select_tiles}};

const std::map<std::string_view, std::uint64_t KernelTuning::*> kernel_numbers = {
    {"group", &KernelTuning::group},
    {"rows", &KernelTuning::rows},
    {"groups_per_unit", &KernelTuning::groups_per_unit},
    {"min_tiles", &KernelTuning::min_tiles},
    {"registers", &KernelTuning::registers}};

const std::map<std::string_view, std::uint64_t Tuning::*> numbers = {
    {"min_chunk", &Tuning::min_chunk},
    {"long_segment", &Tuning::long_segment},
    {"max_short_sum", &Tuning::max_short_sum},

    {"block", &Tuning::block},
    {"span_bytes", &Tuning::span_bytes},
    {"min_uncached_bytes", &Tuning::min_uncached_bytes},
    {"local_bytes", &Tuning::local_bytes},
    {"max_slices", &Tuning::max_slices},
    {"max_windows", &Tuning::max_windows},
    {"window_bytes", &Tuning::window_bytes},
    {"prefetch_bytes", &Tuning::prefetch_bytes},
    {"max_small_buckets", &Tuning::max_small_buckets},
    {"packet_bytes", &Tuning::packet_bytes},
    {"min_task", &Tuning::min_task},
    {"min_store_bytes", &Tuning::min_store_bytes},
    {"scan_passes", &Tuning::scan_passes},
    {"select_passes", &Tuning::select_passes},
    {"look_back_window", &Tuning::look_back_window},
    {"patience", &Tuning::patience},
    {"silent_tiles", &Tuning::silent_tiles},
    {"stream_bytes", &Tuning::stream_bytes},
    {"stream_threads", &Tuning::stream_threads}};

}  // namespace

const std::map<std::string_view, KernelTuning Tuning::*>& kernel_fields() { return fields; }

std::uint64_t* find_number(Tuning& tuning, std::string_view name) {
  if (numbers.contains(name)) return &(tuning.*numbers.at(name));
  const std::string_view kernel = name.substr(0, name.find('.'));
  const std::string_view number = name.substr(std::min(kernel.size() + 1, name.size()));
  if (!fields.contains(kernel) || !kernel_numbers.contains(number)) return nullptr;
  return &(tuning.*fields.at(kernel).*kernel_numbers.at(number));
}

}  // namespace cltally::detail
