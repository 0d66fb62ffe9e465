add_executable(time_kermes time_kermes.cpp)
kermes_compile_settings(time_kermes io)
target_include_directories(time_kermes PRIVATE ..)
target_link_libraries(time_kermes PRIVATE Kermes::kermes)
