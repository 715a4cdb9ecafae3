cmake_minimum_required(VERSION 3.21)
project(app CXX)

find_package(rseqcc REQUIRED)

add_executable(app main.cpp)
rseqcc_target_sources(app hits.cpp OPTIONS -Wall -Werror)
