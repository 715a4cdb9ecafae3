// Runs one workload under whichever allocator is loaded, and reports in JSON.
#include "workloads.hpp"

#include <cstdio>
#include <dlfcn.h>
#include <map>
#include <string_view>

namespace {

// A library that fails to preload only draws a warning, so say what ran.
const char *library_of_malloc() {
  Dl_info info;
  return dladdr(dlsym(RTLD_DEFAULT, "malloc"), &info) ? info.dli_fname : "";
}

const char *backend() {
  void *function = dlsym(RTLD_DEFAULT, "rseqcc_malloc_backend");
  return function ? reinterpret_cast<const char *(*)()>(function)() : "";
}

} // namespace

int main(int argc, char **argv) {
  const std::map<std::string_view, double (*)()> workloads{
      {"calls", calls}, {"pairs", pairs},      {"handover", handover},
      {"mixed", mixed}, {"crowded", crowded},  {"bulk", bulk},
      {"large", large}, {"sleepers", sleepers}};
  const auto workload = workloads.find(argc == 2 ? argv[1] : "");
  if (workload == workloads.end()) {
    std::fputs("usage: malloc_workloads WORKLOAD (see bench/malloc/run)\n",
               stderr);
    return 2;
  }
  const double figure = workload->second();
  std::printf(R"({"figure": %f, "peak": %f, "library": "%s", "backend": "%s"})"
              "\n",
              figure, status_mib("VmHWM:"), library_of_malloc(), backend());
}
