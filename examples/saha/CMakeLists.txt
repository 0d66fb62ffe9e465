add_executable(saha main.cpp)
target_link_libraries(saha PRIVATE Kermes::kermes)

# Built for this processor, as a simulation would be: the predictor's fused multiply-adds become single instructions.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native SAHA_HAS_NATIVE)
if(SAHA_HAS_NATIVE AND NOT CMAKE_CROSSCOMPILING)
  target_compile_options(saha PRIVATE -march=native)
endif()
# Otherwise a cell's bits could depend on where in a rank's loop it falls.
target_compile_options(saha PRIVATE -ffp-contract=off)

get_target_property(definitions Kermes::kermes INTERFACE_COMPILE_DEFINITIONS)
if(MPIEXEC_EXECUTABLE AND (KERMES_MPI OR "KERMES_MPI" IN_LIST definitions))
  set(launch ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})
endif()
add_test(NAME example_saha COMMAND ${CMAKE_COMMAND} -DSAHA=$<TARGET_FILE:saha> "-DLAUNCH=${launch}"
                                   -P ${CMAKE_CURRENT_SOURCE_DIR}/same_bits.cmake)
# Three ranks must start on fewer cores, and as root in a container.
set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMP_NUM_THREADS=1 OMP_PROC_BIND=false)
set_tests_properties(example_saha PROPERTIES TIMEOUT 300 PROCESSORS 3 ENVIRONMENT "${environment}")
