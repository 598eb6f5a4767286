# The libraries that run.py loads. `cltally_bench_all` adds the peers, which are slow to compile.
find_package(Threads REQUIRED)
add_custom_target(cltally_bench_all)
set(bench_library_dir "${PROJECT_BINARY_DIR}/lib")

function(add_bench_library name)
  add_library(cltally_bench_${name} MODULE ${ARGN})
  set_target_properties(cltally_bench_${name} PROPERTIES
    PREFIX lib SUFFIX .so LIBRARY_OUTPUT_DIRECTORY "$<1:${bench_library_dir}>"
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  add_dependencies(cltally_bench_all cltally_bench_${name})
endfunction()

add_bench_library(oracle native/compare.cpp native/generate.cpp native/oracle.cpp)
target_link_libraries(cltally_bench_oracle PRIVATE Threads::Threads)

add_bench_library(cltally native/cltally_append.cpp native/cltally_contestant.cpp
  native/cltally_rearranging.cpp native/cltally_segments.cpp native/cltally_user_code.cpp native/exports.cpp)
target_link_libraries(cltally_bench_cltally PRIVATE cltally::cltally)

find_path(CLTALLY_BOOST_COMPUTE_DIR boost/compute.hpp DOC "Where Boost.Compute's headers are")
if(CLTALLY_BOOST_COMPUTE_DIR)
  add_bench_library(boost EXCLUDE_FROM_ALL native/boost_contestant.cpp native/exports.cpp)
  target_include_directories(cltally_bench_boost SYSTEM PRIVATE "${CLTALLY_BOOST_COMPUTE_DIR}")
  target_compile_definitions(cltally_bench_boost PRIVATE
    CL_TARGET_OPENCL_VERSION=120 BOOST_ALLOW_DEPRECATED_HEADERS BOOST_BIND_GLOBAL_PLACEHOLDERS)
  target_link_libraries(cltally_bench_boost PRIVATE OpenCL::OpenCL)
endif()

set(CLTALLY_NATIVE_PEER_FLAGS -O3 -march=native CACHE STRING "How the oneTBB and OpenMP peers are optimised")
function(add_native_peer name threads)
  if(TARGET ${threads})
    add_bench_library(${name} EXCLUDE_FROM_ALL native/${name}_contestant.cpp native/exports.cpp)
    target_compile_options(cltally_bench_${name} PRIVATE ${CLTALLY_NATIVE_PEER_FLAGS} -fopenmp-simd)
    target_link_libraries(cltally_bench_${name} PRIVATE ${threads})
  endif()
endfunction()
find_package(TBB 2021 QUIET CONFIG)
add_native_peer(tbb TBB::tbb)
find_package(OpenMP QUIET COMPONENTS CXX)
add_native_peer(openmp OpenMP::OpenMP_CXX)

# nvcc is called directly: enabling the CUDA language would slow, and could fail, everyone's configure step.
find_program(CLTALLY_NVCC nvcc HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin DOC "Builds the CUB peer")
set(CLTALLY_CUB_ARCH sm_90 CACHE STRING "The oldest GPU that the CUB peer runs on")
if(CLTALLY_NVCC)
  execute_process(COMMAND "${CLTALLY_NVCC}" --version OUTPUT_VARIABLE nvcc_banner ERROR_QUIET)
  string(REGEX MATCH "release ([0-9.]+)" nvcc_release "${nvcc_banner}")
  # The ArgMax that is called needs CUB 2.8, which came with this toolkit.
  if(nvcc_release AND CMAKE_MATCH_1 VERSION_GREATER_EQUAL 12.9)
    set(cub_library "${bench_library_dir}/libcltally_bench_cub.so")
    add_custom_command(OUTPUT "${cub_library}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${bench_library_dir}"
      COMMAND "${CLTALLY_NVCC}" -std=c++17 -O3 -DNDEBUG -DCCCL_DISABLE_NVTX -arch=${CLTALLY_CUB_ARCH}
              -shared -cudart static -Xcompiler=-fPIC,-fvisibility=hidden -Xlinker=--exclude-libs=ALL
              native/cub_contestant.cu native/exports.cpp -o "${cub_library}"
      DEPENDS native/cub_contestant.cu native/exports.cpp native/contestant.hpp native/task.hpp
              native/cub_matrices.cuh native/cub_rearranging.cuh native/cub_segments.cuh native/cub_trial.cuh
              native/matrix.hpp
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
      COMMENT "Building the CUB peer" VERBATIM)
    add_custom_target(cltally_bench_cub DEPENDS "${cub_library}")
    add_dependencies(cltally_bench_all cltally_bench_cub)
  endif()
endif()

add_executable(cltally_streaming streaming.cpp)
target_link_libraries(cltally_streaming PRIVATE cltally::cltally)

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(CLTALLY_BUILD_TESTS AND Python3_FOUND)
  set(smoke_rows sum.f64 argmax scan.i32 scan.f32.exact select bincount.f32.256.zipf plan.*detector col2im
      scan_segments.i32.mixed reduce_by_key.f32.mixed partition operator.scan sort_pairs fused.zip append.50)
  list(JOIN smoke_rows "|" smoke_rows)
  # The exit status reflects verification alone.
  add_test(NAME bench_smoke
    COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/run.py" --build "${PROJECT_BINARY_DIR}"
            --out "${CMAKE_CURRENT_BINARY_DIR}/smoke" --suite cpu --max-size 5003 --seconds 0 --timeout 300
            --rows "^(${smoke_rows})")
  add_test(NAME bench_tables COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/publish.py" --check)
  add_test(NAME bench_first_call
    COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/first_call.py" --build "${PROJECT_BINARY_DIR}"
            --timeout 300 --rows sum.i32 --peers)
  add_test(NAME bench_scaling
    COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/scaling.py" --build "${PROJECT_BINARY_DIR}"
            --timeout 300 --rows sum.f32 --powers 12 14)
  set_tests_properties(bench_smoke bench_first_call bench_scaling PROPERTIES LABELS long)
endif()
