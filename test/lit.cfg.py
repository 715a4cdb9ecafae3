"""Configures lit. Run as `lit test --param build=BUILD_DIR --param llvm=PREFIX`."""

import os

import lit.formats

source = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
build = os.path.abspath(lit_config.params.get("build", f"{source}/build"))
llvm = lit_config.params["llvm"]

config.name = "rseqcc"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = f"{source}/test"
config.test_exec_root = f"{build}/test"
config.environment["PATH"] = os.pathsep.join(
    [f"{build}/bin", f"{llvm}/bin", os.environ["PATH"]]
)

plugin = f"{build}/lib/rseqcc.so"
include = f"-I{source}/runtime/include -I{source}/test/Inputs"
config.substitutions += [
    ("%cxx", f"clang++ -fplugin={plugin} {include}"),
    ("%cc", f"clang -fplugin={plugin} {include}"),
    ("%include", include),
    ("%plugin", plugin),
    ("%runtime", f"{build}/lib/librseqcc.a -pthread"),
    ("%build", build),
    ("%root", source),
]
