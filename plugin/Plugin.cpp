//===- Plugin.cpp - What -fplugin and -fpass-plugin load ------------------===//

#include "Attribute.h"
#include "Compat.h"
#include "Compiler.h"
#include "Frontend.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "clang/Basic/Version.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include RSEQCC_PASS_PLUGIN_HEADER

#include <cstdio>
#include <cstdlib>

using namespace clang;
using namespace rseqcc;

namespace {

Options FromCommandLine;
bool HasAction = false;

/// With -save-temps another process optimises, and runs no plugin action.
class TripWireSetter : public ASTConsumer {
public:
  explicit TripWireSetter(CompilerInstance &Clang) : Clang(Clang) {}

  void HandleTranslationUnit(ASTContext &Context) override {
    if (!sawCriticalAttribute() || !Clang.getCodeGenOpts().DisableLLVMPasses)
      return;
    auto *Text = clang::StringLiteral::Create(
        Context, TripWire, StringLiteralKind::Ordinary, /*Pascal=*/false,
        Context.getStringLiteralArrayType(Context.CharTy, TripWire.size()),
        SourceLocation());
    Clang.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(FileScopeAsmDecl::Create(
        Context, Context.getTranslationUnitDecl(), Text, {}, {})));
  }

private:
  CompilerInstance &Clang;
};

class Action : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &Clang,
                 const std::vector<std::string> &Arguments) override {
    DiagnosticsEngine &Engine = Clang.getDiagnostics();
    for (const std::string &Argument : Arguments) {
      if (Argument == "abort-points")
        FromCommandLine.AbortPoints = true;
      else
        Engine.Report(Engine.getCustomDiagID(
            DiagnosticsEngine::Error,
            "unknown rseqcc plugin argument '%0'; the only one is "
            "'abort-points'"))
            << Argument;
    }
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Clang,
                                                 StringRef) override {
    HasAction = true;
    installCompiler(Clang, FromCommandLine);
    return std::make_unique<TripWireSetter>(Clang);
  }
};

/// Another major version lays its objects out differently, so this runs before
/// anything touches one.
void requireMatchingClang() {
  const std::string Host = getClangFullCPPVersion();
  const char *Version = std::strstr(Host.c_str(), "Clang ");
  const long Major =
      Version ? std::strtol(Version + std::strlen("Clang "), nullptr, 10) : 0;
  if (Major == CLANG_VERSION_MAJOR)
    return;
  std::fprintf(stderr,
               "error: the rseqcc plugin was built for Clang %d, but this is "
               "Clang %ld; use clang-%d, or build the plugin for this one\n",
               CLANG_VERSION_MAJOR, Major, CLANG_VERSION_MAJOR);
  std::_Exit(EXIT_FAILURE);
}

__attribute__((constructor(101))) void load() {
  requireMatchingClang();
  registerAttribute();
  static const FrontendPluginRegistry::Add<Action> Entry(
      "rseqcc", "compiles critical functions into restartable sequences");
}

} // namespace

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "rseqcc", RSEQCC_VERSION,
          [](llvm::PassBuilder &Builder) {
            // Clang calls this first, but the action's passes report better.
            if (!HasAction)
              registerPasses(Builder, {FromCommandLine, nullptr});
          }};
}
