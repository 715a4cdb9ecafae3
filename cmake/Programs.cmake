# Adds the examples and the benchmarks, which only the plugin's Clang can build.

foreach(language C CXX)
  _rseqcc_compiler_matches(matches ${language} "${CMAKE_CURRENT_SOURCE_DIR}")
  if(NOT matches)
    message(STATUS "rseqcc: leaving out the examples, which need Clang "
                   "${RSEQCC_CLANG_MAJOR} and not ${matches_NAME}")
    return()
  endif()
endforeach()

add_subdirectory(examples)
add_subdirectory(examples/malloc)

find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_custom_target(benchmarks)
  foreach(folder bench bench/runtime bench/malloc)
    add_subdirectory(${folder} EXCLUDE_FROM_ALL)
    _rseqcc_targets_under(targets "${PROJECT_SOURCE_DIR}/${folder}")
    add_dependencies(benchmarks ${targets})
  endforeach()
endif()
