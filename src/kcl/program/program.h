#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "kcl/syntax/ast.h"
#include "kcl/version.h"

namespace crosscheck::kcl {

inline constexpr std::string_view kMainPackage = "__main__";

/// One `import` statement, resolved.
struct Import {
  enum class Kind : std::uint8_t { kUser, kStandard, kUnresolved };

  Kind kind = Kind::kUnresolved;
  /// The name that it binds: the alias, or the last part of the path.
  std::string name;
  /// The absolute dotted path: `math`, `models.app`, `k8s.api.core.v1`.
  std::string path;
  /// For kUser, an index into Program::packages.
  std::size_t package = 0;
  const ast::ImportStmt* statement = nullptr;
};

struct ProgramFile {
  FileId id{};
  /// Absolute. Inline code has the path that the official engine would give it.
  std::filesystem::path path;
  /// The statements to run: overrides (`-O`) are applied, and the main package's `name: Schema {...}` statements
  /// for one name are merged. Nothing else is desugared.
  const ast::Module* module = nullptr;
  /// In the order written.
  std::vector<Import> imports;
};

struct Package {
  /// kMainPackage, or the absolute dotted path.
  std::string path;
  /// Whether it comes from a dependency rather than from the module being compiled.
  bool external = false;
  /// In the order in which they run.
  std::vector<ProgramFile> files;
};

/// A file that a `PackageGenerator` wrote for the program.
struct GeneratedUse {
  FileId file = 0;
  /// The name in the user's code that called for it.
  Origin first_use;
  /// Why it may differ from the real file, if it may, and what would settle that.
  std::string doubt;
  std::string remedy;
};

/// Parsed packages with their imports resolved. Immutable once loaded.
struct Program {
  Version version{};
  /// The folder of the nearest kcl.mod, or of the first file.
  std::filesystem::path root;
  /// Of the dependencies that are imported.
  std::vector<std::filesystem::path> dependency_folders;
  /// The main package comes first.
  std::vector<Package> packages;
  std::vector<GeneratedUse> generated;
  /// Keeps the syntax trees alive; other programs may share them.
  std::vector<std::shared_ptr<const void>> storage;

  const Package& main() const { return packages.front(); }
};

}  // namespace crosscheck::kcl
