#include "workspace/index.h"

#include "doc/object.h"
#include "workspace/workspace.h"

namespace crosscheck::workspace {
namespace {

std::string type_key(std::string_view group, std::string_view kind) {
  return std::string(group).append(1, '/').append(kind);
}

}  // namespace

Index::Index(const Workspace& workspace) {
  for (std::size_t i = 0; i < workspace.xrds.size(); ++i) {
    const schema::Xrd& xrd = workspace.xrds[i].xrd;
    xrds_[type_key(xrd.group(), xrd.kind())].push_back(i);
    if (!xrd.claim_kind().empty()) xrds_[type_key(xrd.group(), xrd.claim_kind())].push_back(i);
  }
  for (std::size_t i = 0; i < workspace.compositions.size(); ++i) {
    const doc::Value& type = workspace.compositions[i].value["spec"]["compositeTypeRef"];
    compositions_[type_key(doc::group_of(doc::api_version_of(type)), doc::kind_of(type))].push_back(i);
  }
  for (std::size_t i = 0; i < workspace.modules.size(); ++i) {
    const compose::LocalModule& module = workspace.modules[i];
    module_names_[module.name].push_back(i);
    module_places_[module.folder.native()].push_back(i);
    module_places_[module.folder.parent_path().native()].push_back(i);
  }
}

Index::Positions Index::look_up(const Table& table, const std::string& key) {
  const auto found = table.find(key);
  return found == table.end() ? Positions() : Positions(found->second);
}

Index::Positions Index::xrds_of(std::string_view group, std::string_view kind) const {
  return look_up(xrds_, type_key(group, kind));
}

Index::Positions Index::compositions_of(std::string_view group, std::string_view kind) const {
  return look_up(compositions_, type_key(group, kind));
}

Index::Positions Index::modules_named(std::string_view name) const { return look_up(module_names_, std::string(name)); }

Index::Positions Index::modules_beside(const std::filesystem::path& folder) const {
  return look_up(module_places_, folder.native());
}

}  // namespace crosscheck::workspace
