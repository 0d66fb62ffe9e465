kermes_require(CLI11 2 DEBIAN libcli11-dev CONDA cli11 SPACK cli11 WITHOUT KERMES_COMMAND)
find_package(Threads REQUIRED)

kermes_objects(cli LAYER io LINK CLI11::CLI11 HDF5::HDF5 nlohmann_json::nlohmann_json Threads::Threads
                    $<$<BOOL:${KERMES_MPI}>:MPI::MPI_C>
               SOURCES checkpoints.cpp commands.cpp destinations.cpp graphviz.cpp hdf5_predictions.cpp inspect.cpp
                       main.cpp options.cpp output.cpp predict.cpp progress.cpp reading.cpp remembered.cpp
                       report.cpp stop_signals.cpp train.cpp validity.cpp world.cpp)
kermes_objects(cli_engine LAYER io KOKKOS SOURCES engine.cpp)
# The time goes into the library; optimising the rest would only lengthen the build.
target_compile_options(kermes_cli PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_options(kermes_cli_engine PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(kermes_command $<TARGET_OBJECTS:kermes_cli> $<TARGET_OBJECTS:kermes_cli_engine>)
set_target_properties(kermes_command PROPERTIES OUTPUT_NAME kermes)
target_link_libraries(kermes_command PRIVATE kermes_front_end kermes_netcdf Threads::Threads)
if(SKBUILD)
  install(TARGETS kermes_command DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
else()
  install(TARGETS kermes_command)
endif()
