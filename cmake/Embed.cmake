# twill_embed(TARGET SYMBOL FILE...) adds to TARGET a table of tw_embedded_file, called SYMBOL, that holds the files.
# Run as a script, this file writes that table.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(twill_embed target symbol)
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c")
    file(CONFIGURE OUTPUT "${output}.list" CONTENT "${ARGN}" @ONLY)
    add_custom_command(
      OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" "-DROOT=${twill_SOURCE_DIR}" "-DSYMBOL=${symbol}" "-DOUTPUT=${output}"
              -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      DEPENDS ${ARGN} "${output}.list" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      COMMENT "Embedding ${symbol}"
      VERBATIM)
    target_sources(${target} PRIVATE "${output}")
  endfunction()
  return()
endif()

file(READ "${OUTPUT}.list" files)
file(WRITE "${OUTPUT}" "#include \"support/embedded.h\"\n\nconst tw_embedded_file ${SYMBOL}[] = {\n")
foreach(file IN LISTS files)
  file(RELATIVE_PATH path "${ROOT}" "${file}")
  file(SIZE "${file}" size)
  file(READ "${file}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  file(APPEND "${OUTPUT}" "    {\"${path}\", \"${escaped}\", ${size}},\n")
endforeach()
file(APPEND "${OUTPUT}" "    {0},\n};\n")
