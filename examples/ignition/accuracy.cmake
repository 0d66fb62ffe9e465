# Runs a short form of the example and checks its unseen reactors: cmake -DIGNITION=PROGRAM -P FILE
execute_process(COMMAND ${IGNITION} --reactors 300 OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)

function(expect what relation limit)
  string(REGEX MATCH "${what} +(within )?([-+.e0-9]+)" line "${output}")
  if(NOT CMAKE_MATCH_2 ${relation} ${limit})
    message(FATAL_ERROR "${what} is not ${relation} ${limit}:\n${output}")
  endif()
endfunction()

expect("fallbacks" LESS 50)
expect("ignition delay" LESS 1)
expect("final temperature" LESS 5)
expect("sum of fractions" LESS 1e-10)
expect("least fraction" GREATER_EQUAL 0)
