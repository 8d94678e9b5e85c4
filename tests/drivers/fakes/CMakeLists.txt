# Stand-ins for the GPU drivers, which drivers_tests loads in place of any real ones.
target_compile_definitions(drivers_tests PRIVATE FAKE_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache")

if(CUDA_INCLUDE_DIR)
  add_library(fake_cuda SHARED fake_cuda.c)
  set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
  target_link_libraries(fake_cuda PRIVATE twill_private)
  target_compile_definitions(drivers_tests PRIVATE FAKE_CUDA="$<TARGET_FILE:fake_cuda>")
  add_dependencies(drivers_tests fake_cuda)
  add_dependencies(tool_tests fake_cuda)
endif()

if(OPENCL_INCLUDE_DIR)
  add_library(fake_opencl MODULE fake_opencl.c)
  target_link_libraries(fake_opencl PRIVATE twill_private)
  file(GENERATE OUTPUT vendors/fake.icd CONTENT "$<TARGET_FILE:fake_opencl>\n")
  target_compile_definitions(drivers_tests PRIVATE FAKE_OPENCL_VENDORS="${CMAKE_CURRENT_BINARY_DIR}/vendors/")
  add_dependencies(drivers_tests fake_opencl)
endif()
