set(environment KERMES=$<TARGET_FILE:kermes_command> PYTHONPATH=${PROJECT_BINARY_DIR}/python
                PYTHONPYCACHEPREFIX=${CMAKE_CURRENT_BINARY_DIR}/bytecode ${kermes_mpi_environment}
                OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive)
if(KERMES_MPI)
  list(JOIN MPIEXEC_PREFLAGS " " flags)
  list(APPEND environment "KERMES_MPIEXEC=${MPIEXEC_EXECUTABLE} ${flags} ${MPIEXEC_NUMPROC_FLAG}")
endif()
set(suites batches devices estimators explanations importers inputs plots process ranks same_as_command smooth training)
if(KERMES_FORTRAN AND KERMES_EXAMPLES)
  list(APPEND suites coolprop_example)
  list(APPEND environment KERMES_SOLVER=$<TARGET_FILE:coolprop_solver>)
endif()
foreach(suite IN LISTS suites)
  add_test(NAME python_${suite} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider test_${suite}.py)
  set_tests_properties(python_${suite} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endforeach()
set_tests_properties(python_ranks PROPERTIES LABELS mpi)
