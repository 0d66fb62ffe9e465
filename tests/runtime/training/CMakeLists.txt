set(with_kernels $<BOOL:${KERMES_KOKKOS_KERNELS}>)
kermes_test(training KOKKOS SANITIZED
            SOURCES bad_input_test.cpp batches_test.cpp binning_test.cpp brute_force_test.cpp pages_test.cpp refit_test.cpp
                    same_bits_test.cpp scales_test.cpp small_teams_test.cpp sparse_test.cpp training_test.cpp
                    $<${with_kernels}:crs_matrix_test.cpp> $<${with_kernels}:linear_leaves_test.cpp>
            LINK $<${with_kernels}:Kokkos::kokkoskernels>)
kermes_test(training_rules KOKKOS SANITIZED
            SOURCES dropout_test.cpp feature_choice_test.cpp idle_trees_test.cpp resume_test.cpp safe_defaults_test.cpp
                    $<${with_kernels}:bounded_leaves_test.cpp>)
add_test(NAME same_files COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/same_files.sh $<TARGET_FILE:test_training>
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(same_files PROPERTIES TIMEOUT 600 ENVIRONMENT OMP_PROC_BIND=false)
# With many more threads than bands, several add to one histogram.
add_test(NAME sparse_on_16_threads COMMAND test_training --gtest_brief=1 --gtest_filter=SparseAsDense.*)
set_tests_properties(sparse_on_16_threads PROPERTIES TIMEOUT 600
                     ENVIRONMENT "OMP_NUM_THREADS=16;OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive")
