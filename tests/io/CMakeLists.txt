add_subdirectory(models)
add_subdirectory(bindings)
