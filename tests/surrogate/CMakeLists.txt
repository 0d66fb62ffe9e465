kermes_test(surrogate KOKKOS SOURCES sample_buffer_test.cpp validity_test.cpp)
