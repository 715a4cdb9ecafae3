// Checks one sequence. The rules come from the kernel's interface and use
// nothing of the compiler, so that a mistake there is not repeated here.
//
// Machine code does not say which registers are inputs or which store is the
// commit. Those two rules report only what a restart demonstrably gets wrong.
#include "Rules.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

#include <set>

using namespace llvm;

namespace rseqcc::tool {
namespace {

constexpr uint64_t DescriptorAlignment = 32;
constexpr uint64_t MaxRangeBytes = 1 << 20;
/// How far the code that follows an abort is searched.
constexpr size_t MaxAbortPath = 1 << 14;

class Checker {
public:
  Checker(const Binary &File, const Decoder &Code, const CodeMap &Map,
          const Descriptor &Sequence)
      : File(File), Code(Code), Map(Map), Sequence(Sequence) {}

  Verdict run() {
    checkFields();
    checkStub();
    if (!decodeRange())
      return Result;
    checkArming();
    checkInstructions();
    checkEntries();
    checkInputs();
    checkCommit();
    Result.InstructionCount = Range.size();
    Result.EndsInStore = last().Stores;
    return Result;
  }

private:
  Finding &report(StringRef Rule, uint64_t Address, const Twine &Message) {
    return Result.Findings.emplace_back(Finding{Rule, Address, Message.str()});
  }

  static void addNote(Finding &F, uint64_t Address, const Twine &Note) {
    F.NoteAddress = Address;
    F.Note = Note.str();
  }

  const Instruction &last() const { return Range.rbegin()->second; }

  const Instruction *inRange(uint64_t Address) const {
    auto Found = Range.find(Address);
    return Found != Range.end() ? &Found->second : nullptr;
  }

  /// Where control can go within the function.
  static SmallVector<uint64_t, 2> successors(const Instruction &I) {
    SmallVector<uint64_t, 2> Next;
    if (I.fallsThrough())
      Next.push_back(I.end());
    if (I.Target && I.Goes != Flow::Call)
      Next.push_back(*I.Target);
    return Next;
  }

  void checkFields() {
    if (Sequence.Address % DescriptorAlignment != 0)
      report("layout", Sequence.Address,
             "the descriptor is not aligned to 32 bytes");
    if (Sequence.Version != 0)
      report("layout", Sequence.Address,
             "the version is " + Twine(Sequence.Version) + ", not 0");
    if (Sequence.Flags != 0)
      report("layout", Sequence.Address,
             "the flags are " + Twine(Sequence.Flags) + ", not 0");
  }

  void checkStub() {
    if (!File.isCode(Sequence.Abort)) {
      report("stub", Sequence.Address, "the abort address is not in code");
      return;
    }
    if (Sequence.contains(Sequence.Abort))
      report("stub", Sequence.Abort, "the abort stub is inside the range");
    if (!isSigned(File, Code, Sequence.Abort))
      report("signature", Sequence.Abort,
             "the abort stub does not follow the signature 0x" +
                 utohexstr(Code.conventions().Signature, true));
  }

  bool decodeRange() {
    auto Refuse = [&](uint64_t Address, const Twine &Message) {
      report("layout", Address, Message);
      return false;
    };
    if (!File.isCode(Sequence.Start))
      return Refuse(Sequence.Address, "the start address is not in code");
    if (Sequence.Length == 0)
      return Refuse(Sequence.Start, "the range is empty");
    if (Sequence.Length > File.bytesAt(Sequence.Start).size())
      return Refuse(Sequence.Start, "the range runs past its section's end");
    if (Sequence.Length > MaxRangeBytes)
      return Refuse(Sequence.Start, "the range is longer than 1 MiB");
    for (uint64_t At = Sequence.Start; At != Sequence.end();
         At = last().end()) {
      std::optional<Instruction> I = Code.decode(At);
      if (!I)
        return Refuse(At,
                      "the range holds bytes that are no known instruction");
      if (I->end() > Sequence.end())
        return Refuse(At, "the range ends inside an instruction");
      Range.emplace(At, std::move(*I));
    }
    return true;
  }

  /// With anything between the two, the kernel could find the thread outside
  /// the range and disarm it.
  void checkArming() {
    const std::optional<uint64_t> Before = Map.fallsInto(Sequence.Start);
    const std::optional<Instruction> Store =
        Before ? Code.decode(*Before) : std::nullopt;
    if (!Store || !Store->StoredWord) {
      report("arming", Before.value_or(Sequence.Start),
             "the range does not directly follow a 64-bit store of its "
             "descriptor's address");
      return;
    }
    ArmingReads = Store->Reads;
    const std::optional<uint64_t> Stored =
        Map.evaluate(*Store->StoredWord, Store->Address);
    if (!Stored)
      report("arming", Store->Address,
             "the value stored before the range is not known to be its "
             "descriptor's address");
    else if (*Stored != Sequence.Address)
      report("arming", Store->Address,
             "the range is armed with " + File.describe(*Stored) +
                 ", but its descriptor is " + File.describe(Sequence.Address));
  }

