# The benchmark, `twill_bench`, and its peers. Neither is part of the default build; bench/run makes them.
file(GLOB sources CONFIGURE_DEPENDS *.c contestants/*.c)
add_executable(twill_bench ${sources})
target_include_directories(twill_bench PRIVATE .)
target_link_libraries(twill_bench PRIVATE twill_internal twill_warnings)

# The compiled peers are one file that includes them all.
file(GLOB peers CONFIGURE_DEPENDS peers/*.cl)
list(PREPEND peers "${CMAKE_CURRENT_SOURCE_DIR}/peers/peer.h")
list(JOIN peers "\"\n#include \"" includes)
set(all_peers "${CMAKE_CURRENT_BINARY_DIR}/all_peers.c")
file(CONFIGURE OUTPUT "${all_peers}" CONTENT "#include \"${includes}\"\n" @ONLY)

# Everything that leaves IEEE 754 results as they are, as Twill does. -ffast-math would not.
set(openmp_flags -O3 -march=native -fopenmp -ffp-contract=fast -fno-math-errno -fno-trapping-math)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND openmp_flags -mprefer-vector-width=512)
endif()
list(JOIN openmp_flags " " openmp_words)
target_compile_definitions(twill_bench PRIVATE
  BENCH_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}" BENCH_BINARY_DIR="${CMAKE_CURRENT_BINARY_DIR}"
  BENCH_OPENMP_COMMAND="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION} ${openmp_words}")

include(CheckIncludeFile)
check_include_file(omp.h TWILL_HAVE_OPENMP)
if(TWILL_HAVE_OPENMP)
  foreach(index int long)
    add_custom_command(OUTPUT openmp_${index}.so DEPENDS "${all_peers}" ${peers} value.h VERBATIM
      COMMAND "${CMAKE_C_COMPILER}" ${openmp_flags} -DINDEX=${index} -shared -fPIC "${all_peers}" -o openmp_${index}.so -lm)
    list(APPEND compiled_peers openmp_${index}.so)
  endforeach()
endif()

find_program(TWILL_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES bin)
if(TWILL_NVCC)
  add_custom_command(OUTPUT cuda_peers.cubin DEPENDS "${all_peers}" ${peers} VERBATIM
    COMMAND "${TWILL_NVCC}" -O3 -arch=native -cubin -x cu "${all_peers}" -o cuda_peers.cubin)
  list(APPEND compiled_peers cuda_peers.cubin)
endif()

add_custom_target(bench_peers DEPENDS ${compiled_peers})
add_custom_target(bench)
add_dependencies(bench twill_bench bench_peers)

add_subdirectory(reference)
add_subdirectory(algorithms)
