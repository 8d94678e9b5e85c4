cmake_minimum_required(VERSION 3.22)
project(twill VERSION 0.1.3 LANGUAGES C
        DESCRIPTION "Kernels in plain C that run fast, safely and alike on CUDA, OpenCL and the CPU")

option(TWILL_BUILD_TESTS "Build the tests, if Criterion is there" ${PROJECT_IS_TOP_LEVEL})
option(TWILL_INSTALL "Install Twill with the project" ${PROJECT_IS_TOP_LEVEL})
option(TWILL_WERROR "Make warnings in Twill's own source errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/Embed.cmake)
find_package(Threads REQUIRED)

find_path(XXHASH_INCLUDE_DIR xxhash.h)
if(NOT XXHASH_INCLUDE_DIR)
  message(FATAL_ERROR "Twill needs xxhash.h (on Debian and Ubuntu: libxxhash-dev)")
endif()
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h)
if(NOT DLPACK_INCLUDE_DIR)
  message(FATAL_ERROR "Twill needs dlpack/dlpack.h (on Debian and Ubuntu: libdlpack-dev)")
endif()

# What everything that sees Twill's private headers is compiled with.
add_library(twill_private INTERFACE)
target_include_directories(twill_private INTERFACE include core .)
target_include_directories(twill_private SYSTEM INTERFACE "${XXHASH_INCLUDE_DIR}" "${DLPACK_INCLUDE_DIR}")
target_compile_definitions(twill_private INTERFACE _GNU_SOURCE)
target_compile_options(twill_private INTERFACE -ffp-contract=off)
target_link_libraries(twill_private INTERFACE Threads::Threads ${CMAKE_DL_LIBS} m)

add_library(twill_warnings INTERFACE)
target_compile_options(twill_warnings INTERFACE -Wall -Wextra -Wconversion $<$<BOOL:${TWILL_WERROR}>:-Werror>)

# The files that may define public functions are built twice. The static library's are hidden, so that two shared objects
# can each have a copy of Twill in one process.
set(twill_api_files "^core/(algorithms/|interop/)?[^/]+\\.c$")
foreach(objects twill_objects twill_api twill_api_hidden)
  add_library(${objects} OBJECT)
  target_link_libraries(${objects} PUBLIC twill_private PRIVATE twill_warnings)
  set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
endforeach()
target_compile_definitions(twill_api_hidden PRIVATE TW_API=)
set_target_properties(twill_api_hidden PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# twill_add_folder(FOLDER) adds a folder's C files to the library. Those under device/ are embedded instead.
function(twill_add_folder folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${twill_SOURCE_DIR}" "${folder}/*.c" "${folder}/*.h")
  set(device ${sources})
  list(FILTER device INCLUDE REGEX "/device/")
  list(TRANSFORM device PREPEND "${twill_SOURCE_DIR}/")
  list(FILTER sources EXCLUDE REGEX "/device/")
  set(api ${sources})
  list(FILTER api INCLUDE REGEX "${twill_api_files}")
  list(FILTER sources EXCLUDE REGEX "${twill_api_files}")
  target_sources(twill_objects PRIVATE ${sources})
  target_sources(twill_api PRIVATE ${api})
  target_sources(twill_api_hidden PRIVATE ${api})
  set(embedded ${embedded} ${device} PARENT_SCOPE)
endfunction()

file(GLOB embedded CONFIGURE_DEPENDS include/twill/kernel*.h include/twill/detail/math_constants.h)
twill_add_folder(core)
twill_add_folder(backends/common)
twill_add_folder(backends/host)
twill_add_folder(backends/cpu)
twill_add_folder(backends/reference)

find_path(CUDA_INCLUDE_DIR nvrtc.h HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES include)
if(EXISTS "${CUDA_INCLUDE_DIR}/cuda.h")
  file(STRINGS "${CUDA_INCLUDE_DIR}/cuda.h" cuda_12_or_later REGEX "^#define CUDA_VERSION +(1[2-9]|[2-9][0-9])[0-9][0-9][0-9]")
endif()
if(cuda_12_or_later)
  twill_add_folder(backends/cuda)
  target_include_directories(twill_private SYSTEM INTERFACE "${CUDA_INCLUDE_DIR}")
  target_compile_definitions(twill_private INTERFACE TW_WITH_CUDA)
else()
  message(STATUS "Twill: leaving out the CUDA backend, since the headers of CUDA 12 or later were not found")
endif()

find_path(OPENCL_INCLUDE_DIR CL/cl.h)
if(OPENCL_INCLUDE_DIR)
  twill_add_folder(backends/opencl)
  target_include_directories(twill_private SYSTEM INTERFACE "${OPENCL_INCLUDE_DIR}")
  target_compile_definitions(twill_private INTERFACE TW_WITH_OPENCL)
else()
  message(STATUS "Twill: leaving out the OpenCL backend, since CL/cl.h was not found (opencl-headers)")
endif()

twill_embed(twill_objects tw_embedded_files ${embedded})

# The command and the tests link this one, which also gives them the private functions.
add_library(twill_internal STATIC $<TARGET_OBJECTS:twill_objects> $<TARGET_OBJECTS:twill_api>)
target_link_libraries(twill_internal PUBLIC twill_private)

add_subdirectory(tools/twill)
include(cmake/Libraries.cmake)

if(PROJECT_IS_TOP_LEVEL OR TWILL_BUILD_TESTS)
  add_subdirectory(examples)
endif()
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()

if(TWILL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
