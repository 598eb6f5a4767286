// A stand-in for NVIDIA's libcuda.so.1 and libnvidia-opencl.so.1, for machines that have neither. Device
// memory is host memory, and kernels run at once on an OpenCL CPU device. It keeps the driver's rules about
// contexts and captures, fails on request, and counts what is alive.
#include <CL/cl_icd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <regex>
#include <string>
#include <utility>
#include <vector>

namespace {

constexpr int invalid_value = 1;
constexpr int no_device = 100;
constexpr int invalid_context = 201;
constexpr int invalid_ptx = 218;
constexpr int launch_failed = 719;
constexpr int not_while_capturing = 900;
constexpr int relaxed_mode = 2;

struct Graph {
  std::vector<std::function<int()>> nodes;
  std::vector<std::function<void()>> destructors;
  bool is_spoilt = false;
};

struct Stream {
  Graph* capture = nullptr;
};

struct Function {
  cl_kernel kernel;
};

struct Module {
  cl_program program;
  std::map<std::string, Function> functions{};
};

struct State {
  std::recursive_mutex mutex;
  std::map<std::byte*, std::size_t> memory;
  std::vector<cl_program> programs;
  std::vector<Graph*> captures;
  Stream default_stream;
  std::int64_t calls_until_failure = -1;
  int failure = 0;
  std::int64_t alive = 0;
  std::int64_t waits = 0;
};

State& state() {
  static auto* const all = new State;
  return *all;
}

struct Cpu {
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
};

const Cpu& cpu() {
  static const Cpu found = [] {
    Cpu made;
    std::vector<cl_platform_id> platforms(8);
    clGetPlatformIDs(8, platforms.data(), nullptr);
    for (cl_platform_id platform : platforms) {
      if (platform != nullptr && made.device == nullptr)
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &made.device, nullptr);
    }
    made.context = clCreateContext(nullptr, 1, &made.device, nullptr, nullptr, nullptr);
    made.queue = clCreateCommandQueue(made.context, made.device, 0, nullptr);
    return made;
  }();
  return found;
}

thread_local std::vector<void*> contexts;
thread_local int capture_mode = 0;

Stream& stream_of(Stream* stream) { return stream != nullptr ? *stream : state().default_stream; }

/// A function that needs a current context, and may be told to fail.
template <class Body>
int call(const Body& body) {
  const std::scoped_lock lock(state().mutex);
  if (contexts.empty()) return invalid_context;
  return state().calls_until_failure-- == 0 ? state().failure : body();
}

/// One that also spoils any capture, unless the thread's mode is relaxed.
template <class Body>
int unsafe_call(const Body& body) {
  return call([&] {
    if (state().captures.empty() || capture_mode == relaxed_mode) return body();
    for (Graph* graph : state().captures) graph->is_spoilt = true;
    return not_while_capturing;
  });
}

/// Counts an object that is made, or destroyed.
int counted(int change) {
  state().alive += change;
  return 0;
}

/// Freeing cannot be told to fail, since nobody could do anything about it.
template <class Body>
int destroy(const Body& body) {
  const std::scoped_lock lock(state().mutex);
  if (state().calls_until_failure >= 0) ++state().calls_until_failure;
  return unsafe_call([&] {
    body();
    return counted(-1);
  });
}

int enqueue(Stream* stream, const std::function<int()>& command) {
  return call([&] {
    Graph* graph = stream_of(stream).capture;
    if (graph == nullptr) return command();
    graph->nodes.push_back(command);
    return 0;
  });
}

/// How many bytes lie from there to the end of its allocation.
std::size_t room_at(const void* address) {
  auto* byte = static_cast<std::byte*>(const_cast<void*>(address));
  auto after = state().memory.upper_bound(byte);
  if (after == state().memory.begin()) return 0;
  const std::byte* end = (--after)->first + after->second;
  return byte < end ? static_cast<std::size_t>(end - byte) : 0;
}

int allocate(void** address, std::size_t bytes) {
  return unsafe_call([&] {
    *address = std::aligned_alloc(256, (bytes + 255) / 256 * 256);
    std::memset(*address, 0x7b, bytes);
    state().memory[static_cast<std::byte*>(*address)] = bytes;
    return counted(1);
  });
}

