# Finds an installed LLVM without needing a compiler, so that its Clang can
# become the compiler. Run with `cmake -P`, it prints the prefix that it found.

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/llvm-majors.txt" RSEQCC_LLVM_MAJORS)

function(_rseqcc_ask_llvm_config result llvm_config question)
  execute_process(COMMAND "${llvm_config}" ${question} OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

# Sets `result` to the answer of llvm-config to `question`, for the first of the
# remaining arguments that is the major version of an LLVM with Clang's headers.
function(rseqcc_locate_llvm result question)
  foreach(major IN LISTS ARGN)
    # Debian, Fedora, Gentoo and Alpine in turn, then whatever PATH has.
    foreach(candidate /usr/lib/llvm-${major}/bin/llvm-config
                      /usr/lib64/llvm${major}/bin/llvm-config
                      /usr/lib/llvm/${major}/bin/llvm-config
                      /usr/lib/llvm${major}/bin/llvm-config
                      llvm-config-${major} llvm-config)
      _rseqcc_ask_llvm_config(version ${candidate} --version)
      if(NOT version MATCHES "^${major}\\.")
        continue()
      endif()
      _rseqcc_ask_llvm_config(headers ${candidate} --includedir)
      if(EXISTS "${headers}/clang/AST/AST.h" AND EXISTS "${headers}/llvm/Pass.h")
        _rseqcc_ask_llvm_config(answer ${candidate} ${question})
        set(${result} "${answer}" PARENT_SCOPE)
        return()
      endif()
    endforeach()
  endforeach()
  set(${result} "" PARENT_SCOPE)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  if(RSEQCC_LLVM_MAJOR)
    set(RSEQCC_LLVM_MAJORS ${RSEQCC_LLVM_MAJOR})
  endif()
  rseqcc_locate_llvm(prefix --prefix ${RSEQCC_LLVM_MAJORS})
  execute_process(COMMAND "${CMAKE_COMMAND}" -E echo "${prefix}")
endif()
