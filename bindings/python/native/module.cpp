// The module itself: errors, devices, queues and events.
#include "bindings.hpp"
#include "cltally/error.hpp"

namespace cltally::python {
namespace {

template <class... Arguments>
void set_error(const char* kind, const Error& error, Arguments... arguments) {
  const std::string_view text = error.what();
  // A compiler's log need not be UTF-8.
  const auto message =
      nb::steal(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
  const nb::object type = nb::module_::import_("cltally._errors").attr(kind);
  PyErr_SetObject(type.ptr(), type(message, arguments...).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const IndexError& error) {
    set_error("BadIndexError", error, error.position(), error.value());
  } catch (const OverflowError& error) {
    set_error("OverflowError", error);
  } catch (const UsageError& error) {
    set_error("UsageError", error);
  } catch (const CompileError& error) {
    set_error("CompileError", error);
  } catch (const DeviceError& error) {
    set_error("DeviceError", error);
  } catch (const Error& error) {
    set_error("Error", error);
  }
}

const char* kind_of(const Device& device) {
  if (device.kind == DeviceKind::gpu) return "gpu";
  return device.kind == DeviceKind::cpu ? "cpu" : "other";
}

/// The fields of cltally.Device.
auto describe(const Device& device) {
  std::vector<std::string> paths;
  for (const Path path : device.paths) paths.emplace_back(name_of(path));
  return std::tuple(device.name, device.vendor, device.platform, device.driver, kind_of(device),
                    device.compute_units, device.memory_bytes, paths, address_of(device.id));
}

Path path_from(const std::optional<std::string>& name) { return name ? path_named(*name) : Path::automatic; }

}  // namespace

void bind_runtime(nb::module_& module) {
  module.def(
      "devices",
      [] {
        std::vector<decltype(describe({}))> described;
        for (const Device& device : devices()) described.push_back(describe(device));
        return described;
      },
      WithoutGil());

  nb::class_<Queue>(module, "Queue")
      .def_static(
          "open",
          [](const std::string& device, const std::optional<std::string>& path) {
            return Queue({.device = device, .path = path_from(path)});
          },
          WithoutGil())
      .def_static(
          "borrow",
          [](std::uintptr_t queue, const std::optional<std::string>& path) {
            return Queue(handle_at<cl_command_queue>(queue), path_from(path));
          },
          WithoutGil())
      .def_prop_ro("int_ptr", [](const Queue& queue) { return address_of(queue.native()); })
      .def_prop_ro("device", [](const Queue& queue) { return describe(queue.device()); })
      .def_prop_ro("path", [](const Queue& queue) { return std::string(name_of(queue.path())); })
      .def("usage",
           [](const Queue& queue) {
             const QueueUsage usage = queue.usage();
             return std::tuple(usage.peak_scratch_bytes, usage.pooled_bytes, usage.buffers_allocated,
                               usage.programs_compiled);
           })
      .def("finish", &Queue::finish, WithoutGil())
      .def("wait", &Queue::wait, WithoutGil())
      .def("trim", &Queue::trim, WithoutGil());

  nb::class_<Event>(module, "Event")
      .def_prop_ro("int_ptr", [](const Event& event) { return address_of(event.native()); })
      .def("wait", &Event::wait, WithoutGil());
}

}  // namespace cltally::python

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_core, module) {
  using namespace cltally::python;
  // Users' globals commonly outlive the interpreter's last collection.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = CLTALLY_PYTHON_VERSION;
  bind_interpreter(module);
  bind_runtime(module);
  bind_arrays(module);
  bind_totals(module);
  bind_bins(module);
  bind_rearranging(module);
  bind_order(module);
  bind_streams(module);
  bind_kernel_header(module);
  bind_cuda(module);
  bind_torch(module);
}
