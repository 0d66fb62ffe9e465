kermes_test(parameters SOURCES parameters/parameters_test.cpp)
kermes_test(prediction KOKKOS SANITIZED
            SOURCES prediction/doubles_prediction_test.cpp prediction/prediction_test.cpp prediction/shap_test.cpp)
kermes_test(fused_caller KOKKOS SOURCES prediction/fused_caller_test.cpp)
target_compile_options(test_fused_caller_objects PRIVATE -O3 -ffp-contract=fast
                       $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mfma>)
kermes_test(surrogate KOKKOS
            SOURCES surrogate/row_order_test.cpp surrogate/sample_buffer_test.cpp surrogate/validity_test.cpp)
kermes_test(closures KOKKOS SANITIZED SOURCES surrogate/learning_test.cpp surrogate/tabulate_test.cpp)
kermes_test(smooth KOKKOS SANITIZED SOURCES smooth/calculus_test.cpp smooth/fitting_test.cpp smooth/model_kind_test.cpp)
add_subdirectory(training)
if(KERMES_MPI)
  add_subdirectory(mpi)
endif()
