# find_package(twill) gives twill::twill, twill::static, twill::command and twill_add_kernels().
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/twill-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/TwillKernels.cmake")
