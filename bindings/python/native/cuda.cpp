// Other libraries' CUDA streams, allocators and memory, and DLPack.
#include "cltally/cuda.hpp"

#include <nanobind/ndarray.h>

#include "bindings.hpp"

namespace cltally::python {
namespace {

/// The deleter of device memory that a Python object owns.
struct Owner {
  PyObject* object;
  const void* start;

  void operator()(const void* /*memory*/) const { drop(object); }
};

std::shared_ptr<void> owned_by(nb::handle object, std::uintptr_t address) {
  void* start = handle_at<void*>(address);
  return {start, Owner{object.inc_ref().ptr(), start}};
}

/// `allocate` takes the number of a scalar type, or -1 for booleans, a size and `is_kept`. It gives an object
/// and its address.
CudaAllocator allocator_of(nb::handle allocate, bool serves_graphs) {
  const auto lend = [function = owned_by(allocate, address_of(allocate.ptr()))](Type type, std::uint64_t size,
                                                                                bool is_kept) {
    const bool is_number = type.lanes() == 1 && !type.is_struct();
    const int scalar = type.is_boolean() ? -1 : static_cast<int>(is_number ? type.scalar() : Scalar::u8);
    std::shared_ptr<void> memory;
    with_gil([&] {
      const nb::object made = nb::handle(static_cast<PyObject*>(function.get()))(
          scalar, is_number ? size : size * type.size(), is_kept);
      memory = owned_by(made[0], nb::cast<std::uintptr_t>(made[1]));
    });
    return memory;
  };
  return {lend, serves_graphs};
}

/// The object that owns the array's memory, if any, and how many bytes into that the array starts. Without
/// one, its address.
std::tuple<nb::object, std::uintptr_t> owner_of(const AnyArray& array) {
  const std::shared_ptr<void> first = cuda_pointer(array);
  const auto* owner = std::get_deleter<Owner>(first);
  if (owner == nullptr) return {nb::none(), address_of(first.get())};
  return {nb::borrow(owner->object), address_of(first.get()) - address_of(owner->start)};
}

/// What a capsule held. Its maker frees the memory when this ends.
struct Imported {
  explicit Imported(nb::handle capsule) : tensor(nb::cast<nb::ndarray<nb::ro>>(capsule)) {}

  nb::ndarray<nb::ro> tensor;

  [[nodiscard]] auto describe() const {
    const std::vector<std::int64_t> shape(tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim());
    const std::vector<std::int64_t> strides(tensor.stride_ptr(), tensor.stride_ptr() + tensor.ndim());
    return std::tuple(address_of(tensor.data()), shape, strides, tensor.dtype().code,
                      tensor.dtype().bits * tensor.dtype().lanes);
  }
};

auto exported(nb::handle owner, const AnyArray& array, const std::vector<std::size_t>& shape,
              std::uint8_t code, int device) {
  const nb::dlpack::dtype dtype = {code, static_cast<std::uint8_t>(8 * array.type().size()), 1};
  return nb::ndarray<nb::array_api>(cuda_pointer(array).get(), shape.size(), shape.data(), owner, nullptr,
                                    dtype, nb::device::cuda::value, device);
}

}  // namespace

void poll_errors(const Queue& queue) {
  throw_known_error(queue);
  request_errors(queue);
}

void bind_cuda(nb::module_& module) {
  module.def(
      "cuda_queue", [](std::uintptr_t stream, unsigned device, nb::handle allocate, bool serves_graphs) {
        const CudaOptions options = {.device = device, .allocator = allocator_of(allocate, serves_graphs)};
        const GilRelease release;
        return cuda_queue(handle_at<CUstream_st*>(stream), options);
      });
  module.def("cuda_array", [](const Queue& queue, Type type, std::uintptr_t address, std::uint64_t size) {
    return cuda_array(queue, type, handle_at<void*>(address), size);
  });
  module.def("owning_cuda_array",
             [](const Queue& queue, Type type, std::uintptr_t address, std::uint64_t size, nb::handle owner) {
               return cuda_array(queue, type, owned_by(owner, address), size);
             });
  module.def("owner_of", owner_of);
  module.def("cuda_device", cuda_device);
  module.def("cuda_stream", [](const Queue& queue) { return address_of(cuda_stream(queue)); });
  module.def("is_capturing", is_capturing);
  module.def("poll_errors", poll_errors, WithoutGil());

  nb::class_<Imported>(module, "Imported").def(nb::init<nb::handle>()).def("describe", &Imported::describe);
  module.def("exported", exported, nb::rv_policy::reference);
}

}  // namespace cltally::python
