add_library(kermes_fortran
            kermes_buffers.f90 kermes_c.f90 kermes_c_closures.f90 kermes_closures.f90 kermes_descriptions.f90
            kermes_handles.f90 kermes_models.f90 kermes_offers.f90 kermes_rows.f90 kermes_surrogates.f90
            kermes_training.f90 kermes_views.f90 kermes.f90)
add_library(Kermes::fortran ALIAS kermes_fortran)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set_target_properties(kermes_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules} EXPORT_NAME fortran)
target_include_directories(kermes_fortran PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}
                           INTERFACE $<BUILD_INTERFACE:${modules}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/kermes>)
# A program links Kokkos's libraries too: on a node without a GPU driver, only they bring the driver's stub.
target_link_libraries(kermes_fortran PRIVATE kermes INTERFACE $<LINK_ONLY:Kermes::kermes>)
if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  # Without -frecursive, large local variables are static, and so shared among threads.
  target_compile_options(kermes_fortran PRIVATE -frecursive -Wall -Wextra $<$<BOOL:${KERMES_WARNINGS_AS_ERRORS}>:-Werror>)
endif()

install(TARGETS kermes_fortran EXPORT KermesTargets)
install(DIRECTORY ${modules}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/kermes)
