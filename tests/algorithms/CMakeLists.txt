kermes_test(backend KOKKOS SOURCES sort_test.cpp)