  void checkInstructions() {
    for (const auto &[Address, I] : Range) {
      if (I.Goes == Flow::Call)
        report("call", Address, "a call inside the range");
      else if (I.Goes == Flow::SystemCall)
        report("call", Address, "a system call inside the range");
      else if (I.Goes != Flow::Stop && &I != &last() &&
               I.Writes[Code.conventions().StackPointer])
        report("stack", Address,
               "the stack pointer moves, and an abort does not restore it");
    }
  }

  void checkEntries() {
    for (const CodeMap::Edge &E :
         Map.edgesInto(Sequence.Start, Sequence.end())) {
      if (Sequence.contains(E.From) && inRange(E.To))
        continue;
      const char *Message = "a jump into the middle of the range";
      if (Sequence.contains(E.From))
        Message = "a jump into the middle of an instruction";
      else if (E.To == Sequence.Start)
        Message = "a jump to the start of the range, which skips arming it";
      report("entry", E.From, Message);
    }
  }

  /// Returns the instructions that an attempt reaches before it passes one for
  /// which Blocks holds.
  std::vector<const Instruction *>
  reachedBefore(function_ref<bool(const Instruction &)> Blocks) const {
    std::vector<const Instruction *> Reached;
    std::set<uint64_t> Seen;
    SmallVector<uint64_t> Work = {Sequence.Start};
    while (!Work.empty()) {
      const Instruction *I = inRange(Work.pop_back_val());
      if (!I || !Seen.insert(I->Address).second)
        continue;
      Reached.push_back(I);
      if (!Blocks(*I))
        Work.append(successors(*I));
    }
    return Reached;
  }

  /// An input is a register that arming or the range reads before writing it.
  bool isInput(unsigned Register) const {
    auto Writes = [&](const Instruction &I) { return I.Writes[Register]; };
    return ArmingReads[Register] ||
           any_of(reachedBefore(Writes),
                  [&](const Instruction *I) { return I->Reads[Register]; });
  }

  /// Where a value is, just before the instruction at Address: in Register, or
  /// in a Slot of the stack frame if that is not empty.
  struct Holder {
    uint64_t Address;
    unsigned Register;
    std::string Slot = {};

    bool operator<(const Holder &Other) const {
      return std::tie(Address, Register, Slot) <
             std::tie(Other.Address, Other.Register, Other.Slot);
    }
  };

  /// Adds the places where the value is after I, or returns false if I uses it.
  /// Compilers copy and spill dead values, so passing one on is not yet a use.
  bool follow(const Instruction &I, const Holder &H,
              SmallVectorImpl<Holder> &After) const {
    const Conventions &Rules = Code.conventions();
    const bool InSlot = !H.Slot.empty();
    if (!InSlot && I.PlaceRegisters[H.Register])
      return false;
    if (InSlot ? I.Loads && I.Place == H.Slot : I.Operands[H.Register]) {
      const bool Spills = I.Stores && !I.Loads && I.PlaceRegisters.any() &&
                          (I.PlaceRegisters & ~Rules.Frame).none();
      if (inRange(I.Address) || I.Goes != Flow::Next ||
          (!Spills && (I.Stores || I.Writes.none())))
        return false;
      if (Spills)
        After.push_back({I.end(), 0, I.Place});
      for (unsigned R = 0; !Spills && R < I.Writes.size(); ++R)
        if (I.Writes[R])
          After.push_back({I.end(), R});
    }

    bool Survives =
        InSlot ? !I.Stores || I.Place != H.Slot : !I.Writes[H.Register];
    if (I.Goes == Flow::Call && !InSlot) {
      Survives = Rules.KeptByCalls[H.Register];
      if (I.Target && Rules.Arguments[H.Register])
        After.push_back({*I.Target, H.Register});
    }
    if (Survives)
      for (const uint64_t Next : successors(I))
        After.push_back({Next, H.Register, H.Slot});
    return true;
  }

  /// Finds an instruction that uses what an abort leaves in Register. One that
  /// serves to arm the range often goes on to carry a result, on paths that no
  /// abort can take, so for it only the next attempt counts.
  std::optional<uint64_t> findUseAfterAbort(unsigned Register) const {
    std::set<Holder> Seen;
    SmallVector<Holder> Work = {{Sequence.Abort, Register}};
    while (!Work.empty() && Seen.size() < MaxAbortPath) {
      const Holder H = Work.pop_back_val();
      const std::optional<Instruction> I =
          Seen.insert(H).second ? Code.decode(H.Address) : std::nullopt;
      if (!I || follow(*I, H, Work))
        continue;
      if (!ArmingReads[Register] || inRange(I->Address) ||
          I->end() == Sequence.Start)
        return H.Address;
    }
    return std::nullopt;
  }

