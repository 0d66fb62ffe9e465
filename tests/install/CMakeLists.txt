# The consumers use this build's compilers and dependencies.
set(settings -G ${CMAKE_GENERATOR} --no-warn-unused-cli)
foreach(name IN ITEMS CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_Fortran_COMPILER
                      CMAKE_C_FLAGS CMAKE_CXX_FLAGS CMAKE_EXE_LINKER_FLAGS HDF5_PREFER_PARALLEL)
  if(${name})
    list(APPEND settings "-D${name}=${${name}}")
  endif()
endforeach()

add_test(NAME install_and_move WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_and_move.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${settings})
add_test(NAME install_by_fetch_content WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fetch_content.sh ${PROJECT_SOURCE_DIR} ${settings}
                 -DKokkos_DIR=${Kokkos_DIR} -DKokkosKernels_DIR=${KokkosKernels_DIR}
                 -DKERMES_KOKKOS_KERNELS=${KERMES_KOKKOS_KERNELS} -DKERMES_MPI=$<BOOL:${HDF5_IS_PARALLEL}>)
set_tests_properties(install_and_move install_by_fetch_content PROPERTIES LABELS install TIMEOUT 1800 RUN_SERIAL ON
                                                                          ENVIRONMENT OMP_PROC_BIND=false)
