# The libraries that users link, twill::twill and twill::static, and their installation.
include(CMakePackageConfigHelpers)

set(twill_system_libraries Threads::Threads ${CMAKE_DL_LIBS} m)
# Until 1.0, a minor version may change the ABI.
set(twill_abi_version ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

add_library(twill SHARED $<TARGET_OBJECTS:twill_objects> $<TARGET_OBJECTS:twill_api>)
target_link_libraries(twill PRIVATE ${twill_system_libraries})
# nodelete: the threads of an accelerator that is still open must not lose their code at dlclose.
target_link_options(twill PRIVATE "LINKER:-z,nodelete" "LINKER:-Bsymbolic-functions"
                                  "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map")
set_target_properties(twill PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${twill_abi_version})

add_library(twill_static STATIC $<TARGET_OBJECTS:twill_objects> $<TARGET_OBJECTS:twill_api_hidden>)
target_link_libraries(twill_static PRIVATE ${twill_system_libraries})
set_target_properties(twill_static PROPERTIES OUTPUT_NAME twill EXPORT_NAME static)

foreach(library twill twill_static)
  target_include_directories(${library} INTERFACE "$<BUILD_INTERFACE:${twill_SOURCE_DIR}/include>"
                                                  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  target_compile_features(${library} INTERFACE c_std_11)
endforeach()
set_target_properties(twill_command PROPERTIES EXPORT_NAME command)

# A project that adds Twill as a subfolder sees the same names as one that finds it installed.
add_library(twill::twill ALIAS twill)
add_library(twill::static ALIAS twill_static)
add_executable(twill::command ALIAS twill_command)
include(${CMAKE_CURRENT_LIST_DIR}/TwillKernels.cmake)

if(NOT TWILL_INSTALL)
  return()
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/twill)
install(TARGETS twill twill_static twill_command EXPORT twill-targets)
install(DIRECTORY include/twill TYPE INCLUDE)
install(EXPORT twill-targets NAMESPACE twill:: DESTINATION ${package_folder})
write_basic_package_version_file(twill-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/twill-config.cmake cmake/TwillKernels.cmake "${twill_BINARY_DIR}/twill-config-version.cmake"
        DESTINATION ${package_folder})

# twill.pc finds the rest from its own place, so it stays right under `cmake --install --prefix` and after a move.
file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
file(RELATIVE_PATH pc_to_bin "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_BINDIR}")
configure_file(cmake/twill.pc.in twill.pc @ONLY)
install(FILES "${twill_BINARY_DIR}/twill.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The Twill developers")
  set(CPACK_PACKAGE_DESCRIPTION "The library, its headers and the twill command.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | clang, libc6-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ocl-icd-libopencl1")
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  include(CPack)
endif()
