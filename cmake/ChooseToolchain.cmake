# Enables the languages and decides which Clang the plugin is for. A compiler
# that the user chose picks the LLVM; otherwise the LLVM picks the compiler.
# Sets RSEQCC_CLANG, RSEQCC_CLANG_MAJOR and, if the plugin is built, LLVM_*.

if(RSEQCC_RUNTIME_ONLY)
  enable_language(C)
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/LocateLLVM.cmake")
string(REPLACE ";" ", " supported "${RSEQCC_LLVM_MAJORS}")

if(CMAKE_C_COMPILER OR NOT "$ENV{CC}" STREQUAL "")
  enable_language(C)
endif()
if(CMAKE_CXX_COMPILER OR NOT "$ENV{CXX}" STREQUAL "")
  enable_language(CXX)
endif()

set(chosen_clang "")
set(majors ${RSEQCC_LLVM_MAJORS})
foreach(language C CXX)
  string(REGEX MATCH "^[0-9]+" major "${CMAKE_${language}_COMPILER_VERSION}")
  if(CMAKE_${language}_COMPILER_ID STREQUAL "Clang"
     AND major IN_LIST RSEQCC_LLVM_MAJORS)
    set(chosen_clang "${CMAKE_${language}_COMPILER}")
    list(PREPEND majors ${major})
  endif()
endforeach()

if(RSEQCC_PLUGIN)
  # The plugin itself refuses any Clang but its own, so try them in turn.
  set(candidates ${chosen_clang})
  if(NOT chosen_clang)
    list(TRANSFORM majors PREPEND clang- OUTPUT_VARIABLE candidates)
    list(APPEND candidates clang)
  endif()
  set(refusals "")
  foreach(candidate IN LISTS candidates)
    execute_process(
      COMMAND "${candidate}" "-fplugin=${RSEQCC_PLUGIN}" -fsyntax-only -xc /dev/null
      RESULT_VARIABLE refused ERROR_VARIABLE refusal)
    string(APPEND refusals "${refusal}")
    if(NOT refused)
      execute_process(COMMAND "${candidate}" -print-prog-name=clang
        OUTPUT_VARIABLE RSEQCC_CLANG OUTPUT_STRIP_TRAILING_WHITESPACE)
      execute_process(COMMAND "${candidate}" -dumpversion OUTPUT_VARIABLE version)
      string(REGEX MATCH "^[0-9]+" RSEQCC_CLANG_MAJOR "${version}")
      break()
    endif()
  endforeach()
  if(refused)
    message(FATAL_ERROR "No Clang here can load ${RSEQCC_PLUGIN}.\n${refusals}")
  endif()
elseif(CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR
    "The plugin runs on the host, so a cross build cannot make it. Build rseqcc "
    "for the host and pass -DRSEQCC_PLUGIN=HOST_BUILD/lib/rseqcc.so, or pass "
    "-DRSEQCC_RUNTIME_ONLY=ON.")
else()
  if(NOT LLVM_DIR)
    rseqcc_locate_llvm(directory --cmakedir ${majors})
    set(LLVM_DIR "${directory}" CACHE PATH "The folder with LLVMConfig.cmake" FORCE)
  endif()
  if(NOT EXISTS "${LLVM_DIR}/LLVMConfig.cmake")
    message(FATAL_ERROR
      "Found no LLVM (LLVM_DIR is \"${LLVM_DIR}\"). rseqcc needs the development "
      "files of Clang and LLVM in one of these versions: ${supported}. On Debian "
      "and Ubuntu, install clang-N, libclang-N-dev, libclang-cppN-dev and "
      "llvm-N-dev. Elsewhere pass -DLLVM_DIR=PREFIX/lib/cmake/llvm. For the "
      "runtime alone, pass -DRSEQCC_RUNTIME_ONLY=ON.")
  endif()
  # LLVM's package needs a C compiler to load, so its Clang is sought by layout.
  file(REAL_PATH "${LLVM_DIR}" directory)
  get_filename_component(RSEQCC_CLANG "${directory}/../../../bin/clang" ABSOLUTE)
endif()

if(EXISTS "${RSEQCC_CLANG}"
   AND (chosen_clang OR NOT (CMAKE_C_COMPILER OR CMAKE_CXX_COMPILER)))
  if(NOT CMAKE_C_COMPILER)
    set(CMAKE_C_COMPILER "${RSEQCC_CLANG}" CACHE FILEPATH "C compiler")
  endif()
  if(NOT CMAKE_CXX_COMPILER)
    set(CMAKE_CXX_COMPILER "${RSEQCC_CLANG}++" CACHE FILEPATH "C++ compiler")
  endif()
endif()
enable_language(C CXX)

if(NOT RSEQCC_PLUGIN)
  # It reports each library that it misses, none of which we need.
  set(CMAKE_MESSAGE_LOG_LEVEL NOTICE)
  find_package(LLVM REQUIRED CONFIG)
  unset(CMAKE_MESSAGE_LOG_LEVEL)
  if(NOT LLVM_VERSION_MAJOR IN_LIST RSEQCC_LLVM_MAJORS)
    message(FATAL_ERROR "${LLVM_DIR} has LLVM ${LLVM_VERSION_MAJOR}, but rseqcc "
                        "supports only these versions: ${supported}.")
  endif()
  set(RSEQCC_CLANG "${LLVM_TOOLS_BINARY_DIR}/clang")
  set(RSEQCC_CLANG_MAJOR ${LLVM_VERSION_MAJOR})
endif()
message(STATUS "rseqcc: the plugin is for Clang ${RSEQCC_CLANG_MAJOR} (${RSEQCC_CLANG})")
