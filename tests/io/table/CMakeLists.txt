set(sources categories_test.cpp delimited_test.cpp doubles_test.cpp fields_test.cpp hdf5_files.cpp hdf5_test.cpp
            libsvm_test.cpp missing_test.cpp reading.cpp rows_test.cpp)
if(KERMES_NETCDF)
  list(APPEND sources netcdf_test.cpp)
endif()
kermes_test(tables SANITIZED SOURCES ${sources} LINK HDF5::HDF5 kermes_netcdf)
target_sources(test_tables PRIVATE $<TARGET_OBJECTS:kermes_tables>)
