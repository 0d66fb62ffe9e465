kermes_part(files LAYER io SOURCES files/files.cpp hdf5/handle.cpp LINK HDF5::HDF5)
kermes_part(model_hdf5 LAYER io SOURCES hdf5/column_reader.cpp hdf5/column_writer.cpp hdf5/model_file.cpp LINK HDF5::HDF5)
kermes_part(model_formats LAYER io LINK nlohmann_json::nlohmann_json
            SOURCES model_files.cpp imported_tree.cpp lightgbm/import.cpp lightgbm/tree.cpp xgboost/export.cpp
                    xgboost/import.cpp xgboost/json.cpp xgboost/objectives.cpp xgboost/tree_json.cpp)
add_subdirectory(table)
add_subdirectory(cli)
