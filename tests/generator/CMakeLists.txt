file(GLOB sources CONFIGURE_DEPENDS source/*.c run/*.c)
file(GLOB device CONFIGURE_DEPENDS device/*.h)
add_library(twill_generator STATIC ${sources})
twill_embed(twill_generator gen_files ${device})
target_link_libraries(twill_generator PUBLIC twill_internal twill_warnings)

add_executable(twill_generate main.c)
target_link_libraries(twill_generate PRIVATE twill_generator)

add_executable(generator_tests quick.c)
target_link_libraries(generator_tests PRIVATE twill_generator PkgConfig::CRITERION)
add_test(NAME generator COMMAND generator_tests "--tap=${results}/generator.tap")
