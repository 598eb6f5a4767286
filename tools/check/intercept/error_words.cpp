#include "check/intercept/error_words.hpp"

#include "check/intercept/opencl.hpp"

namespace cltally::check {

ErrorWords words_for(int status) {
  constexpr const char* use_live_object =
      "Pass an object that was created with success and not yet released.";
  constexpr const char* see_specification =
      "Compare the arguments with the function's page in the OpenCL specification.";
#define CLTALLY_WORDS(code, meaning, fix) \
  case code:                              \
    return { #code, meaning, fix }
  switch (status) {
    CLTALLY_WORDS(CL_DEVICE_NOT_FOUND, "there is no such device",
                  "Ask for CL_DEVICE_TYPE_ALL or CL_DEVICE_TYPE_DEFAULT.");
    CLTALLY_WORDS(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the device is out of memory",
                  "Use smaller or fewer buffers.");
    CLTALLY_WORDS(CL_OUT_OF_RESOURCES, "the kernel needs more than the device has",
                  "Use less local or constant memory.");
    CLTALLY_WORDS(CL_MEM_COPY_OVERLAP, "the source and the destination overlap",
                  "Copy through a second buffer.");
    CLTALLY_WORDS(CL_IMAGE_FORMAT_MISMATCH, "the images differ in format",
                  "Give both images the same format.");
    CLTALLY_WORDS(CL_IMAGE_FORMAT_NOT_SUPPORTED, "the device lacks this image format",
                  "Choose one from clGetSupportedImageFormats.");
    CLTALLY_WORDS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "a command that it waits for failed",
                  "Find that command's error.");
    CLTALLY_WORDS(CL_INVALID_VALUE, "an argument has an impossible value",
                  "Check the pointers, and that offsets and sizes are in bytes and within the object.");
    CLTALLY_WORDS(CL_INVALID_PLATFORM, "the platform is not valid", "Pass one from clGetPlatformIDs.");
    CLTALLY_WORDS(CL_INVALID_DEVICE, "the device is not valid", "Pass one from clGetDeviceIDs.");
    CLTALLY_WORDS(CL_INVALID_CONTEXT, "the objects belong to different contexts",
                  "Create the queue, the program and the buffers in one context.");
    CLTALLY_WORDS(CL_INVALID_QUEUE_PROPERTIES, "the device lacks these queue properties", see_specification);
    CLTALLY_WORDS(CL_INVALID_COMMAND_QUEUE, "the queue is not valid", use_live_object);
    CLTALLY_WORDS(
        CL_INVALID_HOST_PTR, "the host pointer and the flags disagree",
        "Pass a host pointer exactly when the flags have CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR.");
    CLTALLY_WORDS(CL_INVALID_MEM_OBJECT, "the buffer is null, released, or not a buffer", use_live_object);
    CLTALLY_WORDS(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the image format is not valid", see_specification);
    CLTALLY_WORDS(CL_INVALID_IMAGE_SIZE, "the image is too large for the device", "Use a smaller image.");
    CLTALLY_WORDS(CL_INVALID_SAMPLER, "the sampler is not valid", use_live_object);
    CLTALLY_WORDS(CL_INVALID_BUILD_OPTIONS, "the compiler does not know an option",
                  "Correct the build options.");
    CLTALLY_WORDS(CL_INVALID_PROGRAM, "the program is not valid", use_live_object);
    CLTALLY_WORDS(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built",
                  "Call clBuildProgram first.");
    CLTALLY_WORDS(CL_INVALID_KERNEL_NAME, "the program has no such kernel",
                  "Use the name of a function that is declared `kernel`.");
    CLTALLY_WORDS(CL_INVALID_KERNEL, "the kernel is not valid", use_live_object);
    CLTALLY_WORDS(CL_INVALID_ARG_INDEX, "the kernel has no such argument",
                  "Count the kernel's arguments from 0.");
    CLTALLY_WORDS(CL_INVALID_ARG_VALUE, "the value does not suit the argument",
                  "Pass a null value for a local argument, and the address of a value for any other.");
    CLTALLY_WORDS(CL_INVALID_ARG_SIZE, "the size does not suit the argument",
                  "Pass a value of exactly the argument's type.");
    CLTALLY_WORDS(CL_INVALID_KERNEL_ARGS, "an argument was never set",
                  "Call clSetKernelArg for every argument, local ones too.");
    CLTALLY_WORDS(CL_INVALID_WORK_DIMENSION, "a launch has 1, 2 or 3 dimensions",
                  "Pass the number of entries in the global size.");
    CLTALLY_WORDS(
        CL_INVALID_WORK_GROUP_SIZE, "the work-group size does not suit the launch",
        "Keep the local size within CL_KERNEL_WORK_GROUP_SIZE and equal to any reqd_work_group_size. Round "
        "the global size up to a multiple of it, and guard the extra work-items.");
    CLTALLY_WORDS(CL_INVALID_WORK_ITEM_SIZE, "the work-group is too large",
                  "Keep the local size within CL_DEVICE_MAX_WORK_ITEM_SIZES.");
    CLTALLY_WORDS(CL_INVALID_EVENT_WAIT_LIST, "the wait list is null or holds a null event",
                  "Pass as many events as the count says, each from a call that succeeded.");
    CLTALLY_WORDS(CL_INVALID_EVENT, "the event is not valid", use_live_object);
    CLTALLY_WORDS(CL_INVALID_OPERATION, "the object does not allow this",
                  "Check the flags with which the object was created.");
    CLTALLY_WORDS(CL_INVALID_BUFFER_SIZE, "the size is 0 or above the device's limit",
                  "Ask for at least 1 byte and at most CL_DEVICE_MAX_MEM_ALLOC_SIZE.");
    CLTALLY_WORDS(CL_INVALID_GLOBAL_WORK_SIZE, "the global size is missing",
                  "Pass one size for each dimension.");
    CLTALLY_WORDS(CL_INVALID_PROPERTY, "a property is unknown or repeated", see_specification);
    CLTALLY_WORDS(CL_INVALID_IMAGE_DESCRIPTOR, "the image description is not valid", see_specification);
    default:
      return {"status " + std::to_string(status), "the call was refused", see_specification};
  }
#undef CLTALLY_WORDS
}

}  // namespace cltally::check
