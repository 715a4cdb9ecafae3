//===- Place.h - Addresses taken apart, and whether two overlap -----------===//

#ifndef RSEQCC_PLUGIN_PLACE_H
#define RSEQCC_PLUGIN_PLACE_H

#include "llvm/IR/DataLayout.h"
#include "llvm/IR/IRBuilder.h"

#include <optional>

namespace rseqcc {

/// The bytes at Root + Terms + Offset.
struct Place {
  struct Term {
    llvm::Value *Variable;
    unsigned Extension; ///< The cast that widens the variable, or 0
    int64_t Scale;
    /// What the term can add, since it stays inside its array.
    std::optional<int64_t> Least, Most;
  };

  Place(llvm::Value *Pointer, std::optional<uint64_t> Size,
        const llvm::DataLayout &);

  bool hasSameRoot(const Place &) const;
  /// Whether the two differ by a constant.
  bool hasSameBase(const Place &) const;
  bool covers(const Place &Inner) const;

  llvm::Value *Root;
  llvm::SmallVector<Term, 2> Terms;
  int64_t Offset = 0;
  std::optional<uint64_t> Size;
  /// If the size is not known, the most that it can be.
  std::optional<uint64_t> Reach;
};

enum class Overlap : uint8_t {
  No,
  Exactly,
  Perhaps, ///< In one object, and not provably apart
  Unknown, ///< Through unrelated pointers
};

Overlap overlap(const Place &, const Place &);

inline bool meetInOneObject(const Place &A, const Place &B) {
  const Overlap Answer = overlap(A, B);
  return Answer == Overlap::Exactly || Answer == Overlap::Perhaps;
}

/// One read or write by an instruction. A copy makes one of each.
struct Access {
  llvm::Instruction *Inst;
  llvm::Value *Pointer;
  Place Where;
  bool Writes;
};

llvm::SmallVector<Access, 2> accessesOf(llvm::Instruction &);

/// The addresses that a write stores, tagged or packed as may be.
llvm::SmallVector<Place, 2> addressesStoredBy(const llvm::Instruction &);

/// The local variable that a pointer leads into, or null.
const llvm::AllocaInst *localBehind(const llvm::Value *Pointer);

/// The users of a pointer and of the pointers computed from it.
llvm::SmallVector<const llvm::Use *> usesOfAddress(const llvm::Value *);

/// What a call of Marker::Slot says of its object.
struct SlotLayout {
  static std::optional<SlotLayout> of(const llvm::Value *);
  uint64_t Size, Align, Stride;
};

/// What a call of Marker::Slot returns, given a handle that is ready.
llvm::Value *slotAddress(llvm::IRBuilderBase &, llvm::Value *Handle,
                         const llvm::CallBase &Slot);

} // namespace rseqcc

#endif
