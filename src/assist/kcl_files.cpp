// The part of `KclScopes` that finds and loads files.

#include <algorithm>

#include "assist/kcl_names.h"
#include "base/paths.h"
#include "base/text.h"
#include "kcl/package/mod_file.h"
#include "kcl/program/generated.h"
#include "kcl/program/parse_cache.h"
#include "kcl/program/paths.h"
#include "kcl/stdlib/registry.h"
#include "kcl/syntax/walk.h"

namespace crosscheck::assist {
namespace {

/// `b.c` for `a.b.c`.
std::string_view within_dependency(std::string_view dotted) {
  return dotted.substr(std::min(dotted.find('.'), dotted.size() - 1) + 1);
}

}  // namespace

kcl::ModuleDependencies kcl_dependencies(const FileSystem& files, const fs::path& file, const doc::Value& input) {
  const fs::path folder = file.parent_path();
  kcl::ModuleDependencies dependencies{.extra_base = folder};
  if (kcl::is_kcl_file(file)) dependencies.module = kcl::find_module_root(files, folder).value_or(folder);
  try {
    dependencies.extra = kcl::parse_dependencies(input["spec"]["dependencies"].str());
  } catch (const Error&) {
    return dependencies;  // A render says what is malformed.
  }
  return dependencies;
}

KclScopes::KclScopes(const analysis::Analysis& analysis, const RepairedKcl& edited, const fs::path& path,
                     kcl::ModuleDependencies dependencies)
    : analysis_(analysis), packages_(analysis.renderer().packages().locator(std::move(dependencies))) {
  loaded_[path] = add_file(path, edited.module);
  files_.front().code = &edited.code;
}

const KclFile* KclScopes::add_file(fs::path path, std::shared_ptr<const kcl::ast::Module> module) {
  KclFile& file = files_.emplace_back(KclFile{std::move(path), std::move(module)});
  file.parents.resize(file.module->node_count);
  kcl::ast::walk(*file.module, [&](const kcl::ast::Node& node) {
    kcl::ast::for_each_child(node, [&](const kcl::ast::Node& child) { file.parents[child.id] = &node; });
    return true;
  });
  return &file;
}

const KclFile* KclScopes::load(const fs::path& path, std::string_view mentioned) {
  if (const auto known = loaded_.find(path); known != loaded_.end()) return known->second;
  try {
    const FileId id = analysis_.sources().load(path);
    if (!has_substring(analysis_.sources().text(id), mentioned)) return nullptr;
    return loaded_[path] = add_file(path, analysis_.engine().parse_cache().parse(id, version()));
  } catch (const Error&) {
    return loaded_[path] = nullptr;
  }
}

std::vector<const KclFile*> KclScopes::files_at(const fs::path& place, std::string_view mentioned) {
  const auto [listing, is_new] = listings_.try_emplace(place);
  if (is_new)
    listing->second =
        analysis_.files().is_folder(place) ? analysis_.files().files_in(place, kcl::is_kcl_file) : std::vector{place};
  std::vector<const KclFile*> found;
  for (const fs::path& path : listing->second) {
    if (const KclFile* file = load(path, mentioned)) found.push_back(file);
  }
  return found;
}

std::vector<const KclFile*> KclScopes::package_files(const KclFile& file, std::string_view mentioned) {
  std::vector<const KclFile*> found = {&file};
  if (const auto made = generated_.find(&file); made != generated_.end() && !mentioned.empty()) {
    const KclFile* other = generate(*made->second.first, made->second.second, mentioned);
    if (other != nullptr && other != &file) found.push_back(other);
  }
  if (file.path.empty()) return found;
  for (const KclFile* other : files_at(file.path.parent_path(), mentioned)) {
    if (other != &file) found.push_back(other);
  }
  return found;
}

std::optional<kcl::LocatedPackage> KclScopes::dependency(std::string_view dotted) {
  try {
    return dotted.starts_with('.') ? std::nullopt : packages_->locate(dotted.substr(0, dotted.find('.')));
  } catch (const Error&) {
    return std::nullopt;  // The kcl.mod is malformed.
  }
}

fs::path KclScopes::imported_place(const KclFile& importer, std::string_view written) {
  if (written.empty() || kcl::is_standard_module(written, version())) return {};
  const FileSystem& files = analysis_.files();
  if (!importer.path.empty()) {
    const fs::path root =
        kcl::find_module_root(files, importer.path.parent_path()).value_or(importer.path.parent_path());
    const std::optional<std::string> dotted = kcl::absolute_import_path(written, importer.path, root);
    if (const auto place = dotted ? kcl::find_package_path(files, root, *dotted) : std::nullopt) return *place;
  }
  const std::optional<kcl::LocatedPackage> located = dependency(written);
  if (!located || located->generator != nullptr) return {};
  return kcl::find_package_path(files, located->folder, within_dependency(written)).value_or(fs::path());
}

const KclFile* KclScopes::generate(const kcl::PackageGenerator& generator, std::string_view package,
                                   std::string_view schema) {
  const FileId id = generator.declare(package, schema).id;
  if (id == 0) return nullptr;
  for (const auto& [file, source] : generated_) {
    if (file->module->file == id) return file;
  }
  const KclFile* file = add_file({}, analysis_.engine().parse_cache().parse(id, version()));
  generated_[file] = {&generator, std::string(package)};
  return file;
}

std::vector<const KclFile*> KclScopes::imported_files(const KclFile& importer, std::string_view written,
                                                      std::string_view mentioned) {
  const KclFile* made = nullptr;
  if (const auto inside = generated_.find(&importer); inside != generated_.end()) {
    if (!mentioned.empty()) made = generate(*inside->second.first, written, mentioned);
  } else if (const fs::path place = imported_place(importer, written); !place.empty()) {
    return files_at(place, mentioned);
  } else if (!kcl::is_standard_module(written, version()) && !mentioned.empty()) {
    const std::optional<kcl::LocatedPackage> located = dependency(written);
    if (located && located->generator != nullptr)
      made = generate(*located->generator, within_dependency(written), mentioned);
  }
  return made == nullptr ? std::vector<const KclFile*>() : std::vector{made};
}

std::vector<Place> KclScopes::places_of(const KclNames& names) const {
  std::vector<Place> places;
  for (const KclName& one : names) {
    const Span span{one.name.begin, one.name.end};
    if (one.file->code != nullptr) {
      places.push_back(one.file->code->place(analysis_.sources(), span));
    } else if (!one.file->path.empty()) {
      places.push_back({one.file->path, span});
    }
  }
  return places;
}

}  // namespace crosscheck::assist
