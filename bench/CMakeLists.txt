foreach(name sequences structures)
  add_executable(bench_${name} ${name}/main.cpp)
  target_link_libraries(bench_${name} PRIVATE rseqcc::rseqcc benchmark::benchmark)
  # Figures from an unoptimised build would mean nothing.
  target_compile_options(bench_${name} PRIVATE -O2)
endforeach()
