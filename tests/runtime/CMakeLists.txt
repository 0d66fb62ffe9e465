kermes_test(parameters SOURCES parameters_test.cpp)
kermes_test(training KOKKOS
            SOURCES bad_input_test.cpp brute_force_test.cpp prediction_test.cpp refit_test.cpp same_bits_test.cpp training_test.cpp
                    $<$<BOOL:${KERMES_KOKKOS_KERNELS}>:linear_leaves_test.cpp>
                    $<$<BOOL:${KERMES_KOKKOS_KERNELS}>:crs_matrix_test.cpp>
            LINK $<$<BOOL:${KERMES_KOKKOS_KERNELS}>:Kokkos::kokkoskernels>)
add_test(NAME same_files COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/same_files.sh $<TARGET_FILE:test_training>
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(same_files PROPERTIES TIMEOUT 600 ENVIRONMENT OMP_PROC_BIND=false)
