#include "kcl/program/generated.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/ascii.h"

namespace crosscheck::kcl {
namespace {

const GeneratedUse* generated_at(const Program& program, Origin origin) {
  const auto found = std::find_if(program.generated.begin(), program.generated.end(),
                                  [&](const GeneratedUse& use) { return use.file == origin.file; });
  return found == program.generated.end() ? nullptr : &*found;
}

bool has_whole_word(std::string_view text, std::string_view word) {
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_alphanumeric(text[at - 1])) && (end == text.size() || !is_alphanumeric(text[end]))) return true;
  }
  return false;
}

bool names_a_schema_of(const Program& program, FileId id, std::string_view message) {
  for (const Package& package : program.packages) {
    for (const ProgramFile& file : package.files) {
      if (file.id != id) continue;
      return std::any_of(file.module->body.begin(), file.module->body.end(), [&](const ast::Stmt* statement) {
        const auto* schema = statement->try_as<ast::SchemaStmt>();
        return schema != nullptr && has_whole_word(message, schema->name.text);
      });
    }
  }
  return false;
}

bool has_part_in(const Program& program, FileId id, const report::Finding& error) {
  const auto is_there = [&](const Related& place) { return place.origin.file == id; };
  return error.origin.file == id || std::any_of(error.related.begin(), error.related.end(), is_there) ||
         (!error.is_assertion && names_a_schema_of(program, id, error.message));
}

void inherit_places(const Program& program, doc::Value& value, Origin around) {
  if (generated_at(program, value.slot()) != nullptr) value.set_slot(around);
  if (generated_at(program, value.origin()) != nullptr) value.set_origin(value.slot() ? value.slot() : around);
  const Origin own = value.origin() ? value.origin() : around;
  for (std::size_t i = 0; i < value.size(); ++i) {
    inherit_places(program, value.is_list() ? value.mutable_items()[i] : value.mutable_value_at(i), own);
  }
}

}  // namespace

void point_at_users_code(const Program& program, report::Finding& finding) {
  std::erase_if(finding.related, [&](const Related& place) { return generated_at(program, place.origin) != nullptr; });
  const GeneratedUse* use = generated_at(program, finding.origin);
  if (use == nullptr) return;
  finding.origin = finding.related.empty() ? use->first_use : finding.related.front().origin;
  std::erase_if(finding.related, [&](const Related& place) { return place.origin == finding.origin; });
}

void point_at_users_code(const Program& program, doc::Value& document) {
  if (!program.generated.empty()) inherit_places(program, document, {});
}

void attribute_error(const Program& program, report::Finding& error) {
  for (const GeneratedUse& use : program.generated) {
    if (use.doubt.empty() || !has_part_in(program, use.file, error)) continue;
    error.rules = {kUncertainModelRule};
    error.severity = report::Severity::kWarning;
    error.message = fmt::format("{} ({})", error.message, use.doubt);
    error.fix = error.fix.empty()
                    ? use.remedy
                    : fmt::format("{}{} {}", error.fix, error.fix.ends_with('?') ? " If not," : ", or", use.remedy);
    break;
  }
  point_at_users_code(program, error);
}

bool attribute_type_errors(const Program& program, report::Findings& errors) {
  for (report::Finding& error : errors) {
    const auto is_users = [&](const Related& place) { return generated_at(program, place.origin) == nullptr; };
    const GeneratedUse* use = generated_at(program, error.origin);
    if (use == nullptr || std::any_of(error.related.begin(), error.related.end(), is_users)) {
      attribute_error(program, error);
      continue;
    }
    error = {.rules = {kUncertainModelRule},
             .severity = report::Severity::kWarning,
             .message = "the model that was generated for this kind does not compile: " + error.message,
             .origin = use->first_use,
             .fix = "correct the defaults in the kind's schema"};
  }
  const auto is_uncertain = [](const report::Finding& error) { return error.is(kUncertainModelRule); };
  if (std::all_of(errors.begin(), errors.end(), is_uncertain)) return !errors.empty();
  std::erase_if(errors, is_uncertain);
  return false;
}

}  // namespace crosscheck::kcl
