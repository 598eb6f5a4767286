// What the parts of cltally._core share. That module mirrors the C++ interface with positional arguments;
// NumPy's habits are added in python/cltally.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <optional>

#include "cltally/view.hpp"
#include "interpreter.hpp"

namespace cltally::python {

namespace nb = nanobind;

using WithoutGil = nb::call_guard<GilRelease>;
using MaybeArray = std::optional<AnyArray>;
using MaybeInput = std::optional<AnyInput>;
using MaybeLayout = std::optional<Layout>;
using MaybeSize = std::optional<std::uint64_t>;
using MaybeType = std::optional<Type>;
using MaybeValue = std::optional<Value>;

/// A bool that takes the truth of any Python object, such as 1 or `numpy.True_`.
struct Flag {
  operator bool() const { return is_set; }
  bool is_set;
};

/// An OpenCL handle from the integer that PyOpenCL calls `int_ptr`.
template <class Handle>
Handle handle_at(std::uintptr_t address) {
  return reinterpret_cast<Handle>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline std::uintptr_t address_of(const void* handle) { return reinterpret_cast<std::uintptr_t>(handle); }

enum class Access : std::uint8_t { read, write };

/// The elements of a contiguous NumPy array, which the caller keeps alive.
struct HostMemory {
  HostMemory(nb::handle array, Type type, Access access);

  void* data;
  std::uint64_t size;
};

/// Before a call on tensors, since reading one cannot raise an earlier call's error.
void poll_errors(const Queue& queue);

void bind_runtime(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_totals(nb::module_& module);
void bind_bins(nb::module_& module);
void bind_rearranging(nb::module_& module);
void bind_order(nb::module_& module);
void bind_streams(nb::module_& module);
void bind_kernel_header(nb::module_& module);
void bind_cuda(nb::module_& module);
void bind_torch(nb::module_& module);

}  // namespace cltally::python

template <>
struct nanobind::detail::type_caster<cltally::python::Flag> {
  NB_TYPE_CASTER(cltally::python::Flag, const_name("bool"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    const int truth = PyObject_IsTrue(source.ptr());
    if (truth < 0) PyErr_Clear();
    value = {truth > 0};
    return truth >= 0;
  }
};

/// Takes an array too. nanobind's own conversion would cost a tenth of a short call.
template <>
struct nanobind::detail::type_caster<cltally::AnyInput> : type_caster_base<cltally::AnyInput> {
  bool from_python(handle source, std::uint32_t flags, cleanup_list* cleanup) noexcept {
    static const handle array_type = type<cltally::AnyArray>();
    // One caster serves all the elements of a list.
    converted.reset();
    if (!source.type().is(array_type)) return type_caster_base::from_python(source, flags, cleanup);
    converted.emplace(*inst_ptr<cltally::AnyArray>(source));
    return true;
  }

  template <class T>
  [[nodiscard]] bool can_cast() const noexcept {
    return converted || type_caster_base::can_cast<T>();
  }

  operator Type*() { return converted ? &*converted : type_caster_base::operator Type*(); }
  operator Type&() { return *operator Type*(); }
  operator Type&&() { return std::move(*operator Type*()); }

  std::optional<cltally::AnyInput> converted;
};

/// A list of our events and PyOpenCL's.
template <>
struct nanobind::detail::type_caster<cltally::WaitList> {
  NB_TYPE_CASTER(cltally::WaitList, const_name("list[object]"))

  bool from_python(handle events, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    try {
      value.clear();
      for (const handle event : cast<list>(events)) {
        if (isinstance<cltally::Event>(event)) {
          value.push_back(cast<cltally::Event>(event));
        } else {
          value.emplace_back(
              cltally::python::handle_at<cl_event>(cast<std::uintptr_t>(event.attr("int_ptr"))));
        }
      }
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }
};
