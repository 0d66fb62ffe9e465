kermes_part(model LAYER runtime SOURCES model.cpp model_bytes.cpp importance.cpp)
kermes_part(parameters LAYER runtime SOURCES nearest_name.cpp parameter_help.cpp parameter_table.cpp
                                             parameter_values.cpp parameters.cpp)
kermes_part(prediction LAYER runtime KOKKOS SOURCES packed_forest.cpp forest.cpp predict.cpp)
kermes_part(shap LAYER runtime KOKKOS SOURCES shap_forest.cpp)
kermes_part(surrogates LAYER runtime KOKKOS SOURCES domain.cpp fit_validity.cpp sample_buffer.cpp)
kermes_part(loss_names LAYER runtime KOKKOS SOURCES losses.cpp)
if(KERMES_MPI)
  kermes_part(mpi LAYER runtime SOURCES mpi_transport.cpp LINK MPI::MPI_C)
endif()
kermes_part(training_setup LAYER runtime SOURCES training/setup.cpp)
kermes_part(training LAYER runtime KOKKOS
            SOURCES booster.cpp refit.cpp train.cpp training/binned_matrix.cpp training/columns.cpp training/exact_finder.cpp
                    training/grower.cpp training/histogram_finder.cpp training/quantizer.cpp training/rows.cpp)
kermes_part(leaf_fitter LAYER runtime KOKKOS SOURCES training/leaf_fitter.cpp
            LINK $<$<BOOL:${KERMES_KOKKOS_KERNELS}>:Kokkos::kokkoskernels>)
