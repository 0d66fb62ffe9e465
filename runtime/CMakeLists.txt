kermes_part(model LAYER runtime SOURCES model/importance.cpp model/model.cpp model/model_bytes.cpp model/smooth_model.cpp
                                        model/reorder.cpp model/surrogate_state.cpp)
kermes_part(parameters LAYER runtime
            SOURCES parameters/by_name.cpp parameters/from_model.cpp
                    parameters/nearest_name.cpp parameters/parameter_help.cpp
                    parameters/parameter_table.cpp parameters/parameter_values.cpp parameters/parameters.cpp)
kermes_part(prediction LAYER runtime KOKKOS
            SOURCES prediction/forest.cpp prediction/packed_forest.cpp prediction/packed_inputs.cpp
                    prediction/predict.cpp prediction/row_by_row.cpp prediction/explain.cpp
                    prediction/shap_compiler.cpp prediction/shap_forest.cpp
                    prediction/smooth_packer.cpp)
kermes_part(surrogates LAYER runtime KOKKOS
            SOURCES surrogate/domain.cpp surrogate/fit_validity.cpp surrogate/row_order.cpp surrogate/sample_buffer.cpp)
kermes_part(closures LAYER runtime KOKKOS
            SOURCES surrogate/closure_model.cpp surrogate/kept_rows.cpp surrogate/learner.cpp
                    surrogate/patches.cpp surrogate/scaled_box.cpp surrogate/surrogate.cpp surrogate/tabulate.cpp)
if(KERMES_MPI)
  kermes_part(mpi LAYER runtime SOURCES mpi/transport.cpp LINK MPI::MPI_C)
endif()
kermes_part(training_setup LAYER runtime SOURCES training/scratch_file.cpp training/setup.cpp)
kermes_part(training LAYER runtime KOKKOS
            SOURCES training/batches.cpp training/dropout.cpp training/histogram_exchange.cpp
                    training/bin_edges.cpp training/binned_matrix.cpp training/booster.cpp training/columns.cpp
                    training/exact_finder.cpp training/grower.cpp training/idle_trees.cpp training/losses.cpp
                    training/output_metric.cpp training/quantizer.cpp training/refit.cpp training/rows.cpp
                    training/train.cpp)
kermes_part(histograms LAYER runtime KOKKOS SOURCES training/histogram_finder.cpp)
kermes_part(leaf_fitter LAYER runtime KOKKOS SOURCES training/leaf_fitter.cpp
            LINK $<$<BOOL:${KERMES_KOKKOS_KERNELS}>:Kokkos::kokkoskernels>)
kermes_part(smooth_growth LAYER runtime
            SOURCES training/smooth/basis.cpp training/smooth/choose_terms.cpp training/smooth/count_copies.cpp
                    training/smooth/find_cuts.cpp training/smooth/fit_leaves.cpp training/smooth/grow.cpp
                    training/smooth/guards.cpp training/smooth/judge.cpp training/smooth/prune.cpp
                    training/smooth/bands.cpp training/smooth/regrow.cpp)
kermes_part(smooth_training LAYER runtime KOKKOS
            SOURCES training/smooth/list_scans.cpp training/smooth/smooth_trainer.cpp training/smooth/smooth_training.cpp)
kermes_part(smooth_fits LAYER runtime KOKKOS SOURCES training/smooth/list_fits.cpp
            LINK $<$<BOOL:${KERMES_KOKKOS_KERNELS}>:Kokkos::kokkoskernels>)
