# These programs leave Kokkos to the C interface.
kermes_test(c_interface SOURCES c_test.cpp LINK HDF5::HDF5)

if(KERMES_FORTRAN)
  add_executable(test_fortran fortran_test.f90)
  target_link_libraries(test_fortran PRIVATE Kermes::fortran)
  add_test(NAME fortran COMMAND test_fortran)
endif()

if(KERMES_MPI)
  add_executable(test_c_ranks ranks_test.c)
  target_link_libraries(test_c_ranks PRIVATE Kermes::kermes)
  add_test(NAME c_ranks COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:test_c_ranks>)
  set_tests_properties(c_ranks PROPERTIES TIMEOUT 120 ENVIRONMENT "${kermes_mpi_environment}")
endif()

if(HDF5_IS_PARALLEL)
  add_executable(test_parallel_hdf5 parallel_hdf5_test.cpp)
  kermes_compile_settings(test_parallel_hdf5 io)
  target_link_libraries(test_parallel_hdf5 PRIVATE Kermes::kermes)
  add_test(NAME parallel_hdf5 COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:test_parallel_hdf5>
                                      ${PROJECT_SOURCE_DIR}/tests/io/models/format-1/classes.h5)
  set_tests_properties(parallel_hdf5 PROPERTIES TIMEOUT 120 ENVIRONMENT "${kermes_mpi_environment}")
endif()
