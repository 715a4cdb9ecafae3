// The rules that the machine code of a restartable sequence must keep.
#ifndef RSEQCC_TOOL_RULES_H
#define RSEQCC_TOOL_RULES_H

#include "CodeMap.h"

namespace rseqcc::tool {

struct Finding {
  /// The rule's name in the manual.
  llvm::StringRef Rule;
  uint64_t Address;
  std::string Message;
  /// A second place that explains the first, unless Note is empty.
  uint64_t NoteAddress = 0;
  std::string Note = {};
};

struct Verdict {
  std::vector<Finding> Findings;
  size_t InstructionCount = 0;
  bool EndsInStore = false;
};

/// Whether the four bytes before Address are the signature.
bool isSigned(const Binary &File, const Decoder &Code, uint64_t Address);

Verdict checkSequence(const Binary &File, const Decoder &Code,
                      const CodeMap &Map, const Descriptor &Sequence);

} // namespace rseqcc::tool

#endif
