#include "kcl/check/checker.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "doc/rename.h"
#include "kcl/check/check.h"

namespace crosscheck::kcl {

report::Findings check_program(const Program& program) { return check::Checker(program).run(); }

namespace check {

Checker::Checker(const Program& program)
    : program_(program),
      switches_(switches(program.version)),
      library_(types_, program.version),
      packages_(program.packages.size()) {}

report::Findings Checker::run() && {
  check_package(0);
  return std::move(findings_);
}

void Checker::check_package(std::size_t index) {
  if (std::exchange(packages_[index].is_checked, true)) return;
  const Package& package = program_.packages[index];
  for (const ProgramFile& file : package.files) {
    for (const Import& import : file.imports) {
      if (import.kind == Import::Kind::kUser) check_package(import.package);
    }
  }
  package_ = &packages_[index];
  declare_imports(package);
  declare_globals(package);
  for (const ProgramFile& file : package.files) {
    module_ = file.module;
    check(module_->body);
  }
}

void Checker::declare_imports(const Package& package) {
  for (const ProgramFile& file : package.files) {
    module_ = file.module;
    for (const Import& import : file.imports) {
      const Symbol* earlier = scope().find(import.name);
      if (earlier == nullptr) {
        scope().set(import.name, {types_.module(import), at(*import.statement)});
      } else if (earlier->type->module->path != import.path) {
        report(kNameRule, at(*import.statement),
               fmt::format("`{}` already names another import of this package", import.name),
               "give one of them another name with `as`", {{earlier->origin, "the other import"}});
      }
    }
  }
}

bool Checker::has_reported_enough() const { return findings_.size() >= kMaxTypeErrors; }

void Checker::report(const report::Rule& rule, Origin origin, std::string message, std::string fix,
                     std::vector<Related> related) {
  // Declarations are read several times, and one fault can break several rules.
  const auto is_same = [&](const report::Finding& other) { return other.origin == origin; };
  if (has_reported_enough() || std::any_of(findings_.begin(), findings_.end(), is_same)) return;
  std::erase_if(related, [&](const Related& place) { return !place.origin || place.origin == origin; });
  findings_.push_back({.rules = {rule},
                       .message = std::move(message),
                       .origin = origin,
                       .fix = std::move(fix),
                       .related = std::move(related)});
}

void Checker::offer(Origin origin, std::vector<Repair> repairs) {
  if (!findings_.empty() && findings_.back().origin == origin && findings_.back().is(kNameRule))
    findings_.back().repairs = std::move(repairs);
}

void Checker::report_unknown(Origin origin, std::string message, std::string_view name,
                             const std::vector<std::string>& known) {
  // If several uses agree on a name, it is the definition that has the slip.
  bool is_used_again = false;
  for (report::Finding& earlier : findings_) {
    if (earlier.message != message || earlier.origin == origin) continue;
    is_used_again = true;
    for (Repair& repair : earlier.repairs) repair.is_safe = false;
  }
  const std::size_t count = findings_.size();
  report(kNameRule, origin, std::move(message), did_you_mean(name, known));
  const std::optional<std::string> meant = closest_match(name, known);
  if (!meant || findings_.size() == count) return;
  // A `bucket` is not the schema `Bucket`.
  const bool is_safe = !is_used_again && name[0] == meant->front() && doc::is_sure_slip(name, known);
  std::vector<Repair> repairs = {doc::renaming(origin, name, *meant, is_safe)};
  if (const std::string rival = doc::rival_name(name, known); !rival.empty())
    repairs.push_back(doc::renaming(origin, name, rival));
  offer(origin, std::move(repairs));
}

void Checker::error(Origin origin, std::string message, std::string fix, std::vector<Related> related) {
  report(kTypeRule, origin, std::move(message), std::move(fix), std::move(related));
}

}  // namespace check
}  // namespace crosscheck::kcl
