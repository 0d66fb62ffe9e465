kermes_part(files LAYER io SOURCES files/files.cpp hdf5/handle.cpp LINK HDF5::HDF5)
