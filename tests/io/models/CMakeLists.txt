kermes_test(model_files LINK HDF5::HDF5
            SOURCES model_test.cpp hdf5_test.cpp saving_test.cpp xgboost_test.cpp lightgbm_test.cpp)
kermes_test(model_predictions KOKKOS SOURCES predictions_test.cpp)
