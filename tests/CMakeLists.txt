find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(CRITERION IMPORTED_TARGET criterion)
endif()
if(NOT CRITERION_FOUND)
  message(STATUS "Twill: leaving out the tests, since Criterion was not found (libcriterion-dev)")
  return()
endif()

# scripts/test counts the tests of a Criterion program from its report here, which has the name of its CTest test.
set(results "${CMAKE_CURRENT_BINARY_DIR}/results")
file(MAKE_DIRECTORY "${results}")

# twill_add_suite(FOLDER) makes one Criterion program, FOLDER_tests, from the C files directly in the folder.
function(twill_add_suite folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.c")
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_tests ${sources} sanitizers.c)
  target_include_directories(${folder}_tests PRIVATE .)
  target_link_libraries(${folder}_tests PRIVATE twill_internal PkgConfig::CRITERION)
  add_test(NAME ${folder} COMMAND ${folder}_tests "--tap=${results}/${folder}.tap")
endfunction()

twill_add_suite(unit)

twill_add_suite(api)
target_compile_definitions(api_tests PRIVATE "KERNEL_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}/api/kernels\""
                                             "BUILD_FOLDER=\"${CMAKE_CURRENT_BINARY_DIR}\"")
target_compile_definitions(api_tests PRIVATE "SHARED_LIBRARY=\"$<TARGET_FILE:twill>\"")
add_dependencies(api_tests twill)
# See api/allocations.h.
target_link_options(api_tests PRIVATE "LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign,--wrap=free")
# The public macros must draw no warning from a strict build.
target_link_libraries(api_tests PRIVATE twill_warnings)
twill_add_kernels(api_tests api/kernels/shipped.c OPTIONS -DBIAS=1000 factor=2,-3)

twill_add_suite(algorithms)
set(functions "${twill_SOURCE_DIR}/tools/twill/conform/algorithms/device")
target_sources(algorithms_tests PRIVATE api/fixture.c api/mock.c)
target_compile_definitions(algorithms_tests PRIVATE "KERNEL_FOLDER=\"${functions}\""
                                                    "BUILD_FOLDER=\"${CMAKE_CURRENT_BINARY_DIR}\"")
target_link_libraries(algorithms_tests PRIVATE twill_tool twill_warnings)
twill_add_kernels(algorithms_tests "${functions}/functions.c" OPTIONS -DSCALE=3
                  --algorithm sort:int --algorithm top_k:int,TW_NONE,int,TW_ASCENDING
                  --algorithm reduce:float,float,add)

twill_add_suite(conformance)
target_link_libraries(conformance_tests PRIVATE twill_tool twill_warnings)
target_compile_definitions(conformance_tests PRIVATE HOST_CC="${CMAKE_C_COMPILER}"
                           HOST_HEADERS="${CMAKE_CURRENT_SOURCE_DIR}/conformance/host"
                           SCRATCH_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")

twill_add_suite(tool)
target_link_libraries(tool_tests PRIVATE twill_tool twill_warnings)
target_compile_definitions(tool_tests PRIVATE BUILD_FOLDER="${twill_BINARY_DIR}"
                           EXAMPLES_FOLDER="${twill_SOURCE_DIR}/examples" SCRATCH_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")

file(GLOB pages CONFIGURE_DEPENDS "${twill_SOURCE_DIR}/README.md" "${twill_SOURCE_DIR}/docs/*.md")
add_test(NAME docs COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/docs/check" "${twill_BINARY_DIR}" ${pages})
twill_add_suite(drivers)
add_subdirectory(drivers/fakes)

add_subdirectory(generator)
add_subdirectory(fuzz EXCLUDE_FROM_ALL)

# The examples that use other libraries. Each says so if what it needs is missing.
set(interop "${twill_SOURCE_DIR}/examples/interop")
if(TARGET cublas_layer)
  add_test(NAME cublas COMMAND cublas_layer "${interop}/layer.c")
  set_tests_properties(cublas PROPERTIES PASS_REGULAR_EXPRESSION "^7.5 1\n16.5 0\n$" SKIP_REGULAR_EXPRESSION "^skipped")
endif()
find_program(PYTHON python3)
if(PYTHON AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize") # Python cannot load a sanitised library
  add_test(NAME python COMMAND "${PYTHON}" "${interop}/arrays.py" $<TARGET_FILE:twill::twill>)
  set_tests_properties(python PROPERTIES SKIP_RETURN_CODE 77)
endif()
if(TARGET heat_mpi AND MPIEXEC_EXECUTABLE)
  add_test(NAME mpi COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:heat_mpi>
                            "${twill_SOURCE_DIR}/examples/heat_mpi/heat.c")
  # These let Open MPI run in a container: as root, on one core, and through shared memory alone.
  set(open_mpi OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
               OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader)
  set_tests_properties(mpi PROPERTIES ENVIRONMENT "${open_mpi}" TIMEOUT 300
                       PASS_REGULAR_EXPRESSION "2 ranks and one give the same bits")
else()
  add_test(NAME mpi COMMAND "${CMAKE_COMMAND}" -E echo "skipped: MPI was not found")
  set_tests_properties(mpi PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped")
endif()

foreach(route cmake pkg-config deb fetch)
  add_test(NAME package-${route} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/package/check" "${twill_BINARY_DIR}" ${route})
  set_tests_properties(package-${route} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
