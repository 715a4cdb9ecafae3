//===- Target.h - What an architecture must describe ----------------------===//
//
// The compiler knows operations and nothing of instructions. An architecture is
// a table from operation and width to assembly text. See docs/porting.md.
//
//===----------------------------------------------------------------------===//

#ifndef RSEQCC_ARCH_TEMPLATES_TARGET_H
#define RSEQCC_ARCH_TEMPLATES_TARGET_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/TargetParser/Triple.h"

#include <array>
#include <cstdint>
#include <string>

namespace rseqcc {

/// Operations, with their result `d` and their sources `a`, `b`, `c` and `e`.
/// Arithmetic needs only 64-bit rows, and uses 32-bit ones where they exist.
/// The bits of a register above its value's width may hold anything.
enum class Op : uint8_t {
  // The frame. Its rows may branch to {cold}.
  AreaOffset, ///< d = the area's offset from the thread pointer; a = gates
  Abort,      ///< Jump from the abort stub to {cold}
  Descriptor, ///< d = the address of {descriptor}
  /// Arm with the descriptor c, then {start}, then d = 16 bits of cpu_id.
  /// a = the offset, b = gates. A row may name {descriptor} and take zero as c.
  EnterCpu,
  EnterCid, ///< The same for the concurrency id; cold if unregistered
  Gate,     ///< Cold unless gate b of the gates a is open
  Slot,     ///< d = gate b of a + the handle at c; cold unless it carries
  /// Optional. d = the handle at c; cold unless it has a bit in common with
  /// gate b of a. Loops use it, so that no address waits for the gate.
  Handle,

  Copy,       ///< d = a
  Constant,   ///< d = the immediate a
  Jump,       ///< Go to {l}
  Branch,     ///< Go to {l} if a {cc} b
  BranchZero, ///< Go to {l} if a {cc} 0, for equal and not equal
  BranchMask, ///< Optional. Go to {l} if (a & b) {cc} 0, likewise
  Compare,    ///< Optional. d = a {cc} b ? 1 : 0
  Select,     ///< d = c {cc} e ? b : a. The width is that of c and e

  // Memory at a. Loads zero-extend, and the last line of a store must be it.
  Load,
  LoadSigned, ///< Optional
  LoadAcquire,
  LoadSeqCst,
  Store, ///< Store b
  StoreRelease,
  StorePair, ///< Optional. Store b and c with one instruction
  StorePairRelease,
  AddTo, ///< Optional, with the next four. Update a by b in one instruction
  SubFrom,
  AndTo,
  OrTo,
  XorTo,
  CopyBlock, ///< Optional. Copy 16 bytes from b to a
  FenceAcquire,
  FenceRelease, ///< Also orders as FenceAcquire does
  FenceSeqCst,
  Prefetch, ///< Optional, with the next
  PrefetchWrite,
  CycleCounter,
  SteadyCounter,

  // d = a op b
  Add,
  AddShifted, ///< Optional. d = a + (b << c)
  Sub,
  Mul,
  MulHigh, ///< The upper half of the unsigned product
  UDiv,
  SDiv,
  URem,
  SRem,
  And,
  Or,
  Xor,
  Shl,
  LShr,
  AShr,
  ZeroExtend, ///< Optional, with the next. From the row's width to 64 bits
  SignExtend,
  RotateRight, ///< Optional, with the next four
  ByteSwap,
  CountOnes,
  CountLeadingZeros,
  CountTrailingZeros,

