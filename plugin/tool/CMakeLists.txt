add_executable(rseqcc_tool
  AbortProbe.cpp
  Binary.cpp
  CodeMap.cpp
  Compile.cpp
  Decoder.cpp
  Doctor.cpp
  Explain.cpp
  Listing.cpp
  Main.cpp
  Rules.cpp
  Verify.cpp)
set_target_properties(rseqcc_tool PROPERTIES OUTPUT_NAME rseqcc)
target_link_libraries(rseqcc_tool PRIVATE
  rseqcc_compiler rseqcc_llvm_libraries rseqcc_static)

# The tool finds the headers and the plugin from its own folder, so that an
# installed tree can move. The build tree gets the same shape.
include(GNUInstallDirs)
file(RELATIVE_PATH include_dir "${CMAKE_INSTALL_FULL_BINDIR}"
     "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
file(RELATIVE_PATH library_dir "${CMAKE_INSTALL_FULL_BINDIR}"
     "${CMAKE_INSTALL_FULL_LIBDIR}")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/runtime/include/rseqcc"
     "${PROJECT_BINARY_DIR}/include/rseqcc" SYMBOLIC)
target_compile_definitions(rseqcc_tool PRIVATE
  RSEQCC_CLANG="${RSEQCC_CLANG}"
  RSEQCC_INCLUDE_DIR="${include_dir}"
  RSEQCC_LIBRARY_DIR="${library_dir}")
