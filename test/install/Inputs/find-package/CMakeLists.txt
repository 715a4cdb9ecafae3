cmake_minimum_required(VERSION 3.21)
# C is enabled too, and its compiler is not Clang. No C file uses the plugin.
project(app C CXX)

find_package(rseqcc 0.1 REQUIRED)

add_executable(app main.cpp hits.cpp)
target_link_libraries(app PRIVATE rseqcc::rseqcc)

add_library(needs INTERFACE)
target_link_libraries(needs INTERFACE rseqcc::rseqcc_static)
add_executable(static_app main.cpp hits.cpp)
target_link_libraries(static_app PRIVATE needs)
