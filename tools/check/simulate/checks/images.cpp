#include "check/simulate/checks/images.hpp"

#include <fmt/core.h>
#include <oclgrind/WorkItem.h>

#include "check/report/image_rules.hpp"

namespace cltally::check {
namespace {

/// Oclgrind's samplers point at their constants.
std::uint64_t sampler_of(const oclgrind::WorkItem& item, const llvm::Value* sampler) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const llvm::ConstantInt*>(item.getOperand(sampler).getPointer())->getZExtValue();
}

}  // namespace

bool check_image_call(Launch& launch, Item& item, const Site& site) {
  const auto& call = llvm::cast<llvm::CallInst>(*site.instruction);
  const Variable* variable = launch.argument_for(site.root[0], item);
  if (variable == nullptr || variable->view.image.pixel_size == 0) return true;
  const ImageShape& image = variable->view.image;
  const std::string function = builtin_name(call).str();
  const Mode mode = function.starts_with("read") ? Mode::read : Mode::write;
  const bool has_sampler = mode == Mode::read && call.arg_size() > 2;
  const std::uint64_t sampler = has_sampler ? sampler_of(*item.simulated, call.getArgOperand(1)) : 0;
  const llvm::Value* place = call.getArgOperand(has_sampler ? 2 : 1);
  const bool is_whole = place->getType()->isIntOrIntVectorTy();
  const auto fail = [&](const char* what, const auto& fault) {
    launch.report(fmt::format("{} {}", what, line_of(call)), variable, item.serial,
                  [&] { return describe(fault(variable->name(), launch.deed(item, call, mode))); });
    return false;
  };

  if (letter_for_function(function) != letter_for_channel(image.channel_type)) {
    return fail("channel", [&](auto name, auto deed) {
      return ImageMismatch{name, deed, function, image.channel_type};
    });
  }
  if (!sampler_suits(sampler, function, is_whole)) {
    return fail("sampler", [&](auto name, auto deed) { return SamplerMismatch{name, deed, function}; });
  }
  if (sampler_clamps(sampler)) return true;

  const oclgrind::TypedValue value = item.simulated->getOperand(place);
  std::vector<double> coordinate(image.axes);
  bool is_inside = true;
  for (unsigned axis = 0; axis < image.axes; ++axis) {
    coordinate[axis] = is_whole ? static_cast<double>(value.getSInt(axis)) : value.getFloat(axis);
    if (has_sampler && image.is_array() && axis + 1 == image.axes) continue;  // A sampler clamps the layer.
    const double extent = sampler_normalises(sampler) ? 1 : static_cast<double>(image.extent[axis]);
    is_inside = is_inside && coordinate[axis] >= 0 && coordinate[axis] < extent;
  }
  return is_inside || fail("outside", [&](auto name, auto deed) {
           return ImageOverrun{
               name, deed, coordinate, {image.extent.begin(), image.extent.begin() + image.axes}};
         });
}

}  // namespace cltally::check
