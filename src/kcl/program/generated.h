#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "doc/value.h"
#include "kcl/program/program.h"
#include "report/finding.h"
#include "report/rule.h"

/// Dependencies that are on no disk, and are written in memory as the code names their schemas.
namespace crosscheck::kcl {

inline const report::Rule kUncertainModelRule(
    {.id = "kcl/uncertain-model",
     .meaning = "The code does not fit a generated model, which may not be the one that it is built with.",
     .fix = "Pin the provider's version, or generate the project's models with its own tool."});

/// The file that declares a schema, or why there is none.
struct GeneratedFile {
  /// Zero if there is none. It imports the dependency's other packages by their paths within it.
  FileId id = 0;
  /// The schemas that it uses of other files in its package.
  std::vector<std::string> needs;
  /// Without a file, why. With one, why it may differ from the real one, if it may.
  std::string problem;
  std::string remedy;
};

/// Called from several threads.
class PackageGenerator {
 public:
  PackageGenerator() = default;
  PackageGenerator(const PackageGenerator&) = delete;
  PackageGenerator& operator=(const PackageGenerator&) = delete;
  virtual ~PackageGenerator() = default;

  /// `package` is a dotted path within the dependency. Schemas that share a file give the same id.
  virtual GeneratedFile declare(std::string_view package, std::string_view schema) const = 0;
};

/// Nobody can open generated text, so these move each place in it to the user's code that led there.
void point_at_users_code(const Program& program, report::Finding& finding);
void point_at_users_code(const Program& program, doc::Value& document);

/// The same for an error. If an uncertain file has a part in it, it becomes a `kcl/uncertain-model` warning.
void attribute_error(const Program& program, report::Finding& error);

/// The same for the type checker's errors. Returns whether the code is unchecked rather than wrong.
bool attribute_type_errors(const Program& program, report::Findings& errors);

}  // namespace crosscheck::kcl
