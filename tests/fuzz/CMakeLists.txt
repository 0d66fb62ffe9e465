option(KERMES_FUZZ "Link the fuzz targets with libFuzzer; tests/fuzz/run.sh sets this" OFF)

# kermes_fuzzer(NAME PARTS part...) makes fuzz_NAME from NAME.cpp and those parts, none of which needs Kokkos.
# An ordinary build only compiles the source, which keeps it up to date.
function(kermes_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "" "PARTS")
  kermes_objects(fuzz_${name} LAYER io SOURCES ${name}.cpp)
  if(KERMES_FUZZ)
    list(TRANSFORM fuzzer_PARTS PREPEND kermes_)
    add_executable(fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE kermes_fuzz_${name} ${fuzzer_PARTS} HDF5::HDF5 kermes_netcdf)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endif()
endfunction()

kermes_fuzzer(delimited PARTS tables parameters communicator files)
kermes_fuzzer(libsvm PARTS tables parameters communicator files)
kermes_fuzzer(parameters PARTS parameters)
kermes_fuzzer(lightgbm PARTS model_importers model parameters)