int release(void* address) {
  return destroy([&] {
    state().memory.erase(static_cast<std::byte*>(address));
    std::free(address);
  });
}

using Values = std::vector<std::vector<std::byte>>;

int run(cl_kernel kernel, const Values& values, std::size_t groups, std::size_t group) {
  std::vector<std::unique_ptr<_cl_mem, decltype(&clReleaseMemObject)>> buffers;
  for (cl_uint k = 0; k < values.size(); ++k) {
    cl_kernel_arg_address_qualifier space = 0;
    clGetKernelArgInfo(kernel, k, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr);
    if (space != CL_KERNEL_ARG_ADDRESS_GLOBAL) {
      clSetKernelArg(kernel, k, values[k].size(), values[k].data());
      continue;
    }
    void* address = nullptr;
    std::memcpy(&address, values[k].data(), sizeof address);
    if (address != nullptr && room_at(address) == 0) return launch_failed;
    cl_mem buffer = address == nullptr ? nullptr
                                       : clCreateBuffer(cpu().context, CL_MEM_USE_HOST_PTR, room_at(address),
                                                        address, nullptr);
    buffers.emplace_back(buffer, clReleaseMemObject);
    clSetKernelArg(kernel, k, sizeof(cl_mem), &buffer);
  }
  const std::size_t work_items = groups * group;
  const cl_int status =
      clEnqueueNDRangeKernel(cpu().queue, kernel, 1, nullptr, &work_items, &group, 0, nullptr, nullptr);
  return status == CL_SUCCESS && clFinish(cpu().queue) == CL_SUCCESS ? 0 : launch_failed;
}

template <class T>
int give(T* place, T value) {
  *place = value;
  return 0;
}

/// The compiler. Its "PTX" is the number of a program that is built for the CPU.
cl_icd_dispatch compiler_functions() {
  cl_icd_dispatch table{};
  table.clGetDeviceIDs = [](cl_platform_id, cl_device_type, cl_uint, cl_device_id* ids, cl_uint* count) {
    return ids != nullptr ? give(ids, cpu().device) : give(count, 1U);
  };
  table.clGetDeviceInfo = [](cl_device_id, cl_device_info name, std::size_t, void* value, std::size_t*) {
    return give(static_cast<cl_uint*>(value), name == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV ? 5U : 0U);
  };
  table.clCreateContext = [](auto...) { return cpu().context; };
  table.clCreateProgramWithSource = clCreateProgramWithSource;
  table.clGetProgramBuildInfo = clGetProgramBuildInfo;
  table.clReleaseProgram = clReleaseProgram;
  table.clBuildProgram = [](cl_program program, cl_uint count, const cl_device_id* ids, const char* options,
                            void (*)(cl_program, void*), void*) {
    const std::string portable = std::regex_replace(options, std::regex("-cl-nv-\\S+|-DCLTALLY_CUDA"), "");
    return clBuildProgram(program, count, ids, (portable + " -cl-kernel-arg-info").c_str(), nullptr, nullptr);
  };
  table.clGetProgramInfo = [](cl_program program, cl_program_info name, std::size_t, void* value,
                              std::size_t*) {
    constexpr std::size_t ptx_bytes = 16;
    if (name == CL_PROGRAM_BINARY_SIZES) return give(static_cast<std::size_t*>(value), ptx_bytes);
    const std::scoped_lock lock(state().mutex);
    std::to_string(state().programs.size()).copy(*static_cast<char**>(value), ptx_bytes);
    state().programs.push_back(program);
    return clRetainProgram(program);
  };
  return table;
}

cl_int list_platforms(cl_uint /*room*/, cl_platform_id* platforms, cl_uint* /*count*/) {
  static const cl_icd_dispatch table = compiler_functions();
  static const cl_icd_dispatch* platform = &table;
  return give(platforms, reinterpret_cast<cl_platform_id>(&platform));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter): the driver's functions
