# A user's project. It finds an installed Twill, or fetches the repository at TWILL_URL.
cmake_minimum_required(VERSION 3.22)
project(user C)

if(TWILL_URL)
  include(FetchContent)
  FetchContent_Declare(twill GIT_REPOSITORY "${TWILL_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(twill)
else()
  find_package(twill 0.1 REQUIRED)
endif()

add_executable(with_shared main.c compute.c)
target_link_libraries(with_shared PRIVATE twill::twill)
twill_add_kernels(with_shared scale.c OPTIONS ${FIRST_TARGETS})

add_executable(with_static main.c compute.c)
target_link_libraries(with_static PRIVATE twill::static)
twill_add_kernels(with_static scale.c OPTIONS ${FIRST_TARGETS})

# Two plugins, each with a copy of Twill and a bundle of its own.
foreach(plugin first second)
  add_library(${plugin} MODULE compute.c)
  target_link_libraries(${plugin} PRIVATE twill::static)
  set_target_properties(${plugin} PROPERTIES C_VISIBILITY_PRESET hidden)
endforeach()
twill_add_kernels(first scale.c OPTIONS ${FIRST_TARGETS})
twill_add_kernels(second scale.c OPTIONS ${SECOND_TARGETS} -DFACTOR=10)
add_executable(host host.c)
target_link_libraries(host PRIVATE ${CMAKE_DL_LIBS})
