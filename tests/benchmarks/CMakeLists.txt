add_executable(time_kermes time_kermes.cpp)
kermes_compile_settings(time_kermes io)
target_include_directories(time_kermes PRIVATE ..)
target_link_libraries(time_kermes PRIVATE Kermes::kermes)

add_executable(time_one_row time_one_row.cpp)
kermes_compile_settings(time_one_row io)
target_link_libraries(time_one_row PRIVATE Kermes::kermes ${CMAKE_DL_LIBS})
