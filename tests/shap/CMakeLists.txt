kermes_test(shap KOKKOS SOURCES shap_test.cpp)
