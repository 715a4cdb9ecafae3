// The commands of the rseqcc program.
#ifndef RSEQCC_TOOL_TOOL_H
#define RSEQCC_TOOL_TOOL_H

#include "llvm/ADT/Twine.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace rseqcc::tool {

/// The exit codes, mildest first.
enum class Status : std::uint8_t { Clean, FaultsFound, CannotRun };

/// Prints an error about the command or its input.
Status fail(const llvm::Twine &Message);

/// Prints an error unless Path names a regular file that can be read.
bool isReadableFile(const std::string &Path);

/// Where the headers and the plugin that belong to this program should be.
std::string includeFolder();
std::string pluginPath();

/// Returns "1 sequence" or "2 sequences".
std::string counted(std::size_t Count, llvm::StringRef Noun);

inline bool startsWithAny(llvm::StringRef Text,
                          std::initializer_list<llvm::StringRef> Prefixes) {
  return std::any_of(Prefixes.begin(), Prefixes.end(),
                     [&](llvm::StringRef P) { return Text.starts_with(P); });
}

struct VerifyOptions {
  bool List = false;
  bool RequireSequences = false;
};

/// How to compile a source file.
struct CompileOptions {
  /// The folder of the compilation database, or empty to search for one.
  std::string BuildPath;
  /// Whether Flags take the place of a database.
  bool HasFlags = false;
  std::vector<std::string> Flags;
  /// Overrides the target of the compile command, unless empty.
  std::string Target;
};

struct ExplainOptions {
  std::string Function;
  bool Json = false;
};

Status verify(const std::vector<std::string> &Files, VerifyOptions Options);
Status check(const std::vector<std::string> &Files, const CompileOptions &How);
Status explain(const std::string &File, const CompileOptions &How,
               const ExplainOptions &Options);
Status doctor();

} // namespace rseqcc::tool

#endif
