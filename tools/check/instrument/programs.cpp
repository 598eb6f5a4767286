// The sources behind the program's kernels, and the twins that are built from them.
#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

#include "check/instrument/native.hpp"
#include "check/report/channel.hpp"

namespace cltally::check {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourcePart, text, options, headers)

namespace {

using Built = void(CL_CALLBACK*)(cl_program, void*);

struct Source {
  std::vector<SourcePart> parts;  ///< Empty if any is unknown.
  cl_context context = nullptr;
  cl_device_id first_device = nullptr;
  bool is_from_binary = false;
  std::map<cl_device_id, std::shared_ptr<ProgramPlan>> plans;
  std::map<std::pair<cl_device_id, std::string>, Twin> twins;

  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source() {
    for (const auto& [key, twin] : twins) {
      if (twin.kernel != nullptr) below().clReleaseKernel(twin.kernel);
    }
  }
};

/// By program and by kernel.
std::map<const void*, std::shared_ptr<Source>>& sources() {
  static auto& all = *new std::map<const void*, std::shared_ptr<Source>>;
  return all;
}

Source& source_of(const void* object) {
  std::shared_ptr<Source>& source = sources()[object];
  if (!source) source = std::make_shared<Source>();
  return *source;
}

Source& new_source(cl_program program, const cl_device_id* devices) {
  Source& source = *(sources()[program] = std::make_shared<Source>());
  source.context = query<cl_context>(below().clGetProgramInfo, program, CL_PROGRAM_CONTEXT);
  source.first_device =
      devices != nullptr ? *devices : query_device(below().clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  return source;
}

std::string first_error(cl_program program, cl_device_id device) {
  const std::string log = query_text(below().clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
  const std::size_t error = log.find("rror");
  const std::size_t start = error == std::string::npos ? 0 : log.rfind('\n', error) + 1;
  return log.substr(start, log.find('\n', start) - start);
}

/// Null, with the reason in `problem`, if the device cannot build it.
cl_kernel build_kernel(cl_context context, cl_device_id device, const std::vector<std::string>& texts,
                       const std::vector<std::string>& options, const char* name, std::string& problem) {
  std::vector<cl_program> programs;
  cl_int status = CL_SUCCESS;
  for (std::size_t i = 0; i < texts.size() && status == CL_SUCCESS; ++i) {
    const char* text = texts[i].c_str();
    cl_program part =
        programs.emplace_back(below().clCreateProgramWithSource(context, 1, &text, nullptr, nullptr));
    status = texts.size() == 1
                 ? below().clBuildProgram(part, 1, &device, options[i].c_str(), nullptr, nullptr)
                 : below().clCompileProgram(part, 1, &device, options[i].c_str(), 0, nullptr, nullptr,
                                            nullptr, nullptr);
  }
  if (status == CL_SUCCESS && texts.size() > 1) {
    cl_program linked = below().clLinkProgram(context, 1, &device, "", programs.size(), programs.data(),
                                              nullptr, nullptr, &status);
    if (linked != nullptr) programs.push_back(linked);
  }
  cl_kernel kernel = status == CL_SUCCESS ? below().clCreateKernel(programs.back(), name, &status) : nullptr;
  if (kernel == nullptr) problem = fmt::format("status {}, {}", status, first_error(programs.back(), device));
  for (cl_program program : programs) below().clReleaseProgram(program);
  return kernel;
}

/// Has the device's compiler spell out its macros in a constant, and a kernel copy that.
std::string ask_for_macros(cl_context context, cl_device_id device, const std::set<std::string>& names,
                           const std::string& options) {
  std::string text =
      "#define _CK_SPELL(value) #value\n#define _CK_EXPAND(name) _CK_SPELL(name)\nconstant char "
      "definitions[] =\n";
  for (const std::string& name : names)
    text += fmt::format("#ifdef {0}\n\"#define {0} \" _CK_EXPAND({0}) \"\\n\"\n#endif\n", name);
  text +=
      "\"\";\nkernel void tell(global char* out) { for (uint i = 0; i < sizeof definitions && i < 65535; "
      "++i) out[i] = definitions[i]; }";
  static auto& answers = *new std::map<std::pair<cl_device_id, std::string>, std::string>;
  const auto [answer, is_new] = answers.try_emplace({device, options + text});
  if (!is_new) return answer->second;

  std::string problem;
  cl_kernel kernel = build_kernel(context, device, {text}, {options}, "tell", problem);
  if (kernel == nullptr)
    return answer->second = "#error the device's macros are not known: " + problem + "\n";
  std::string definitions(65536, '\0');
  cl_command_queue queue = below().clCreateCommandQueue(context, device, 0, nullptr);
  cl_mem out =
      below().clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, definitions.size(), definitions.data(), nullptr);
  const size_t one = 1;
  below().clSetKernelArg(kernel, 0, sizeof(void*), &out);
  below().clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr);
  below().clEnqueueReadBuffer(queue, out, CL_TRUE, 0, definitions.size(), definitions.data(), 0, nullptr,
                              nullptr);
  below().clReleaseMemObject(out);
  below().clReleaseKernel(kernel);
  below().clReleaseCommandQueue(queue);
  return answer->second = definitions.substr(0, definitions.find('\0'));
}

const std::shared_ptr<ProgramPlan>& program_plan(Source& source, cl_device_id device) {
  if (device == nullptr) device = source.first_device;
  std::shared_ptr<ProgramPlan>& plan = source.plans[device];
  if (plan) return plan;
  if (source.parts.empty()) return plan = std::make_shared<ProgramPlan>();
  DeviceFacts facts;
  facts.extensions = query_text(below().clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
  const std::string version =
      query_text(below().clGetDeviceInfo, device, CL_DEVICE_VERSION);  // "OpenCL 1.2 ..."
  if (version.size() > 9) facts.version = (version[7] - '0') * 100 + (version[9] - '0') * 10;
  facts.address_bits = query<cl_uint>(below().clGetDeviceInfo, device, CL_DEVICE_ADDRESS_BITS);
  facts.is_cpu = query<cl_device_type>(below().clGetDeviceInfo, device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU;
  facts.definitions = [&](const std::set<std::string>& names, const std::string& options) {
    return ask_for_macros(source.context, device, names, options);
  };
  plan = std::make_shared<ProgramPlan>(instrument(source.parts, facts));
  // The checks need registers, and a twin must fit the same work-groups as its kernel.
  for (std::string& options : plan->options) {
    if (facts.has("cl_nv_compiler_options") && options.find("maxrregcount") == std::string::npos)
      options += " -cl-nv-maxrregcount=64";
  }
  return plan;
}

void note_build(cl_program program, const cl_device_id* devices, SourcePart part) {
  if (program == nullptr || source_of(program).is_from_binary) return;
  part.text = query_text(below().clGetProgramInfo, program, CL_PROGRAM_SOURCE);
  Source& source = new_source(program, devices);
  if (!part.text.empty()) source.parts = {std::move(part)};
}

cl_int CL_API_CALL build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                         Built built, void* data) {
  note_build(program, devices, {"", options == nullptr ? "" : options, {}});
  return below().clBuildProgram(program, count, devices, options, built, data);
}

cl_int CL_API_CALL compile(cl_program program, cl_uint count, const cl_device_id* devices,
                           const char* options, cl_uint header_count, const cl_program* headers,
                           const char** names, Built built, void* data) {
  SourcePart part{"", options == nullptr ? "" : options, {}};
  for (cl_uint i = 0; headers != nullptr && names != nullptr && i < header_count; ++i) {
    part.headers.emplace_back(names[i], query_text(below().clGetProgramInfo, headers[i], CL_PROGRAM_SOURCE));
  }
  note_build(program, devices, std::move(part));
  return below().clCompileProgram(program, count, devices, options, header_count, headers, names, built,
                                  data);
}

cl_program CL_API_CALL link(cl_context context, cl_uint count, const cl_device_id* devices,
                            const char* options, cl_uint part_count, const cl_program* parts, Built built,
                            void* data, cl_int* status) {
  cl_program program =
      below().clLinkProgram(context, count, devices, options, part_count, parts, built, data, status);
  if (program == nullptr) return nullptr;
  Source& source = new_source(program, devices);
  if (std::any_of(parts, parts + part_count, [](cl_program part) { return source_of(part).parts.empty(); }))
    return program;
  for (cl_uint i = 0; i < part_count; ++i) {
    source.parts.insert(source.parts.end(), source_of(parts[i]).parts.begin(),
                        source_of(parts[i]).parts.end());
  }
  return program;
}

/// A binary that any process of this run has fetched can be traced back to its source.
std::string file_for_binary(const unsigned char* binary, size_t size) {
  const char* folder = std::getenv(channel::folder_variable);
  return fmt::format("{}/source-{}", folder == nullptr ? "." : folder,
                     std::hash<std::string_view>()({reinterpret_cast<const char*>(binary), size}));
}

cl_int CL_API_CALL get_program_info(cl_program program, cl_program_info name, size_t capacity, void* into,
                                    size_t* size_needed) {
  const cl_int status = below().clGetProgramInfo(program, name, capacity, into, size_needed);
  if (status != CL_SUCCESS || name != CL_PROGRAM_BINARIES || into == nullptr) return status;
  std::vector<size_t> sizes(query<cl_uint>(below().clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES));
  below().clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof(size_t), sizes.data(),
                           nullptr);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const unsigned char* binary = static_cast<unsigned char**>(into)[i];
    if (binary == nullptr || sizes[i] == 0) continue;
    std::ofstream(file_for_binary(binary, sizes[i]))
        << nlohmann::json(source_of(program).parts)
               .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
  return status;
}

cl_program CL_API_CALL create_from_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                                          const size_t* sizes, const unsigned char** binaries,
                                          cl_int* statuses, cl_int* status) {
  cl_program program =
      below().clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, status);
  if (program == nullptr) return nullptr;
  Source& source = new_source(program, devices);
  source.is_from_binary = true;
  const auto parts = nlohmann::json::parse(std::ifstream(file_for_binary(*binaries, *sizes)), nullptr, false);
  if (parts.is_array()) source.parts = parts.get<std::vector<SourcePart>>();
  return program;
}