  /// Nothing aborts after the last instruction, so that may write anything.
  void checkInputs() {
    RegisterSet Checked;
    Checked.set(Code.conventions().StackPointer);
    for (const auto &[Address, I] : drop_end(Range)) {
      const RegisterSet Fresh = I.Writes & ~Checked;
      Checked |= Fresh;
      for (unsigned R = 0; Fresh.any() && R < Fresh.size(); ++R) {
        if (!Fresh[R] || !isInput(R))
          continue;
        if (const std::optional<uint64_t> Use = findUseAfterAbort(R))
          addNote(
              report("input", Address,
                     "input " + Code.registerName(R) +
                         " is overwritten, and an abort does not restore it"),
              *Use, "it is used here after an abort");
      }
    }
  }

  /// Finds the stores that put a value computed from Load back in its place.
  void findUpdates(const Instruction &Load, std::set<uint64_t> &Updates) const {
    // The registers that may hold such a value before each instruction.
    std::map<uint64_t, RegisterSet> Derived;
    SmallVector<uint64_t> Work;
    auto Propagate = [&](const Instruction &From, const RegisterSet &Set) {
      if ((From.Writes & Load.PlaceRegisters).any())
        return;
      for (const uint64_t Next : successors(From))
        if (inRange(Next) && (Set & ~Derived[Next]).any()) {
          Derived[Next] |= Set;
          Work.push_back(Next);
        }
    };
    for (Propagate(Load, Load.Writes); !Work.empty();) {
      const Instruction &I = *inRange(Work.pop_back_val());
      const RegisterSet Before = Derived[I.Address];
      const bool Depends = (I.Operands & Before).any();
      if (Depends && I.Stores && I.Place == Load.Place)
        Updates.insert(I.Address);
      Propagate(I, Depends ? Before | I.Writes : Before & ~I.Writes);
    }
  }

  /// Whether the range's end follows Store with no decision or access between.
  bool onlyIdlesAfter(const Instruction &Store) const {
    uint64_t Address = Store.end();
    for (size_t Steps = 0; Steps < Range.size(); ++Steps) {
      const Instruction *I = inRange(Address);
      if (!I)
        return Address == Sequence.end();
      if (I->Loads || I->Stores)
        return false;
      // A path without a commit may stage something and jump to the end.
      const bool SkipsTwin =
          I->Goes == Flow::Jump && last().Stores && last().Place == Store.Place;
      if (I->Goes != Flow::Next && !SkipsTwin)
        return false;
      Address = I->Target.value_or(I->end());
    }
    return false;
  }

  /// Finds the updates whose old value comes from before the attempt. After any
  /// other store it may not: a local struct is copied afresh, then changed.
  std::set<uint64_t> findLastingUpdates() const {
    std::set<uint64_t> Updates;
    for (const auto &[Address, I] : Range) {
      if (I.Loads && I.Stores)
        Updates.insert(Address);
      else if (I.Loads)
        findUpdates(I, Updates);
    }
    auto Overwrites = [&](const Instruction &I) {
      return I.Stores && Updates.count(I.Address) == 0;
    };
    std::set<uint64_t> Lasting;
    for (const Instruction *I : reachedBefore(Overwrites))
      if (Updates.count(I->Address) != 0)
        Lasting.insert(I->Address);
    return Lasting;
  }

  void checkCommit() {
    const std::set<uint64_t> Updates = findLastingUpdates();
    for (const auto &[Address, I] : drop_end(Range)) {
      if (!I.Stores)
        continue;
      if (Updates.count(Address) != 0)
        report("commit", Address,
               "this update is not the last instruction, so a restart would "
               "apply it twice");
      else if (onlyIdlesAfter(I))
        report("commit", Address,
               "the range goes on after its last store, so a restart could "
               "repeat a finished sequence");
    }
  }

  const Binary &File;
  const Decoder &Code;
  const CodeMap &Map;
  const Descriptor &Sequence;
  std::map<uint64_t, Instruction> Range;
  RegisterSet ArmingReads;
  Verdict Result;
};

} // namespace

bool isSigned(const Binary &File, const Decoder &Code, uint64_t Address) {
  const ArrayRef<uint8_t> Bytes = File.bytesAt(Address - sizeof(uint32_t));
  return Bytes.size() >= sizeof(uint32_t) &&
         support::endian::read32le(Bytes.data()) ==
             Code.conventions().Signature;
}

Verdict checkSequence(const Binary &File, const Decoder &Code,
                      const CodeMap &Map, const Descriptor &Sequence) {
  return Checker(File, Code, Map, Sequence).run();
}

} // namespace rseqcc::tool
