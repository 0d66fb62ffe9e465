kermes_test(losses KOKKOS SOURCES elementary_test.cpp)