cl_kernel inherit_source(cl_kernel kernel, const void* parent) {
  if (kernel != nullptr) sources()[kernel] = (source_of(parent), sources()[parent]);
  return kernel;
}

cl_kernel CL_API_CALL create_kernel(cl_program program, const char* name, cl_int* status) {
  return inherit_source(below().clCreateKernel(program, name, status), program);
}

cl_kernel CL_API_CALL clone_kernel(cl_kernel kernel, cl_int* status) {
  return inherit_source(below().clCloneKernel(kernel, status), kernel);
}

/// The interception layer always asks for the count.
cl_int CL_API_CALL create_all_kernels(cl_program program, cl_uint capacity, cl_kernel* kernels,
                                      cl_uint* count) {
  const cl_int status = below().clCreateKernelsInProgram(program, capacity, kernels, count);
  for (cl_uint i = 0; status == CL_SUCCESS && kernels != nullptr && i < *count; ++i)
    inherit_source(kernels[i], program);
  return status;
}

std::string why_no_plan(const Source& source, const ProgramPlan& plan) {
  if (source.parts.empty())
    return "it came as a binary. Have the program build it from source, with any cache turned off";
  if (plan.errors.empty()) return "its definition was not found";
  return fmt::format("Clang cannot read its source (line {}: {})", plan.errors.front().line,
                     plan.errors.front().label);
}

}  // namespace