  // Floating point. The width is that of the floating-point operand.
  FCopy,
  FLoad,
  FStore,
  FAdd,
  FSub,
  FMul,
  FDiv,
  FSqrt,
  FEqual, ///< d = a == b ? 1 : 0, and likewise the next two
  FLess,
  FLessEqual,
  FResize, ///< To the row's width from the other
  FToBits,
  FFromBits,
  FToSigned, ///< To a 64-bit integer
  FFromSigned,
};
constexpr size_t OpCount = static_cast<size_t>(Op::FFromSigned) + 1;

/// One way to perform an operation. The first row that fits is used.
///
/// `Form` has a letter for each source:
///   r  a register              m  an address that fitsAddress accepts
///   b  an address in a register   s  the address of a symbol
///   l  a load, which the instruction performs itself with acquire order
///   any other letter: an immediate that fitsImmediate accepts
///
/// `Text` separates instructions with `;` and has these placeholders:
///   {d} {a} {b} {c} {e}  the result and the sources, at the row's width
///   {t} {u}   scratch registers    {a:X}  with LLVM's operand modifier X
///   {#a}      a bare number        {-a}   an immediate, negated
///   {s}       Target::Suffixes     {w}    "w" at 32 bits   {f}  "s" or "d"
///   {cc} {!cc}  the condition and its opposite     {z}  "z" or "nz"
///   {l} {cold} {start} {descriptor}   labels
struct Row {
  enum Flag : uint8_t {
    Plain = 0,
    Tied = 1,  ///< The result replaces a, so the text has only {d}
    Early = 2, ///< The result is written before the last source is read
    Flags = 4, ///< Leaves what Target::BranchOnFlags tests of the result
  };

  Op Operation;
  unsigned Widths; ///< Any of 8 | 16 | 32 | 64
  llvm::StringRef Form;
  llvm::StringRef Text;
  unsigned Traits = Plain;
  /// A target feature, or "absolute" for code at a fixed low address.
  llvm::StringRef Feature = {};
  /// Registers, separated by commas, that the text names itself.
  llvm::StringRef Clobbers = {};
  /// Shorter text for when the result is given the register of a.
  llvm::StringRef InPlace = {};
};

/// Base + (Index << Shift) + Offset, or Symbol + Offset.
struct AddressShape {
  bool IsSymbol = false;
  bool HasIndex = false;
  unsigned Shift = 0;
  int64_t Offset = 0;
};

struct Target {
  llvm::StringRef Name;
  llvm::ArrayRef<Row> Rows;

  /// How many registers one asm statement may use in every build mode.
  unsigned IntegerRegisters;
  unsigned FloatRegisters;
  /// Those of them that a function may use without saving them.
  unsigned FreeRegisters;
  /// What the names of float registers start with, where rows clobber any.
  llvm::StringRef FloatPrefix;
  llvm::StringRef FloatConstraint;
  llvm::StringRef SymbolConstraint;
  llvm::StringRef SymbolModifier;
  /// Constraints for what every sequence clobbers besides memory.
  llvm::StringRef Clobbers;

  /// By width: 8, 16, 32 and 64 bits.
  std::array<llvm::StringRef, 4> Suffixes;
  std::array<llvm::StringRef, 4> IntegerModifiers;
  std::array<llvm::StringRef, 4> FloatModifiers;
  /// For eq, ne, ugt, uge, ult, ule, sgt, sge, slt and sle.
  std::array<llvm::StringRef, 10> Conditions;
  llvm::StringRef ImmediatePrefix;
  /// Replaces BranchZero right after a row marked Flags. May be empty.
  llvm::StringRef BranchOnFlags;

  /// 32-bit arithmetic fills the upper half with the sign, not with zeros.
  bool SignExtendsWords;
  bool HasFastUnalignedAccess;
  /// An intrinsic that means CycleCounter here. May be empty.
  llvm::StringRef CycleCounterIntrinsic;

  /// Directives that end in the four bytes which the kernel checks.
  llvm::StringRef Signature;
  /// The stub follows its function, where no linker veneer can come between.
  bool KeepsStubNear;

  bool (*fitsImmediate)(char Letter, int64_t Value, unsigned Bits);
  bool (*fitsAddress)(const AddressShape &Shape, unsigned Bits);
  std::string (*printAddress)(const AddressShape &Shape, llvm::StringRef Base,
                              llvm::StringRef Index);
};

const Target &x86Target();
const Target &aarch64Target();
const Target &riscv64Target();

/// Null if there is no table for the triple.
const Target *findTarget(const llvm::Triple &Triple);

/// The supported targets, for a message.
llvm::StringRef supportedTargets();

} // namespace rseqcc

#endif
