#include "tuning/names.hpp"

#include <algorithm>
#include <map>

namespace cltally::detail {
namespace {

const std::map<std::string_view, KernelTuning Tuning::*> fields = {
    {"reduce", &Tuning::reduce},
    {"exact_sum", &Tuning::exact_sum},
    {"scan", &Tuning::scan},
    {"exact_scan", &Tuning::exact_scan},
    {"select", &Tuning::select},
    {"segments", &Tuning::segments},
    {"exact_segments", &Tuning::exact_segments},
    {"keys", &Tuning::keys},
    {"exact_keys", &Tuning::exact_keys},
    {"warps", &Tuning::warps},
    {"across", &Tuning::across},
    {"strips", &Tuning::strips},
    {"limb_sum", &Tuning::limb_sum},
    {"limb_scan", &Tuning::limb_scan},
    {"variance", &Tuning::variance},
    {"moments_in_order", &Tuning::moments_in_order},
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
    {"min_transposed", &Tuning::min_transposed},
    {"block", &Tuning::block},
    {"span_bytes", &Tuning::span_bytes},
    {"min_uncached_bytes", &Tuning::min_uncached_bytes},
    {"local_bytes", &Tuning::local_bytes},
    {"prefetch_bytes", &Tuning::prefetch_bytes},
    {"packet_bytes", &Tuning::packet_bytes},
    {"scan_passes", &Tuning::scan_passes},
    {"select_passes", &Tuning::select_passes},
    {"look_back_window", &Tuning::look_back_window},
    {"patience", &Tuning::patience},
    {"silent_tiles", &Tuning::silent_tiles},
    {"stream_bytes", &Tuning::stream_bytes},
    {"stream_threads", &Tuning::stream_threads}};

KernelTuning* find_kernel(Tuning& tuning, std::string_view name) {
  if (fields.contains(name)) return &(tuning.*fields.at(name));
  return bins_kernels().contains(name) ? &(tuning.bins.*bins_kernels().at(name)) : nullptr;
}

}  // namespace

std::vector<KernelTuning*> kernels_of(Tuning& tuning) {
  std::vector<KernelTuning*> kernels;
  kernels.reserve(fields.size() + bins_kernels().size());
  for (const auto& [name, field] : fields) kernels.push_back(&(tuning.*field));
  for (const auto& [name, field] : bins_kernels()) kernels.push_back(&(tuning.bins.*field));
  return kernels;
}

std::uint64_t* find_number(Tuning& tuning, std::string_view name) {
  if (numbers.contains(name)) return &(tuning.*numbers.at(name));
  if (bins_numbers().contains(name)) return &(tuning.bins.*bins_numbers().at(name));
  const std::string_view kernel = name.substr(0, name.find('.'));
  const std::string_view number = name.substr(std::min(kernel.size() + 1, name.size()));
  KernelTuning* found = find_kernel(tuning, kernel);
  return found != nullptr && kernel_numbers.contains(number) ? &(found->*kernel_numbers.at(number)) : nullptr;
}

}  // namespace cltally::detail
