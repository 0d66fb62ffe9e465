# Only the command reads data files, so the readers are no part of the library.
set(sources agreement.cpp block.cpp columns.cpp description.cpp names.cpp read.cpp
            ../hdf5/numeric_dataset.cpp ../hdf5/table_reader.cpp
            ../text/cells.cpp ../text/column_reader.cpp ../text/delimited.cpp ../text/layout.cpp ../text/libsvm.cpp
            ../text/lines.cpp ../text/parts.cpp ../text/sample.cpp)
kermes_objects(tables LAYER io SOURCES ${sources} LINK HDF5::HDF5)
target_compile_options(kermes_tables PRIVATE $<$<CONFIG:Release>:-O2>)
