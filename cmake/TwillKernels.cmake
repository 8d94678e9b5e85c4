# twill_add_kernels(TARGET FILE... [OPTIONS WORD...])
#
# Compiles each kernel file into a bundle that TARGET links: saxpy.c defines `const tw_bundle saxpy_bundle`. A bundle is
# made again when the file or a header that it includes changes. OPTIONS go to `twill compile`, which runs in the
# current source folder. TARGET still has to link twill::twill or twill::static.
function(twill_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" OPTIONS)
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "twill_add_kernels(${target}) needs at least one kernel file")
  endif()
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if("C" IN_LIST languages AND CMAKE_C_COMPILER_LOADED)
    set(extension c)
  else()
    set(extension cpp)
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.kernels")
  file(MAKE_DIRECTORY "${folder}")
  foreach(file IN LISTS arg_UNPARSED_ARGUMENTS)
    get_filename_component(path "${file}" ABSOLUTE)
    get_filename_component(stem "${file}" NAME_WLE)
    string(MAKE_C_IDENTIFIER "${stem}" stem)
    set(output "${folder}/${stem}_bundle.${extension}")
    add_custom_command(
      OUTPUT "${output}"
      COMMAND twill::command compile "${file}" -o "${output}" --depfile "${output}.d" ${arg_OPTIONS}
      DEPENDS "${path}" twill::command
      DEPFILE "${output}.d"
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
      COMMENT "Bundling the kernels of ${file}"
      VERBATIM)
    target_sources(${target} PRIVATE "${output}")
  endforeach()
endfunction()
