#include <set>

#include "policy/manual.h"
#include "support/check.h"
#include "support/program.h"

namespace crosscheck::policy {
namespace {

std::string_view area_of(std::string_view id) { return id.substr(0, id.find('/')); }

/// Every string literal in `src/` of the form `AREA/lower-case-words`, but for those of the table itself.
std::set<std::string> ids_in_source(const std::set<std::string_view>& areas) {
  std::set<std::string> ids;
  for (const fs::path& file : list_files(test::source_directory() / "src", true)) {
    if (file.filename() == "own_rules.cpp") continue;
    const std::string code = read_file(file);
    for (const std::string_view piece : split(code, '"')) {
      const bool has_shape = piece.find_first_not_of("abcdefghijklmnopqrstuvwxyz-/") == std::string_view::npos &&
                             piece.size() > area_of(piece).size() + 1;
      if (has_shape && areas.contains(area_of(piece))) ids.emplace(piece);
    }
  }
  ids.erase("kcl/modules");  // a folder of the official tool
  return ids;
}

TEST_CASE("explain knows exactly the rule ids that the code uses") {
  std::set<std::string> listed;
  std::set<std::string_view> areas;
  for (const OwnRule& rule : own_rules()) {
    CHECK_MESSAGE((listed.empty() || *listed.rbegin() < rule.id), rule.id, " is out of order");
    listed.emplace(rule.id);
    areas.insert(area_of(rule.id));
  }
  const std::set<std::string> used = ids_in_source(areas);
  for (const std::string& id : used) CHECK_MESSAGE(listed.contains(id), "add ", id, " to src/policy/own_rules.cpp");
  for (const std::string& id : listed) CHECK_MESSAGE(used.contains(id), "nothing reports ", id);
}

}  // namespace
}  // namespace crosscheck::policy
