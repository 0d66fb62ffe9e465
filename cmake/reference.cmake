find_program(KERMES_DOXYGEN doxygen)
if(KERMES_DOXYGEN)
  add_custom_target(reference
                    COMMAND ${CMAKE_COMMAND} -E env KERMES_REFERENCE=${PROJECT_BINARY_DIR}/reference
                            ${KERMES_DOXYGEN} cmake/Doxyfile
                    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Writing reference/html/index.html")
endif()