void forget_source(const void* object) { sources().erase(object); }

std::vector<Excerpt> errors_of(cl_program program) {
  return program_plan(source_of(program), nullptr)->errors;
}

const KernelPlan* plan_of(cl_kernel kernel, cl_device_id device) {
  const std::map<std::string, KernelPlan>& kernels = program_plan(source_of(kernel), device)->kernels;
  const auto plan = kernels.find(name_of(kernel));
  return plan == kernels.end() ? nullptr : &plan->second;
}

const Twin& twin_of(cl_kernel kernel, cl_device_id device) {
  Source& source = source_of(kernel);
  const std::string name = name_of(kernel);
  const auto [entry, is_new] = source.twins.try_emplace({device, name});
  Twin& twin = entry->second;
  if (!is_new) return twin;
  const std::shared_ptr<ProgramPlan>& program = program_plan(source, device);
  twin.plan = {program, plan_of(kernel, device)};
  if (!twin.plan || twin.plan->sources.empty()) {
    twin.problem = twin.plan ? *twin.plan->gaps.begin() : why_no_plan(source, *program);
    return twin;
  }
  if (const char* folder = std::getenv("CLTALLY_CHECK_DUMP"))
    std::ofstream(fmt::format("{}/{}.cl", folder, name)) << twin.plan->sources.back();
  twin.kernel =
      build_kernel(source.context, device, twin.plan->sources, program->options, name.c_str(), twin.problem);
  if (twin.kernel == nullptr)
    twin.problem = "the device cannot build it with the checks in (" + twin.problem + ")";
  return twin;
}

void follow_programs(cl_icd_dispatch& table) {
  table.clBuildProgram = build;
  table.clCompileProgram = compile;
  table.clLinkProgram = link;
  table.clGetProgramInfo = get_program_info;
  table.clCreateProgramWithBinary = create_from_binary;
  table.clCreateKernel = create_kernel;
  table.clCloneKernel = clone_kernel;
  table.clCreateKernelsInProgram = create_all_kernels;
}

}  // namespace cltally::check
