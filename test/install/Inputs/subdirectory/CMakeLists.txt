cmake_minimum_required(VERSION 3.21)
project(app CXX)

add_subdirectory(rseqcc)

add_executable(app main.cpp hits.cpp)
target_link_libraries(app PRIVATE rseqcc::rseqcc)
