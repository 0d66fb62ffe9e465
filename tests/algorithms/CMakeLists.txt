kermes_test(backend KOKKOS SANITIZED SOURCES backend/host_threads_test.cpp backend/sort_test.cpp)
kermes_test(losses KOKKOS
            SOURCES metrics/metrics_test.cpp numerics/elementary_test.cpp numerics/exact_sums_test.cpp
                    objectives/objectives_test.cpp objectives/xgboost_test.cpp ranking/ranking_test.cpp)
