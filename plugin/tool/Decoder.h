// Describes machine instructions in terms that are the same on every target.
#ifndef RSEQCC_TOOL_DECODER_H
#define RSEQCC_TOOL_DECODER_H

#include "Binary.h"

#include <bitset>
#include <memory>

namespace rseqcc::tool {

/// Registers go by their DWARF numbers, which all widths of one share.
using RegisterSet = std::bitset<128>;

/// Base + Addend, or the word at that address if Loaded.
struct Value {
  std::optional<unsigned> Base;
  uint64_t Addend = 0;
  bool Loaded = false;
};

enum class Flow : std::uint8_t {
  Next,
  Branch,
  Jump,
  Call,
  SystemCall,
  /// A return or a trap.
  Stop
};

struct Instruction {
  uint64_t end() const { return Address + Size; }
  bool fallsThrough() const { return Goes != Flow::Jump && Goes != Flow::Stop; }

  uint64_t Address = 0;
  uint64_t Size = 0;
  Flow Goes = Flow::Next;
  /// Where a direct branch, jump or call leads.
  std::optional<uint64_t> Target;

  RegisterSet Reads;
  RegisterSet Writes;
  /// What it writes to its register, if that could be a step to an address.
  std::optional<Value> Result;

  bool Loads = false;
  bool Stores = false;
  /// The memory operand, if any: equal for two instructions that access one
  /// address, as long as PlaceRegisters are not written between them.
  std::string Place;
  RegisterSet PlaceRegisters;
  /// Reads, but for those that only form the address.
  RegisterSet Operands;
  /// What a plain 64-bit store stores.
  std::optional<Value> StoredWord;
};

/// What the kernel and the calling convention fix for one target.
struct Conventions {
  uint32_t Signature;
  unsigned StackPointer;
  std::optional<unsigned> GlobalPointer;
  RegisterSet Arguments;
  RegisterSet KeptByCalls;
  /// The stack and frame pointers.
  RegisterSet Frame;
};

class Decoder {
public:
  static llvm::Expected<std::unique_ptr<Decoder>> create(const Binary &File);
  virtual ~Decoder() = default;

  virtual const Conventions &conventions() const = 0;
  virtual std::optional<Instruction> decode(uint64_t Address) const = 0;
  /// A faster decode that stops at Target.
  virtual std::optional<Instruction> decodeFlow(uint64_t Address) const = 0;
  virtual std::string text(uint64_t Address) const = 0;
  virtual std::string registerName(unsigned Register) const = 0;
};

} // namespace rseqcc::tool

#endif
