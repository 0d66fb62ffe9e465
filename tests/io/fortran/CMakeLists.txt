include(CheckSourceCompiles)
check_source_compiles(Fortran "
  type cell
    real :: energy, density
  end type
  type(cell), allocatable, target :: cells(:)
  call take(cells%density)
contains
  subroutine take(x)
    real, pointer, contiguous, intent(in) :: x(:)
  end
end" takes_members SRC_EXT f90)

set(programs fortran fortran_batches fortran_closures fortran_views)
if(takes_members)
  list(APPEND programs fortran_members)
endif()
foreach(name IN LISTS programs)
  add_executable(test_${name} ${name}_test.f90)
  target_link_libraries(test_${name} PRIVATE Kermes::fortran)
  add_test(NAME ${name} COMMAND test_${name})
endforeach()
add_test(NAME fortran_copies COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fortran_copies.sh ${CMAKE_Fortran_COMPILER}
                                     $<TARGET_PROPERTY:kermes_fortran,Fortran_MODULE_DIRECTORY> $<BOOL:${takes_members}>)

if(KERMES_MPI)
  find_package(MPI COMPONENTS Fortran)
endif()
if(KERMES_MPI AND MPI_Fortran_FOUND)
  add_executable(guarded_loop_cxx guarded_loop.cpp)
  target_link_libraries(guarded_loop_cxx PRIVATE Kermes::kermes)
  add_executable(guarded_loop_fortran guarded_loop.f90)
  target_link_libraries(guarded_loop_fortran PRIVATE Kermes::fortran MPI::MPI_Fortran)
  add_test(NAME fortran_guarded_loop
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/guarded_loop.sh $<TARGET_FILE:guarded_loop_cxx>
                   $<TARGET_FILE:guarded_loop_fortran> ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})
  set_tests_properties(fortran_guarded_loop PROPERTIES TIMEOUT 240 LABELS mpi ENVIRONMENT "${kermes_mpi_environment}")
endif()
