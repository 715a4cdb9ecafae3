// Two threads share one CPU. One spins in a sequence until the other, having
// seen it there, tells it to stop. The spinner can hear that only after a
// preemption inside the range, so a sound kernel never lets it leave that way.
//
// The sequence is assembly because this program is built without the plugin.
#include "AbortProbe.h"

#include <rseqcc/detail/abi.h>

#include <atomic>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

extern "C" {
extern __thread char rseqcc_detail_area[32]
    __attribute__((tls_model("initial-exec")));
extern const intptr_t rseqcc_detail_cpu_gates[];
}

namespace rseqcc::tool {
namespace {

struct Handshake {
  std::atomic<int> Entered{0};
  std::atomic<int> Stop{0};
};

void *interruptSpinner(void *Argument) {
  auto &Shared = *static_cast<Handshake *>(Argument);
  while (Shared.Entered == 0)
    usleep(100);
  Shared.Stop = 1;
  return nullptr;
}

char *areaInUse() {
  const auto Distance = reinterpret_cast<uintptr_t>(rseqcc_detail_cpu_gates) +
                        RSEQCC_DETAIL_AREA_DISTANCE_OFFSET;
  return reinterpret_cast<char *>(
      reinterpret_cast<uintptr_t>(rseqcc_detail_area) +
      *reinterpret_cast<const volatile uintptr_t *>(Distance));
}

// The range is [1, 2), the descriptor 3 and the abort stub 4.
#define DESCRIPTOR                                                             \
  ".pushsection __rseq_cs, \"aw\"\n .balign 32\n"                              \
  "3: .quad 0, 1f, 2f - 1f, 4f\n .popsection\n"

Preemption spin(Handshake &Shared) {
  // A few seconds' worth: a real-time thread may never be preempted.
  const uint64_t Turns = uint64_t{1} << 32;
  asm goto(
#if defined(__x86_64__)
      DESCRIPTOR "leaq 3b(%%rip), %%r11\n movq %%r11, 8(%[area])\n"
                 "1: movl $1, (%[entered])\n movq %[turns], %%r11\n"
                 "5: cmpl $0, (%[stop])\n jne %l[Stopped]\n"
                 "decq %%r11\n jnz 5b\n"
                 "2: jmp 6f\n .byte 0x0f, 0xb9, 0x3d\n .long 0x53053053\n"
                 "4: jmp %l[Aborted]\n 6:"
#define SCRATCH "r11"
#elif defined(__aarch64__)
      DESCRIPTOR "adrp x9, 3b\n add x9, x9, :lo12:3b\n str x9, [%[area], 8]\n"
                 "1: mov w9, 1\n str w9, [%[entered]]\n mov x9, %[turns]\n"
                 "5: ldr w10, [%[stop]]\n cbnz w10, %l[Stopped]\n"
                 "sub x9, x9, 1\n cbnz x9, 5b\n"
                 "2: b 6f\n .inst 0xd428bc00\n"
                 "4: b %l[Aborted]\n 6:"
#define SCRATCH "x9", "x10"
#elif defined(__riscv)
      DESCRIPTOR "lla t1, 3b\n sd t1, 8(%[area])\n"
                 "1: li t1, 1\n sw t1, (%[entered])\n mv t1, %[turns]\n"
                 "5: lw t2, (%[stop])\n bnez t2, %l[Stopped]\n"
                 "addi t1, t1, -1\n bnez t1, 5b\n"
                 "2: j 6f\n .long 0xf1401073\n"
                 "4: j %l[Aborted]\n 6:"
#define SCRATCH "t1", "t2"
#endif
      :
      : [area] "r"(areaInUse()), [entered] "r"(&Shared.Entered),
        [stop] "r"(&Shared.Stop), [turns] "r"(Turns)
      : "memory", "cc", SCRATCH
      : Stopped, Aborted);
  return Preemption::DidNotHappen;
Stopped:
  return Preemption::NotAborted;
Aborted:
  return Preemption::Aborted;
}

} // namespace

Preemption preemptSequence() {
  cpu_set_t Allowed[RSEQCC_DETAIL_MAX_INDICES / CPU_SETSIZE] = {};
  cpu_set_t Here[RSEQCC_DETAIL_MAX_INDICES / CPU_SETSIZE] = {};
  CPU_SET_S(sched_getcpu(), sizeof(Here), Here);
  if (sched_getaffinity(0, sizeof(Allowed), Allowed) != 0 ||
      sched_setaffinity(0, sizeof(Here), Here) != 0)
    return Preemption::DidNotHappen;

  Preemption Result = Preemption::DidNotHappen;
  Handshake Shared;
  pthread_t Rival;
  if (pthread_create(&Rival, nullptr, interruptSpinner, &Shared) == 0) {
    Result = spin(Shared);
    // The abort may have come before the first instruction.
    Shared.Entered = 1;
    pthread_join(Rival, nullptr);
  }
  sched_setaffinity(0, sizeof(Allowed), Allowed);
  return Result;
}

} // namespace rseqcc::tool
