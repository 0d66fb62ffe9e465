# These programs leave Kokkos to the C interface.
kermes_test(c_interface SOURCES c_test.cpp closures_test.cpp LINK HDF5::HDF5)

if(KERMES_MPI)
  add_executable(test_c_ranks ranks_test.c)
  target_link_libraries(test_c_ranks PRIVATE Kermes::kermes)
  add_test(NAME c_ranks COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:test_c_ranks>)
  set_tests_properties(c_ranks PROPERTIES TIMEOUT 120 LABELS mpi ENVIRONMENT "${kermes_mpi_environment}")
endif()
