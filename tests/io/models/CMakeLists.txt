kermes_test(model_files SANITIZED LINK HDF5::HDF5
            SOURCES model_test.cpp hdf5_test.cpp saving_test.cpp replacing_test.cpp
                    xgboost_test.cpp lightgbm_test.cpp categories_test.cpp format_test.cpp)
kermes_test(model_predictions KOKKOS SOURCES predicted.cpp predictions_test.cpp lightgbm_rules_test.cpp)

if(HDF5_IS_PARALLEL)
  add_executable(test_parallel_hdf5 parallel_hdf5_test.cpp)
  kermes_compile_settings(test_parallel_hdf5 io)
  target_link_libraries(test_parallel_hdf5 PRIVATE Kermes::kermes)
  add_test(NAME parallel_hdf5 COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:test_parallel_hdf5>
                                      ${PROJECT_SOURCE_DIR}/tests/io/models/format-1/classes.h5)
  set_tests_properties(parallel_hdf5 PROPERTIES TIMEOUT 120 ENVIRONMENT "${kermes_mpi_environment}")
endif()
