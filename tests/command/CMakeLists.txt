# These run the built command as a user does, with nothing but Python's standard library.
find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(WARNING "The tests of the command are skipped: they need Python 3")
  return()
endif()

set(suites everyday failures shared_data)
set(environment KERMES=$<TARGET_FILE:kermes_command> PYTHONDONTWRITEBYTECODE=1)
if(KERMES_MPI)
  list(APPEND suites ranks)
  list(JOIN MPIEXEC_PREFLAGS " " flags)
  list(APPEND environment "KERMES_MPIEXEC=${MPIEXEC_EXECUTABLE} ${flags} ${MPIEXEC_NUMPROC_FLAG}")
endif()
foreach(suite IN LISTS suites)
  add_test(NAME command_${suite} COMMAND Python3::Interpreter -m unittest --verbose test_${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(command_${suite} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment};${kermes_mpi_environment}")
endforeach()
