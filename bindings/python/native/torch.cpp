// PyTorch's usual scatters, from its CUDA tensors straight to the core. On a small graph a training step
// waits for the host, and in Python the checks below take as long as the core does.
#include <nanobind/ndarray.h>

#include <algorithm>

#include "bindings.hpp"
#include "cltally/bincount.hpp"
#include "cltally/cuda.hpp"
#include "cltally/error.hpp"
#include "cltally/scatter.hpp"

namespace cltally::python {
namespace {

/// DLPack's DLPackExchangeAPI, as far as it is used here.
struct ExchangeApi {
  std::uint32_t major;
  std::uint32_t minor;
  const ExchangeApi* previous;
  std::array<void*, 3> unused;
  int (*describe)(void* object, nb::dlpack::dltensor* tensor);
};

struct Tensor {
  void* data;
  std::pair<int, int> device;
  Type type;
  Layout layout;
};

std::optional<Type> type_of_dlpack(nb::dlpack::dtype dtype) {
  const std::array<std::pair<nb::dlpack::dtype, Scalar>, 9> known = {{
      {nb::dtype<float>(), Scalar::f32},
      {nb::dtype<std::int64_t>(), Scalar::i64},
      {nb::dtype<double>(), Scalar::f64},
      {{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Float), 16, 1}, Scalar::f16},
      {{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Bfloat), 16, 1}, Scalar::bf16},
      {nb::dtype<std::int32_t>(), Scalar::i32},
      {nb::dtype<std::int16_t>(), Scalar::i16},
      {nb::dtype<std::int8_t>(), Scalar::i8},
      {nb::dtype<std::uint8_t>(), Scalar::u8},
  }};
  for (const auto& [theirs, ours] : known) {
    if (theirs == dtype) return ours;
  }
  return std::nullopt;
}

/// Nothing unless it has dimensions, and elements of a real number type.
std::optional<Tensor> tensor_of(nb::handle object) {
  static const auto* const api = static_cast<const ExchangeApi*>(
      nb::cast<nb::capsule>(object.attr("__dlpack_c_exchange_api__")).data("dlpack_exchange_api"));
  nb::dlpack::dltensor found;
  if (api->major != 1 || api->describe(object.ptr(), &found) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  const std::optional<Type> type = type_of_dlpack(found.dtype);
  const std::span shape(found.shape, static_cast<std::size_t>(found.ndim));
  if (!type || shape.empty() || std::ranges::count(shape, 0) != 0) return std::nullopt;
  return Tensor{static_cast<std::byte*>(found.data) + found.byte_offset,
                {found.device.device_type, found.device.device_id},
                *type,
                {{shape.begin(), shape.end()}, {found.strides, found.strides + found.ndim}}};
}

bool is_contiguous(const Layout& layout) {
  std::uint64_t size = 1;
  for (std::size_t k = layout.shape.size(); k-- > 0; size *= layout.shape[k]) {
    if (layout.shape[k] != 1 && static_cast<std::uint64_t>(layout.strides[k]) != size) return false;
  }
  return true;
}

/// All that it reaches. PyTorch has no negative strides.
AnyArray memory_of(const Queue& queue, const Tensor& tensor) {
  std::uint64_t last = 0;
  for (std::size_t k = 0; k < tensor.layout.shape.size(); ++k)
    last += (tensor.layout.shape[k] - 1) * static_cast<std::uint64_t>(tensor.layout.strides[k]);
  return cuda_array(queue, tensor.type, tensor.data, last + 1);
}

AnyInput input_of(const Queue& queue, const Tensor& tensor) {
  const AnyInput memory = memory_of(queue, tensor);
  return is_contiguous(tensor.layout) ? memory : view(memory, tensor.layout);
}

/// Whether the source has an index for each element, and differs from the target only along `dim`.
bool is_usual(const Tensor& target, std::size_t dim, const Tensor& index, const Tensor& source) {
  std::vector<std::uint64_t> shape = source.layout.shape;
  if (shape != index.layout.shape || shape.size() != target.layout.shape.size()) return false;
  shape[dim] = target.layout.shape[dim];
  return shape == target.layout.shape && is_contiguous(target.layout) && source.type == target.type &&
         (index.type == Scalar::i64 || index.type == Scalar::i32) && index.device == target.device &&
         source.device == target.device;
}

/// Drops an index's last dimensions while it is only repeated along them, and gives their number of elements.
std::uint64_t take_columns(Layout& index, std::size_t dim) {
  std::uint64_t columns = 1;
  while (index.shape.size() > dim + 1 && (index.strides.back() == 0 || index.shape.back() == 1)) {
    columns *= index.shape.back();
    index.shape.pop_back();
    index.strides.pop_back();
  }
  return columns;
}

/// As `scatter_reduce_` with a sum or an extreme, or with `is_listed` as `index_add_`. For any call that is
/// unusual or wrong it changes nothing, and returns false.
bool scatter_tensors(const Queue& queue, nb::handle self, std::int64_t given_dim, nb::handle places,
                     nb::handle terms, bool is_listed, std::optional<ScatterOp> extreme, bool include_self) {
  const std::optional<Tensor> target = tensor_of(self);
  const std::optional<Tensor> source = tensor_of(terms);
  std::optional<Tensor> index = tensor_of(places);
  if (!target || !source || !index) return false;
  const std::vector<std::uint64_t>& shape = source->layout.shape;
  const auto dim = static_cast<std::size_t>(given_dim < 0 ? given_dim + std::ssize(shape) : given_dim);
  if (dim >= shape.size()) return false;
  if (is_listed) {
    if (index->layout.shape.size() != 1 || index->layout.shape[0] != shape[dim]) return false;
    std::vector<std::int64_t> strides(shape.size());
    strides[dim] = index->layout.strides[0];
    index->layout = {shape, std::move(strides)};
  }
  if (!is_usual(*target, dim, *index, *source)) return false;
  const std::uint64_t columns = take_columns(index->layout, dim);
  const auto along_dim = [&](auto options) {
    if (index->layout.shape.size() > 1)
      std::tie(options.shape, options.axis) = std::tie(index->layout.shape, dim);
    return options;
  };

  const GilRelease release;
  poll_errors(queue);
  try {
    const AnyArray out = memory_of(queue, *target);
    const AnyInput indices = input_of(queue, *index);
    const AnyInput values = input_of(queue, *source);
    if (extreme) {
      scatter_into(queue, indices, values, *extreme, out,
                   along_dim(ScatterOptions{.columns = columns, .add = true, .include_self = include_self}));
    } else {
      // Naming the type lets integers wrap, as they do in PyTorch.
      bincount_into(queue, indices, values, out,
                    along_dim(BincountOptions{.columns = columns, .add = true, .type = target->type}));
    }
  } catch (const UsageError&) {
    // The tensors overlap.
    return false;
  }
  return true;
}

}  // namespace

void bind_torch(nb::module_& module) { module.def("scatter_tensors", scatter_tensors); }

}  // namespace cltally::python
