kermes_part(model LAYER runtime SOURCES model.cpp model_bytes.cpp importance.cpp)
