# The target bench_reference times the reference backend beside Oclgrind, both looking for races.
find_package(OpenCL QUIET)
find_program(TWILL_OCLGRIND oclgrind)
if(NOT OpenCL_FOUND OR NOT TWILL_OCLGRIND)
  return()
endif()

add_executable(twill_bench_reference main.c)
set(device device/kernels.h device/opencl.h device/twill.h) # in the order that main.c counts on
list(TRANSFORM device PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
twill_embed(twill_bench_reference bench_reference_files ${device})
target_link_libraries(twill_bench_reference PRIVATE twill_internal twill_warnings OpenCL::OpenCL)
add_custom_target(bench_reference USES_TERMINAL
  COMMAND "${TWILL_OCLGRIND}" --data-races --num-threads 1 $<TARGET_FILE:twill_bench_reference>)
