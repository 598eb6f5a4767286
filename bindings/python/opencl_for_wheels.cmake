# Lets find_package(OpenCL) succeed under pip with the headers and the loader, and no development package for the loader.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

find_path(OpenCL_INCLUDE_DIR CL/cl.h PATHS /usr/local/cuda/include /opt/rocm/include)
find_library(OpenCL_LIBRARY NAMES libOpenCL.so.1 PATHS ENV LD_LIBRARY_PATH /usr/local/cuda/lib64 /opt/rocm/lib)
if(NOT OpenCL_INCLUDE_DIR OR NOT OpenCL_LIBRARY)
  message(FATAL_ERROR "The package needs OpenCL's headers, CL/cl.h, and its loader, libOpenCL.so.1. On Debian or Ubuntu:\n"
                      "  apt-get install opencl-c-headers ocl-icd-libopencl1")
endif()
