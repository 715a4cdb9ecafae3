// The command line of the rseqcc program.
#include "Tool.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace rseqcc::tool {

Status fail(const Twine &Message) {
  outs().flush();
  WithColor::error(errs(), "rseqcc") << Message << '\n';
  return Status::CannotRun;
}

bool isReadableFile(const std::string &Path) {
  sys::fs::file_status Info;
  std::error_code Problem = sys::fs::status(Path, Info);
  // A device or a pipe might never end.
  if (!Problem && !sys::fs::is_regular_file(Info)) {
    fail(Path + ": not a regular file");
    return false;
  }
  sys::fs::file_t File = sys::fs::kInvalidFile;
  Problem = sys::fs::openFileForRead(Path, File);
  if (!Problem)
    Problem = sys::fs::closeFile(File);
  if (Problem)
    fail(Path + ": " + Problem.message());
  return !Problem;
}

/// Returns the folder beside this program's that holds File: Installed, or else
/// the one of a build tree.
static std::string folderWith(StringRef File, StringRef Installed,
                              StringRef Built) {
  const std::string Program = sys::fs::getMainExecutable("rseqcc", nullptr);
  SmallString<128> Path;
  for (const StringRef Folder : {Installed, Built}) {
    Path = sys::path::parent_path(Program);
    sys::path::append(Path, Folder);
    sys::path::remove_dots(Path, true);
    if (sys::fs::exists(Path + "/" + File))
      break;
  }
  return std::string(Path);
}

std::string includeFolder() {
  return folderWith("rseqcc/rseqcc.h", RSEQCC_INCLUDE_DIR, "../include");
}

std::string pluginPath() {
  return folderWith("rseqcc.so", RSEQCC_LIBRARY_DIR, "../lib") + "/rseqcc.so";
}

std::string counted(size_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

namespace {

constexpr const char *Overview =
    "inspects restartable sequences\n\n"
    "check and explain take compiler flags after '--', or else from a\n"
    "compile_commands.json. The exit code is 0 if all is well, 1 if faults "
    "were\n"
    "found, and 2 if the command could not be carried out.\n";

/// Owns the options, which register themselves with LLVM's parser.
struct CommandLine {
  cl::OptionCategory Category{"rseqcc options"};
  cl::SubCommand Check{"check", "Report the plugin's errors without building"};
  cl::SubCommand Doctor{"doctor", "Say what this machine offers, and lacks"};
  cl::SubCommand Explain{"explain",
                         "Show critical functions beside their assembly"};
  cl::SubCommand Verify{"verify", "Check the sequences in ELF files"};

  cl::list<std::string> Sources{cl::Positional, cl::desc("FILE... [-- FLAGS]"),
                                cl::sub(Check), cl::cat(Category)};
  cl::opt<std::string> Source{cl::Positional, cl::desc("FILE [-- FLAGS]"),
                              cl::sub(Explain), cl::cat(Category)};
  cl::list<std::string> Binaries{cl::Positional, cl::desc("BINARY..."),
                                 cl::sub(Verify), cl::cat(Category)};
  cl::opt<std::string> BuildPath{
      "p",
      cl::desc("The folder that holds compile_commands.json"),
      cl::value_desc("BUILD_DIR"),
      cl::sub(Check),
      cl::sub(Explain),
      cl::cat(Category)};
  cl::opt<std::string> Target{
      "target",
      cl::desc("Compile for x86_64, aarch64, riscv64 or a triple"),
      cl::value_desc("ARCH"),
      cl::sub(Check),
      cl::sub(Explain),
      cl::cat(Category)};
  cl::opt<std::string> Function{
      "function", cl::desc("Show only the functions with this name"),
      cl::value_desc("NAME"), cl::sub(Explain), cl::cat(Category)};
  cl::opt<bool> Json{"json", cl::desc("Print JSON"), cl::sub(Explain),
                     cl::cat(Category)};
  cl::opt<bool> List{"list", cl::desc("Print a line for every sequence"),
                     cl::sub(Verify), cl::cat(Category)};
  cl::opt<bool> Require{"require-sequences",
                        cl::desc("Fail on a file that has no sequences"),
                        cl::sub(Verify), cl::cat(Category)};
};

Status run(ArrayRef<const char *> Arguments) {
  CommandLine Line;
  for (cl::SubCommand *Command : cl::getRegisteredSubcommands())
    cl::HideUnrelatedOptions({&Line.Category, &getColorCategory()}, *Command);
  cl::SetVersionPrinter([](raw_ostream &Out) {
    Out << "rseqcc " RSEQCC_VERSION " for Clang " LLVM_VERSION_STRING "\n";
  });

  const ArrayRef<const char *> Ours =
      Arguments.take_until([](StringRef Word) { return Word == "--"; });
  if (!cl::ParseCommandLineOptions(static_cast<int>(Ours.size()), Ours.data(),
                                   Overview, &errs()))
    return Status::CannotRun;
  CompileOptions How{
      Line.BuildPath, Ours.size() != Arguments.size(), {}, Line.Target};
  if (How.HasFlags)
    How.Flags.assign(Arguments.begin() + Ours.size() + 1, Arguments.end());

  if (Line.Verify) {
    // Here, as for most programs, "--" only ends the options.
    std::vector<std::string> Files = Line.Binaries;
    append_range(Files, How.Flags);
    return Files.empty() ? fail("verify needs a binary")
                         : verify(Files, {Line.List, Line.Require});
  }
  if (Line.Doctor)
    return doctor();
  if (!Line.Check && !Line.Explain)
    return fail("no command given; see 'rseqcc --help'");
  if (Line.Sources.empty() && Line.Source.empty())
    return fail("no source file given");
  if (How.HasFlags && !How.BuildPath.empty())
    return fail("give either -p or flags after '--', not both");
  return Line.Check ? check(Line.Sources, How)
                    : explain(Line.Source, How, {Line.Function, Line.Json});
}

} // namespace
} // namespace rseqcc::tool

int main(int Count, const char **Arguments) {
  const InitLLVM Process(Count, Arguments);
  setBugReportMsg(
      "This is a bug in rseqcc. Please report it with the input.\n");
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllDisassemblers();
  InitializeAllAsmParsers();
  InitializeAllAsmPrinters();
  return static_cast<int>(rseqcc::tool::run(ArrayRef(Arguments, Count)));
}
