// The host's side of the header for users' kernels.
#include "cltally/kernel_header.hpp"

#include "bindings.hpp"
#include "cltally/append.hpp"
#include "cltally/exact_bins.hpp"

namespace cltally::python {
namespace {

Selection run(AppendList& list, nb::handle launch, Flag grow, MaybeSize max_capacity, const WaitList& after) {
  const GilRelease release;
  return list.run([launch] { call_back(launch); }, {grow, max_capacity, after});
}

}  // namespace

void bind_kernel_header(nb::module_& module) {
  module.def("kernel_header", kernel_header);
  module.def("with_kernel_header",
             [](const Queue& queue, const std::string& source) { return with_kernel_header(queue, source); });

  nb::class_<AppendList>(module, "AppendList")
      .def(nb::init<const Queue&, const std::vector<Type>&, std::uint64_t>(), WithoutGil())
      .def(nb::init<const Queue&, std::vector<AnyArray>>(), WithoutGil())
      .def_prop_ro("counter", [](const AppendList& list) { return address_of(list.counter()); })
      .def_prop_ro("capacity", &AppendList::capacity)
      .def("column", &AppendList::column, nb::rv_policy::copy)
      .def("run", run)
      .def("reset", &AppendList::reset, WithoutGil())
      .def("reserve", &AppendList::reserve, WithoutGil())
      .def("result", &AppendList::result, WithoutGil());

  nb::class_<ExactBins>(module, "ExactBins")
      .def(nb::init<const Queue&, std::uint64_t, Type>(), WithoutGil())
      .def_prop_ro("int_ptr", [](const ExactBins& bins) { return address_of(bins.native()); })
      .def_prop_ro("size", &ExactBins::size)
      .def("clear", &ExactBins::clear, WithoutGil())
      .def(
          "round",
          [](const ExactBins& bins, const MaybeArray& out, const MaybeType& type, OutOfRange out_of_range,
             Flag add, const WaitList& after) {
            const RoundOptions options = {type, out_of_range, add, after};
            return out ? bins.round_into(*out, options) : bins.round(options);
          },
          WithoutGil());
}

}  // namespace cltally::python
