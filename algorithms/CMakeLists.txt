kermes_part(communicator LAYER algorithms SOURCES collectives/communicator.cpp)
kermes_part(backend LAYER algorithms KOKKOS SOURCES backend/host_threads.cpp backend/sort.cpp)
kermes_part(occupancy LAYER algorithms KOKKOS SOURCES surrogate/occupancy.cpp)
kermes_part(losses LAYER algorithms KOKKOS
            SOURCES numerics/exact_sums.cpp objectives/bound_objective.cpp objectives/huber.cpp objectives/labels.cpp
                    objectives/pointwise.cpp objectives/quantiles.cpp objectives/softmax.cpp objectives/survival.cpp
                    ranking/lambdarank.cpp ranking/queries.cpp
                    metrics/areas.cpp metrics/curve.cpp metrics/query_means.cpp metrics/row_means.cpp)
kermes_part(smooth_rows LAYER algorithms KOKKOS SOURCES smooth/row_calls.cpp)
