kermes_test(conventions KOKKOS SOURCES tools_test.cpp host_program_test.cpp)
set_property(TEST conventions APPEND PROPERTY ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})

# Few machines have a decimal-comma locale installed. localedef warns of the categories that this one lacks.
execute_process(COMMAND localedef --force -f ${CMAKE_CURRENT_SOURCE_DIR}/ascii.charmap
                        -i ${CMAKE_CURRENT_SOURCE_DIR}/comma.locale ${CMAKE_CURRENT_BINARY_DIR}/comma
                OUTPUT_QUIET ERROR_QUIET)
