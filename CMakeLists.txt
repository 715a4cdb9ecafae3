cmake_minimum_required(VERSION 3.21...3.31)
# Languages come later: the choice of LLVM and of compiler depend on each other.
project(rseqcc VERSION 0.1.0 LANGUAGES NONE
        DESCRIPTION "Linux restartable sequences written as ordinary C++ or C")

option(RSEQCC_RUNTIME_ONLY "Build only the runtime, which needs no LLVM" OFF)
option(RSEQCC_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(RSEQCC_INSTALL "Add install and package rules" ${PROJECT_IS_TOP_LEVEL})
option(RSEQCC_WERROR "Treat warnings as errors" OFF)
set(RSEQCC_PLUGIN "$ENV{RSEQCC_PLUGIN}" CACHE FILEPATH
    "A plugin to use instead of building one; cross builds need the host's")

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "Restartable sequences exist only on Linux.")
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(cmake/ChooseToolchain.cmake)
include(cmake/UsePlugin.cmake)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
add_compile_options(-Wall -Wextra $<$<BOOL:${RSEQCC_WERROR}>:-Werror>)

add_subdirectory(runtime)
add_library(rseqcc::runtime ALIAS rseqcc_shared)
add_library(rseqcc::runtime_static ALIAS rseqcc_static)

if(NOT RSEQCC_RUNTIME_ONLY)
  include(cmake/Plugin.cmake)
  if(RSEQCC_EXAMPLES)
    include(cmake/Programs.cmake)
  endif()
endif()
if(RSEQCC_INSTALL)
  include(cmake/Install.cmake)
endif()
