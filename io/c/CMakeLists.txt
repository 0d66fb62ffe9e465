kermes_part(c_arguments LAYER io SOURCES arrays.cpp barrier.cpp fields.cpp fortran_rows.cpp tickets.cpp
            LINK $<$<BOOL:${KERMES_MPI}>:MPI::MPI_C>)
kermes_part(c_calls LAYER io KOKKOS SOURCES buffer.cpp closures.cpp model.cpp rows.cpp train.cpp LINK HDF5::HDF5)
