kermes_part(files LAYER io SOURCES files/files.cpp hdf5/handle.cpp LINK HDF5::HDF5)
kermes_part(model_hdf5 LAYER io SOURCES hdf5/column_reader.cpp hdf5/column_writer.cpp hdf5/model_file.cpp LINK HDF5::HDF5)
kermes_part(model_files LAYER io SOURCES model_files.cpp)
kermes_part(model_importers LAYER io LINK nlohmann_json::nlohmann_json
            SOURCES imported_tree.cpp lightgbm/import.cpp lightgbm/tree.cpp xgboost/export.cpp
                    xgboost/import.cpp xgboost/json.cpp xgboost/objectives.cpp xgboost/tree_json.cpp)
add_subdirectory(c)
if(KERMES_FORTRAN)
  add_subdirectory(fortran)
endif()
if(KERMES_COMMAND OR KERMES_TESTS)
  add_subdirectory(table)
  add_subdirectory(cli)
endif()
