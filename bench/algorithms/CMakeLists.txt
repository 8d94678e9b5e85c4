# The target bench_algorithms times the algorithms beside CUB and Thrust, with each peer that can be built.
add_executable(twill_bench_algorithms main.c rows.c)
target_link_libraries(twill_bench_algorithms PRIVATE twill_internal twill_warnings)
target_compile_definitions(twill_bench_algorithms PRIVATE
  BENCH_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}" BENCH_BINARY_DIR="${CMAKE_CURRENT_BINARY_DIR}")

function(add_peer name source)
  add_custom_command(OUTPUT ${name}.so DEPENDS ${source} peer.h functors.h VERBATIM
    COMMAND ${ARGN} -O3 -std=c++17 -shared -o ${name}.so)
  set(algorithm_peers ${algorithm_peers} ${name}.so PARENT_SCOPE)
endfunction()

set(thrust "${CMAKE_CURRENT_SOURCE_DIR}/thrust.cpp")
if(TWILL_NVCC)
  set(nvcc "${TWILL_NVCC}" -arch=native -Xcompiler -fPIC -x cu)
  add_peer(cub cub.cu ${nvcc} "${CMAKE_CURRENT_SOURCE_DIR}/cub.cu")
  add_peer(thrust "${thrust}" ${nvcc} "${thrust}")
endif()

find_program(TWILL_CXX c++)
find_path(TWILL_THRUST_DIR thrust/sort.h HINTS "${CUDA_INCLUDE_DIR}" PATH_SUFFIXES cccl)
find_library(TWILL_TBB tbb)
set(cxx "${TWILL_CXX}" -march=native -fPIC "-I${TWILL_THRUST_DIR}" "${thrust}")
if(TWILL_CXX AND TWILL_THRUST_DIR AND TWILL_HAVE_OPENMP)
  add_peer(thrust_openmp "${thrust}" ${cxx} -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP -fopenmp)
endif()
if(TWILL_CXX AND TWILL_THRUST_DIR AND TWILL_TBB)
  add_peer(thrust_tbb "${thrust}" ${cxx} -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_TBB "${TWILL_TBB}")
endif()

add_custom_target(bench_algorithms USES_TERMINAL DEPENDS ${algorithm_peers} COMMAND twill_bench_algorithms)
