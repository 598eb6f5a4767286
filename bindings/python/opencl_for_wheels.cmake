# Lets find_package(OpenCL) succeed under pip where only the loader is installed, and no development package.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c "from importlib.metadata import files
print(next(each for each in files('nvidia-cuda-opencl') if each.name == 'cl.h').locate().parent, end='')"
  OUTPUT_VARIABLE packaged_headers ERROR_QUIET)
if(packaged_headers)
  # Copied, because pip's folder has a new name each time, which would defeat a compiler cache.
  file(COPY "${packaged_headers}" DESTINATION "${PROJECT_BINARY_DIR}/khronos")
  set(OpenCL_INCLUDE_DIR "${PROJECT_BINARY_DIR}/khronos" CACHE PATH "The folder that holds CL/cl.h")
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # The system's loader, rather than one that a build requirement brought along.
  find_library(OpenCL_LIBRARY NAMES libOpenCL.so.1 PATHS ENV LD_LIBRARY_PATH /usr/local/cuda/lib64 /opt/rocm/lib)
  if(NOT OpenCL_LIBRARY)
    message(FATAL_ERROR "There is no OpenCL loader, libOpenCL.so.1. On Debian and Ubuntu, install ocl-icd-libopencl1.")
  endif()
endif()