extern "C" {

/// Makes one later call fail, and returns whether the failure that was asked for before has happened.
bool stand_in_fail_after(std::int64_t calls, int status) {
  state().failure = status;
  return std::exchange(state().calls_until_failure, calls) < 0;
}
std::int64_t stand_in_alive() { return state().alive; }
std::int64_t stand_in_waits() { return state().waits; }

void* clGetExtensionFunctionAddress(const char*) { return reinterpret_cast<void*>(list_platforms); }

int cuGetErrorName(int status, const char** name) {
  return give(name, status == no_device ? "CUDA_ERROR_NO_DEVICE" : "CUDA_ERROR_STAND_IN");
}
int cuGetErrorString(int, const char** meaning) { return give(meaning, +"the stand-in's error"); }
int cuInit(unsigned) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return visible != nullptr && *visible == '\0' ? no_device : 0;
}
int cuDriverGetVersion(int* version) { return give(version, 12'040); }
int cuDeviceGetCount(int* count) { return give(count, 1); }
int cuDeviceGet(int* device, int ordinal) { return give(device, ordinal); }
int cuDeviceGetName(char* name, int room, int) {
  std::string("Stand-in").copy(name, static_cast<std::size_t>(room));
  return 0;
}
int cuDeviceGetAttribute(int* value, int name, int) {
  static const std::map<int, int> values = {{1, 256},      {8, 48 << 10}, {16, 2},
                                            {38, 1 << 20}, {75, 5},       {76, 0}};
  return values.contains(name) ? give(value, values.at(name)) : invalid_value;
}
int cuDeviceTotalMem_v2(std::size_t* bytes, int) { return give(bytes, std::size_t{1} << 30U); }

int cuDevicePrimaryCtxRetain(void** context, int) { return give<void*>(context, &state()); }
int cuStreamGetCtx(Stream*, void** context) { return give<void*>(context, &state()); }
int cuCtxGetCurrent(void** context) { return give(context, contexts.empty() ? nullptr : contexts.back()); }
int cuCtxPushCurrent_v2(void* context) {
  contexts.push_back(context);
  return 0;
}
int cuCtxPopCurrent_v2(void**) {
  contexts.pop_back();
  return 0;
}
int cuCtxGetDevice(int* device) {
  return call([&] { return give(device, 0); });
}

int cuMemAlloc_v2(void** address, std::size_t bytes) { return allocate(address, bytes); }
int cuMemHostAlloc(void** address, std::size_t bytes, unsigned) { return allocate(address, bytes); }
int cuMemFree_v2(void* address) { return release(address); }
int cuMemFreeHost(void* address) { return release(address); }
int cuPointerGetAttribute(void** reached, int, void* address) {
  const std::scoped_lock lock(state().mutex);
  return room_at(address) != 0 ? give(reached, address) : invalid_value;
}
int cuMemcpyHtoDAsync_v2(void* to, const void* from, std::size_t bytes, Stream* stream) {
  return enqueue(stream,
                 [=] { return room_at(to) >= bytes && std::memcpy(to, from, bytes) ? 0 : invalid_value; });
}
int cuMemcpyDtoHAsync_v2(void* to, const void* from, std::size_t bytes, Stream* stream) {
  return enqueue(stream, [=] {
    // A copy to pageable memory waits.
    state().waits += room_at(to) == 0 ? 1 : 0;
    return room_at(from) >= bytes && std::memcpy(to, from, bytes) ? 0 : invalid_value;
  });
}
int cuMemsetD32Async(unsigned* to, unsigned word, std::size_t count, Stream* stream) {
  return enqueue(
      stream, [=] { return room_at(to) >= 4 * count && std::fill_n(to, count, word) ? 0 : invalid_value; });
}

int cuModuleLoadDataEx(Module** module, const char* ptx, unsigned, int*, void**) {
  return unsafe_call([&] {
    const std::size_t number = std::strtoul(ptx, nullptr, 10);
    if (number >= state().programs.size()) return invalid_ptx;
    *module = new Module{state().programs[number]};
    return counted(1);
  });
}
int cuModuleUnload(Module* module) {
  return destroy([&] {
    for (const auto& [name, function] : module->functions) clReleaseKernel(function.kernel);
    delete module;
  });
}
int cuModuleGetFunction(Function** function, Module* module, const char* name) {
  return call([&] {
    if (!module->functions.contains(name))
      module->functions[name] = {clCreateKernel(module->program, name, nullptr)};
    return give(function, &module->functions[name]);
  });
}
int cuFuncGetAttribute(int* value, int, Function*) { return give(value, 256); }
int cuLaunchKernel(Function* function, unsigned groups, unsigned, unsigned, unsigned group, unsigned,
                   unsigned, unsigned, Stream* stream, std::byte** starts, void**) {
  cl_uint count = 0;
  clGetKernelInfo(function->kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr);
  // The real driver knows the sizes. Here they come from cltally's habit of packing the values.
  Values values;
  for (cl_uint k = 0; k < count; ++k) values.emplace_back(starts[k], starts[k + 1]);
  return enqueue(stream, [=] { return run(function->kernel, values, groups, group); });
}

int cuStreamCreate(Stream** stream, unsigned) {
  return call([&] { return give(stream, new Stream) + counted(1); });
}
int cuStreamDestroy_v2(Stream* stream) {
  return destroy([&] { delete stream; });
}
int cuStreamSynchronize(Stream* stream) {
  return unsafe_call([&] {
    ++state().waits;
    Graph* graph = stream_of(stream).capture;
    if (graph != nullptr) graph->is_spoilt = true;
    return graph != nullptr ? not_while_capturing : 0;
  });
}
int cuStreamWaitEvent(Stream* stream, int*, unsigned) {
  return call([&] { return stream_of(stream).capture != nullptr ? not_while_capturing : 0; });
}
int cuEventCreate(int** event, unsigned) {
  return call([&] { return give(event, new int) + counted(1); });
}
int cuEventDestroy_v2(const int* event) {
  return destroy([&] { delete event; });
}
int cuEventRecord(int*, Stream*) {
  return call([] { return 0; });
}
int cuEventQuery(int*) {
  return unsafe_call([] { return 0; });
}
int cuEventSynchronize(int*) {
  return unsafe_call([] {
    ++state().waits;
    return 0;
  });
}

int cuThreadExchangeStreamCaptureMode(int* mode) {
  std::swap(*mode, capture_mode);
  return 0;
}
int cuStreamIsCapturing(Stream* stream, int* status) {
  return call([&] { return give(status, stream_of(stream).capture != nullptr ? 1 : 0); });
}
int cuStreamGetCaptureInfo_v2(Stream* stream, int*, void*, Graph** graph, void*, void*) {
  return call([&] { return give(graph, stream_of(stream).capture); });
}
int cuStreamBeginCapture_v2(Stream* stream, int) {
  state().captures.push_back(stream->capture = new Graph);
  return 0;
}
int cuStreamEndCapture(Stream* stream, Graph** graph) {
  std::erase(state().captures, *graph = std::exchange(stream->capture, nullptr));
  return (*graph)->is_spoilt ? not_while_capturing : 0;
}
int cuUserObjectCreate(std::function<void()>** holder, void* object, void (*destructor)(void*), unsigned,
                       unsigned) {
  return give(holder, new std::function<void()>([=] { destructor(object); }));
}
int cuGraphRetainUserObject(Graph* graph, std::function<void()>* holder, unsigned, unsigned) {
  graph->destructors.push_back(*std::unique_ptr<std::function<void()>>(holder));
  return 0;
}
int cuGraphInstantiateWithFlags(Graph** executable, Graph* graph, std::uint64_t) {
  return give(executable, graph);
}
int cuGraphLaunch(Graph* graph, Stream*) {
  const std::scoped_lock lock(state().mutex);
  for (const auto& node : graph->nodes) {
    if (const int status = node(); status != 0) return status;
  }
  return 0;
}
int cuGraphExecDestroy(Graph*) { return 0; }
int cuGraphDestroy(Graph* graph) {
  for (const auto& destructor : graph->destructors) destructor();
  delete graph;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming, readability-named-parameter)
