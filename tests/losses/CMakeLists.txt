kermes_test(losses KOKKOS SOURCES elementary_test.cpp exact_sums_test.cpp metrics_test.cpp objectives_test.cpp
                                  ranking_test.cpp xgboost_test.cpp)
