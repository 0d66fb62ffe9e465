kermes_objects(jobs LAYER io KOKKOS SOURCES learning.cpp predicting.cpp)
kermes_objects(labels LAYER io SOURCES ../formats/node_labels.cpp)
# The time goes into the library; optimising this would only lengthen the build.
target_compile_options(kermes_jobs PRIVATE $<$<CONFIG:Release>:-O1>)

# What the command and Python share. Each takes from the archive only what it calls.
add_library(kermes_front_end STATIC $<TARGET_OBJECTS:kermes_jobs> $<TARGET_OBJECTS:kermes_labels>
                                    $<TARGET_OBJECTS:kermes_tables>)
target_link_libraries(kermes_front_end INTERFACE Kermes::kermes)
