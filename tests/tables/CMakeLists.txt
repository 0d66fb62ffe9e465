kermes_test(tables SOURCES delimited_test.cpp hdf5_test.cpp libsvm_test.cpp reading.cpp LINK HDF5::HDF5)
target_sources(test_tables PRIVATE $<TARGET_OBJECTS:kermes_tables>)
