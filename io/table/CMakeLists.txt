# Only the command and Python read tables, so this is no part of the library.
set(sources agreement.cpp block.cpp categories.cpp columns.cpp description.cpp markers.cpp matching.cpp names.cpp
            other_formats.cpp patterns.cpp pieces.cpp query_file.cpp read.cpp rounding.cpp survey.cpp units.cpp
            ../arrays/catalogue.cpp ../arrays/conventions.cpp ../arrays/fields.cpp ../arrays/grid.cpp
            ../arrays/matrix.cpp ../arrays/placement.cpp ../arrays/table_reader.cpp
            ../hdf5/numeric_dataset.cpp ../hdf5/table_reader.cpp
            ../netcdf/classic.cpp
            ../text/cells.cpp ../text/column_reader.cpp ../text/delimited.cpp ../text/hash_lines.cpp ../text/layout.cpp
            ../text/libsvm.cpp ../text/lines.cpp ../text/parts.cpp ../text/records.cpp ../text/sample.cpp
            ../text/totals.cpp)
if(KERMES_NETCDF)
  list(APPEND sources ../netcdf/calls.cpp ../netcdf/netcdf_file.cpp)
else()
  list(APPEND sources ../netcdf/no_netcdf.cpp)
endif()
kermes_objects(tables LAYER io SOURCES ${sources} LINK HDF5::HDF5 kermes_netcdf)
target_compile_options(kermes_tables PRIVATE $<$<CONFIG:Release>:-O2>)
