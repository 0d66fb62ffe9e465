kermes_part(files LAYER io SOURCES files/files.cpp files/temporaries.cpp hdf5/handle.cpp hdf5/open_file.cpp
            LINK HDF5::HDF5)
kermes_part(model_hdf5 LAYER io SOURCES hdf5/column_reader.cpp hdf5/column_writer.cpp hdf5/model_file.cpp
            hdf5/model_group.cpp LINK HDF5::HDF5)
kermes_part(model_files LAYER io SOURCES formats/load.cpp formats/recognize.cpp formats/save.cpp)
kermes_part(model_importers LAYER io LINK nlohmann_json::nlohmann_json
            SOURCES formats/imported_tree.cpp lightgbm/categories.cpp lightgbm/import.cpp lightgbm/objective.cpp
                    lightgbm/splits.cpp lightgbm/tree.cpp xgboost/categories.cpp xgboost/export.cpp
                    xgboost/expressible.cpp xgboost/import.cpp xgboost/json.cpp xgboost/objectives.cpp
                    xgboost/tree_json.cpp)
add_subdirectory(c)
if(KERMES_FORTRAN)
  add_subdirectory(fortran)
endif()
if(KERMES_COMMAND OR KERMES_TESTS OR KERMES_PYTHON)
  add_subdirectory(table)
  add_subdirectory(jobs)
endif()
if(KERMES_COMMAND OR KERMES_TESTS)
  add_subdirectory(cli)
endif()
if(KERMES_PYTHON)
  add_subdirectory(python)
endif()
