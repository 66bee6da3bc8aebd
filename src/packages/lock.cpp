#include "packages/lock.h"

#include <fmt/core.h>

#include "base/file_system.h"
#include "doc/expect.h"
#include "doc/load.h"

namespace crosscheck::packages {
namespace {

constexpr int kLockVersion = 1;

Releases read_section(const doc::Entry& section) {
  Releases releases;
  for (const doc::Value& entry : doc::expect_kind(section.value, "`" + section.key + "`", doc::Kind::kList).items()) {
    doc::expect_keys(entry, "a package", {"reference", "version", "git_tag", "digest"});
    const std::string& reference = doc::required_string(entry, "a package", "reference");
    if (!releases.emplace(reference, release_in(entry)).second)
      throw Error(fmt::format("{} is locked twice", reference), entry["reference"].place());
  }
  return releases;
}

}  // namespace

Lock Lock::load(Sources& sources, const fs::path& file) try {
  Lock lock;
  if (!sources.files().is_file(file)) return lock;
  const doc::Value root = doc::load_document(sources, file);
  doc::expect_kind(root, kLockFileName, doc::Kind::kMap);
  if (root["version"] != kLockVersion) {
    throw Error(fmt::format("{} must have `version: {}`", kLockFileName, kLockVersion),
                root.has("version") ? root["version"].place() : Origin{sources.load(file), 0});
  }
  for (const doc::Entry& section : root.entries()) {
    if (section.key != "version") lock.set_section(section.key, read_section(section));
  }
  return lock;
} catch (Error& error) {
  if (error.fix.empty()) error.fix = "correct it, or delete the file and run `crosscheck schema lock`";
  throw;
}

Releases Lock::section(std::string_view name) const {
  const auto found = sections_.find(name);
  return found == sections_.end() ? Releases() : found->second;
}

void Lock::set_section(const std::string& name, Releases releases) { sections_[name] = std::move(releases); }

std::string Lock::text() const {
  doc::Value root = doc::Value::map({{"version", kLockVersion}});
  for (const auto& [name, releases] : sections_) {
    for (const auto& [reference, release] : releases)
      root.edit(name).push_back(with_release(doc::Value::map({{"reference", reference}}), release));
  }
  return "# Written by crosscheck. Commit it.\n" + doc::to_yaml(root, {.sort_keys = false, .fold_long_lines = false});
}

}  // namespace crosscheck::packages
