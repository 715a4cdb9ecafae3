// Finds out whether the kernel really aborts a sequence.
#ifndef RSEQCC_TOOL_ABORTPROBE_H
#define RSEQCC_TOOL_ABORTPROBE_H

#include <cstdint>

namespace rseqcc::tool {

enum class Preemption : std::uint8_t { Aborted, NotAborted, DidNotHappen };

/// Has this thread preempted inside a sequence. The backend must be rseq.
Preemption preemptSequence();

} // namespace rseqcc::tool

#endif
