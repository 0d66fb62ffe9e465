kermes_part(communicator LAYER algorithms SOURCES communicator.cpp)
kermes_part(backend LAYER algorithms KOKKOS SOURCES backend/sort.cpp)
