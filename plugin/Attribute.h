//===- Attribute.h - What the front end leaves for the passes -------------===//

#ifndef RSEQCC_PLUGIN_ATTRIBUTE_H
#define RSEQCC_PLUGIN_ATTRIBUTE_H

#include "llvm/ADT/StringRef.h"

namespace rseqcc {

/// The annotation, and later the function attribute, of a critical function.
constexpr llvm::StringLiteral CriticalTag = "rseqcc.critical";

/// File-scope assembly that fails the build unless the passes remove it.
constexpr llvm::StringLiteral TripWire =
    ".error \"the rseqcc plugin did not run: with -save-temps, pass "
    "-fpass-plugin=rseqcc.so as well as -fplugin=rseqcc.so\"";

/// Must come before Clang parses its first attribute.
void registerAttribute();

/// Whether this process has parsed the attribute.
bool sawCriticalAttribute();

} // namespace rseqcc

#endif
