// Types, values, arrays and fused inputs.
#include "bindings.hpp"
#include "cltally/error.hpp"
#include "cltally/total.hpp"

namespace cltally::python {
namespace {

using FieldRow = std::tuple<std::string, Type, std::size_t, std::size_t>;
using ArgumentRow = std::tuple<std::string, std::variant<AnyArray, Value>, bool>;

/// An output that a CPU device writes in place. Reading it into the same memory then copies nothing.
AnyArray output_over(const Queue& queue, Type type, const HostMemory& memory, bool keep_contents) {
  const bool is_aligned = address_of(memory.data) % (type.size() & (~type.size() + 1)) == 0;
  if (queue.device().kind == DeviceKind::cpu && is_aligned && memory.size != 0) {
    const std::unique_ptr<_cl_mem, decltype(&clReleaseMemObject)> buffer(
        clCreateBuffer(queue.context(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, memory.size * type.size(),
                       memory.data, nullptr),
        clReleaseMemObject);
    if (buffer) return {queue, type, buffer.get(), memory.size};
  }
  return keep_contents ? AnyArray::copy(queue, type, memory.data, memory.size)
                       : AnyArray(queue, type, memory.size);
}

template <auto make>
AnyArray from_host(const Queue& queue, Type type, nb::handle array) {
  const HostMemory memory(array, type, Access::read);
  const GilRelease release;
  return make(queue, type, memory.data, memory.size);
}

void bind_types(nb::module_& module) {
  nb::class_<Type>(module, "Type")
      .def_static("number", [](std::uint8_t scalar, unsigned lanes) { return Type(Scalar{scalar}, lanes); })
      .def_static("boolean", &Type::boolean)
      .def_static("structure",
                  [](const std::string& name, const std::string& definition, std::size_t size,
                     const std::vector<FieldRow>& rows) {
                    std::vector<Field> fields;
                    fields.reserve(rows.size());
                    for (const FieldRow& row : rows) fields.push_back(std::make_from_tuple<Field>(row));
                    return Type::structure(name, definition, size, fields);
                  })
      .def_prop_ro("scalar", [](Type type) { return static_cast<unsigned>(type.scalar()); })
      .def_prop_ro("is_boolean", &Type::is_boolean)
      .def_prop_ro("is_struct", &Type::is_struct)
      .def_prop_ro("lanes", &Type::lanes)
      .def_prop_ro("name", &Type::name)
      .def("total", total_type)
      .def("moment", [](Type type) { return moment_type(type); });

  nb::class_<Value>(module, "Value")
      .def_static("of",
                  [](Type type, const nb::bytes& bytes) {
                    if (bytes.size() != type.size()) throw UsageError("value: it is not one " + type.name());
                    return Value(type, bytes.data());
                  })
      .def_prop_ro("type", &Value::type)
      .def_prop_ro("raw", [](const Value& value) { return nb::bytes(value.data(), value.type().size()); });
}

void bind_array(nb::module_& module) {
  // The signature tells type checkers that an array converts to an input.
  nb::class_<AnyArray>(module, "Array", nb::sig("class Array(Input)"))
      .def(nb::init<const Queue&, Type, std::uint64_t>(), WithoutGil())
      .def_static(
          "view",
          [](const Queue& queue, Type type, std::uintptr_t buffer, std::uint64_t size, std::uint64_t offset) {
            return AnyArray(queue, type, handle_at<cl_mem>(buffer), size, offset);
          })
      .def_static("copy", from_host<AnyArray::copy>)
      .def_static("borrow", from_host<AnyArray::borrow>)
      .def_static("output_over",
                  [](const Queue& queue, Type type, nb::handle array, Flag keep_contents) {
                    const HostMemory memory(array, type, Access::write);
                    const GilRelease release;
                    return output_over(queue, type, memory, keep_contents);
                  })
      .def_prop_ro("type", &AnyArray::type)
      .def_prop_ro("size", &AnyArray::size)
      .def_prop_ro("offset", &AnyArray::offset)
      .def_prop_ro("int_ptr", [](const AnyArray& array) { return address_of(array.native()); })
      .def_prop_ro("event", &AnyArray::event, nb::rv_policy::copy)
      .def("slice", &AnyArray::slice)
      .def("wait", &AnyArray::wait, WithoutGil())
      .def("read", [](const AnyArray& array, nb::handle destination) {
        const HostMemory memory(destination, array.type(), Access::write);
        if (memory.size != array.size()) {
          throw UsageError("out: it has " + std::to_string(memory.size) + " elements, but the result has " +
                           std::to_string(array.size()));
        }
        const GilRelease release;
        array.read(memory.data);
      });
}

void bind_inputs(nb::module_& module) {
  nb::enum_<OutOfRange>(module, "OutOfRange")
      .value("error", OutOfRange::error)
      .value("drop", OutOfRange::drop);

  nb::class_<Expression>(module, "Expression")
      .def_static("of", [](const std::string& text, const std::vector<ArgumentRow>& rows,
                           const std::string& definitions) {
        Expression expression(text, {}, definitions);
        for (const ArgumentRow& row : rows) {
          std::visit([&](const auto& value) { expression.arguments.emplace_back(std::get<0>(row), value); },
                     std::get<1>(row));
          expression.arguments.back().is_literal = std::get<2>(row);
        }
        return expression;
      });

  module.def("expression_type", [](const Expression& expression, Type input,
                                   const std::vector<std::tuple<std::string, Type, bool>>& rows) {
    std::vector<Variable> variables;
    variables.reserve(rows.size());
    for (const auto& [name, type, is_array] : rows) variables.push_back({name, type, is_array});
    return expression_type(expression, input, variables);
  });

  nb::class_<AnyInput>(module, "Input").def_prop_ro("size", &AnyInput::size);
  module.def("gather", [](const AnyArray& values, const AnyInput& ids, int base, OutOfRange out_of_range) {
    return gather(values, ids, {.base = base, .out_of_range = out_of_range});
  });
  module.def("transform", [](const AnyInput& input, Type type, const Expression& expression) {
    return transform(input, type, expression);
  });
  module.def("generate", [](std::uint64_t size, Type type, const Expression& expression) {
    return generate(size, type, expression);
  });
  module.def("zip", [](const std::vector<std::tuple<std::string, AnyInput>>& rows, Type type,
                       const Expression& expression) {
    std::vector<NamedInput> inputs;
    inputs.reserve(rows.size());
    for (const auto& [name, input] : rows) inputs.push_back({name, input});
    return zip(inputs, type, expression);
  });
  module.def("filter", [](const AnyInput& input, const Expression& where) { return filter(input, where); });
  module.def("only_where",
             [](const AnyInput& input, const AnyInput& condition) { return only_where(input, condition); });
  module.def("skip_nan", [](const AnyInput& input) { return skip_nan(input); });
  nb::class_<Layout>(module, "Layout")
      .def(nb::init<std::vector<std::uint64_t>, std::vector<std::int64_t>, std::uint64_t>());
  module.def("view", [](const AnyInput& input, const Layout& layout) { return view(input, layout); });
  module.def("take", [](const AnyInput& input, const AnyArray& count) { return take(input, count); });
}

}  // namespace

HostMemory::HostMemory(nb::handle array, Type type, Access access) {
  Py_buffer view;
  if (PyObject_GetBuffer(array.ptr(), &view, access == Access::write ? PyBUF_WRITABLE : PyBUF_SIMPLE) != 0) {
    throw nb::python_error();
  }
  data = view.buf;
  size = static_cast<std::uint64_t>(view.len) / type.size();
  PyBuffer_Release(&view);
}

void bind_arrays(nb::module_& module) {
  bind_types(module);
  bind_array(module);
  bind_inputs(module);
}

}  // namespace cltally::python
