kermes_test(conventions KOKKOS SOURCES tools_test.cpp host_program_test.cpp small_stack_test.cpp cuda_host_test.cpp
                                       bound_threads_test.cpp)
set_property(TEST conventions APPEND PROPERTY ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME small_stacks COMMAND test_conventions --gtest_filter=SmallStack.* WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(small_stacks PROPERTIES ENVIRONMENT "OMP_STACKSIZE=64K;OMP_NUM_THREADS=3;OMP_PROC_BIND=false")

add_test(NAME bound_threads COMMAND test_conventions --gtest_filter=BoundThreads.*)
set_tests_properties(bound_threads PROPERTIES ENVIRONMENT "OMP_PROC_BIND=spread;OMP_PLACES=threads")

# One program that must not compile, with a worded message for each of its mistakes.
add_library(wrong_types OBJECT EXCLUDE_FROM_ALL wrong_types.cpp)
target_link_libraries(wrong_types PRIVATE Kermes::kermes)
set_target_properties(wrong_types PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME wrong_types COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/wrong_types.sh ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR})
set_tests_properties(wrong_types PROPERTIES RUN_SERIAL ON LABELS install)

# Few machines have a decimal-comma locale installed. localedef warns of the categories that this one lacks.
execute_process(COMMAND localedef --force -f ${CMAKE_CURRENT_SOURCE_DIR}/ascii.charmap
                        -i ${CMAKE_CURRENT_SOURCE_DIR}/comma.locale ${CMAKE_CURRENT_BINARY_DIR}/comma
                OUTPUT_QUIET ERROR_QUIET)
