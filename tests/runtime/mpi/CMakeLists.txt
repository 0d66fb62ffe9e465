# kermes_mpi_test(NAME SOURCES file... [LINK target...]) makes the program test_NAME, which starts MPI and Kokkos,
# and the CTest entries NAME_1 to NAME_4, which run it on that many ranks.
function(kermes_mpi_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LINK")
  add_executable(test_${name} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/main.cpp ${test_SOURCES})
  kermes_compile_settings(test_${name} io)
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(test_${name} PRIVATE -O1)
  target_link_libraries(test_${name} PRIVATE Kermes::kermes GTest::gmock ${test_LINK})
  foreach(ranks RANGE 1 4)
    add_test(NAME ${name}_${ranks} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                     $<TARGET_FILE:test_${name}> --gtest_brief=1)
    set_tests_properties(${name}_${ranks} PROPERTIES TIMEOUT 240 LABELS mpi PROCESSORS ${ranks}
                                                     ENVIRONMENT "${kermes_mpi_environment}")
  endforeach()
endfunction()

kermes_mpi_test(mpi SOURCES
                losses_test.cpp
                surrogate_test.cpp
                transport_test.cpp
                training_test.cpp
)
