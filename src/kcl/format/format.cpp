#include "kcl/format/format.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "kcl/format/equivalence.h"
#include "kcl/format/printer.h"
#include "kcl/syntax/parser.h"

namespace crosscheck::kcl {
namespace {

void require_no_syntax_errors(const ast::Module& module) {
  if (module.errors.empty()) return;
  Error error(module.errors[0].message, module.origin_at(module.errors[0].begin));
  for (std::size_t i = 1; i < module.errors.size(); ++i) {
    error.related.push_back({module.origin_at(module.errors[i].begin), module.errors[i].message});
  }
  throw std::move(error);
}

void require_same_program(const ast::Module& before, const ast::Module& after) {
  std::optional<std::uint32_t> offset = format::first_difference(before, after);
  if (!offset && !after.errors.empty()) offset = 0;
  if (offset) {
    throw Error("this cannot be put in the official layout without changing its meaning", before.origin_at(*offset),
                "rewrite this statement in a simpler form; the file was left as it is");
  }
}

}  // namespace

std::string format_source(FileId file, std::string_view text, Version version, IndentStyle style) {
  const ast::Module module = parse_module(file, text, version);
  require_no_syntax_errors(module);
  std::string formatted = format::Printer(module, style).print();
  if (formatted == text) return formatted;
  // The official layout depends on where comments were, so its first result may not be its last.
  for (int pass = 1; pass < kMaxFormatPasses; ++pass) {
    const ast::Module result = parse_module(file, formatted, version);
    require_same_program(module, result);
    std::string again = format::Printer(result, style).print();
    if (again == formatted) return formatted;
    formatted = std::move(again);
  }
  throw Error(fmt::format("the layout is still changing after {} passes", kMaxFormatPasses), module.origin_at(0),
              "move comments that follow code onto lines of their own; the file was left as it is");
}

bool is_formatted(const ast::Module& module, std::string_view text, IndentStyle style) {
  return module.errors.empty() && format::Printer(module, style).print() == text;
}

bool is_formatted_by_any_version(std::string_view text, IndentStyle style) {
  return std::any_of(kAllVersions.begin(), kAllVersions.end(),
                     [&](Version version) { return is_formatted(parse_module(0, text, version), text, style); });
}

}  // namespace crosscheck::kcl
