kermes_part(c_arguments LAYER io SOURCES arrays.cpp barrier.cpp LINK $<$<BOOL:${KERMES_MPI}>:MPI::MPI_C>)
kermes_part(c_calls LAYER io KOKKOS SOURCES model.cpp train.cpp LINK HDF5::HDF5)
