find_package(Threads REQUIRED)
add_executable(malloc_workloads main.cpp workloads.cpp)
target_link_libraries(malloc_workloads PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# Otherwise the compiler may delete a malloc together with its free.
target_compile_options(malloc_workloads PRIVATE -fno-builtin-malloc -fno-builtin-free)
