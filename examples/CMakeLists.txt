find_package(Threads REQUIRED)

foreach(name hit_counter free_list sharded_before sharded_after)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE rseqcc::rseqcc Threads::Threads)
endforeach()
