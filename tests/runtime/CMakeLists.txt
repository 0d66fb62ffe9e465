kermes_test(parameters SOURCES parameters_test.cpp)
