# All of the command but main() is a library, so that the tests and fuzzers can call its parts.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/tools/twill/(main\\.c$|.*device/)")
add_library(twill_tool STATIC ${sources})
target_include_directories(twill_tool PUBLIC .)
target_link_libraries(twill_tool PUBLIC twill_internal PRIVATE twill_warnings)
file(GLOB_RECURSE cases CONFIGURE_DEPENDS "${twill_SOURCE_DIR}/tests/conformance/cases/*.c")
twill_embed(twill_tool tw_embedded_cases ${cases})
twill_embed(twill_tool tw_embedded_probes "${CMAKE_CURRENT_SOURCE_DIR}/conform/device/probe_list.h"
            "${CMAKE_CURRENT_SOURCE_DIR}/conform/device/probes.c")
twill_embed(twill_tool tw_embedded_functions "${CMAKE_CURRENT_SOURCE_DIR}/conform/algorithms/device/span.h"
            "${CMAKE_CURRENT_SOURCE_DIR}/conform/algorithms/device/functions.c")

add_executable(twill_command main.c)
target_link_libraries(twill_command PRIVATE twill_tool twill_warnings)
set_target_properties(twill_command PROPERTIES OUTPUT_NAME twill RUNTIME_OUTPUT_DIRECTORY "${twill_BINARY_DIR}")
