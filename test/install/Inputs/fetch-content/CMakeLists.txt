cmake_minimum_required(VERSION 3.21)
project(app CXX)

# Clang could not load a plugin that was built with these.
string(APPEND CMAKE_CXX_FLAGS " -D_GLIBCXX_USE_CXX11_ABI=0")
add_compile_definitions(_GLIBCXX_DEBUG)

include(FetchContent)
FetchContent_Declare(rseqcc GIT_REPOSITORY "${RSEQCC_URL}" GIT_TAG main)
FetchContent_MakeAvailable(rseqcc)

add_executable(app main.cpp hits.cpp)
target_link_libraries(app PRIVATE rseqcc::rseqcc)
