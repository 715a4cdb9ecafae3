add_library(rseqcc_malloc SHARED
  central.cpp cpu_cache.cpp heap.cpp locks.cpp malloc.cpp new.cpp
  new_variants.cpp page_heap.cpp system.cpp)
target_link_libraries(rseqcc_malloc PRIVATE rseqcc::rseqcc_static)
target_include_directories(rseqcc_malloc INTERFACE .)

# Aligned, a fast path takes the fewest instruction fetches wherever it lands.
target_compile_options(rseqcc_malloc PRIVATE -falign-functions=64)

set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(rseqcc_malloc PROPERTIES LINK_DEPENDS "${exports}")
target_link_options(rseqcc_malloc PRIVATE
  "LINKER:--version-script=${exports}" "LINKER:-z,now")
