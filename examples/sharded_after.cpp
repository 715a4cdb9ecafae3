// sharded_before.cpp with the attribute, a shard for every CPU, no modulo and
// no lock. The two counts share 8 aligned bytes, so they are one commit.
#include "sharded_main.hpp"

#include <rseqcc/rseqcc.hpp>
#include <sched.h>

struct alignas(64) shard {
  std::uint32_t requests, failures;
};

shard shards[CPU_SETSIZE];

[[rseq::critical]] void record(bool failed) {
  shard &local = shards[sched_getcpu()];
  local.requests += 1;
  local.failures += failed;
}

int main() { return run("after: rseqcc", shards); }
