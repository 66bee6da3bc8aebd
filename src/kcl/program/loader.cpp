#include "kcl/program/loader.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/ascii.h"
#include "base/error.h"
#include "base/file_system.h"
#include "base/text.h"
#include "kcl/program/generated.h"
#include "kcl/program/paths.h"
#include "kcl/program/rewrite.h"
#include "kcl/stdlib/registry.h"
#include "kcl/syntax/walk.h"

namespace crosscheck::kcl {
namespace {

/// A file that belongs to a package, whether or not it is needed.
struct Member {
  ProgramFile file;
  ImportRoot root;
  const Outline* outline = nullptr;
  bool wanted = false;
  /// For a generated file, the name in the user's code that called for it.
  Origin first_use;
};

struct PackageDraft {
  std::string path;
  bool external = false;
  /// A generated package grows while its members are being loaded.
  std::deque<Member> members;
  /// For an external package, the members that declare each name.
  std::unordered_map<std::string_view, std::vector<std::size_t>> declarers;
  /// Set for a generated package.
  std::optional<ImportRoot> generated_root;
  bool lacks_a_schema = false;
};

/// The external packages that a file can name.
using ExternalImports = std::unordered_map<std::string_view, std::size_t>;

bool is_capitalised(std::string_view name) { return !name.empty() && is_letter(name[0]) && !is_lower(name[0]); }

class Loader {
 public:
  Loader(ParseCache& cache, const CompileRequest& request)
      : cache_(cache), files_(cache.sources().files()), request_(request) {}

  LoadedProgram load() && {
    result_.program.version = request_.version;
    load_main();
    while (!pending_.empty()) {
      const auto [package, member] = pending_.front();
      pending_.pop_front();
      load_member(package, member);
    }
    assemble();
    std::vector<std::size_t> chain;
    depths_.assign(drafts_.size(), 0);
    check_import_chains(0, chain);
    return std::move(result_);
  }

 private:
  void report(const report::Rule& rule, std::string message, Origin origin, std::string fix = {}) {
    result_.findings.push_back(
        {.rules = {rule}, .message = std::move(message), .origin = origin, .fix = std::move(fix)});
  }

  void parse(ProgramFile& file) {
    if (file.id == 0) file.id = cache_.sources().load(file.path);
    const std::shared_ptr<const ast::Module> module = cache_.parse(file.id, request_.version);
    file.module = module.get();
    result_.program.storage.push_back(module);
    for (const ast::SyntaxError& error : module->errors) report(kSyntaxRule, error.message, {file.id, error.begin});
  }

  void load_main() {
    PackageDraft& main = drafts_.emplace_back(PackageDraft{.path = std::string(kMainPackage)});
    if (!request_.inputs.empty()) {
      Inputs inputs = expand_inputs(files_, request_.inputs, request_.packages.get());
      result_.program.root = std::move(inputs.root);
      for (InputFile& input : inputs.files) {
        main.members.push_back({.file = {.path = std::move(input.path)}, .root = std::move(input.root)});
      }
    }
    const fs::path inline_root = request_.inline_root.empty() ? fs::path() : files_.real_path(request_.inline_root);
    if (request_.inputs.empty()) result_.program.root = inline_root;
    for (const FileId id : request_.inline_sources) {
      main.members.push_back({.file = {.id = id, .path = inline_root / "prog.k"}, .root = {inline_root, {}}});
    }
    if (main.members.empty()) throw Error("there is no KCL file to compile");

    std::vector<const ast::Module*> modules;
    for (Member& member : main.members) {
      member.wanted = true;
      parse(member.file);
      modules.push_back(member.file.module);
    }
    if (result_.findings.empty()) {
      if (const auto rewritten = rewrite_main_package(cache_.sources(), modules, request_.overrides)) {
        for (std::size_t i = 0; i < modules.size(); ++i) main.members[i].file.module = &rewritten->files[i];
        result_.program.storage.push_back(rewritten);
      }
    }

    // The files of the main package see one another's imports.
    ExternalImports imports;
    for (Member& member : main.members) resolve_imports(member, imports);
    for (const Member& member : main.members) want_what_is_used(0, member, imports);
  }

  void load_member(std::size_t package, std::size_t index) {
    Member& member = drafts_[package].members[index];
    if (member.first_use && !cache_.parse(member.file.id, request_.version)->errors.empty()) {
      report(kUncertainModelRule, "the model that was generated for this kind is not valid KCL", member.first_use,
             "generate the models with the project's own tool");
      result_.dependency_missing = true;
      return;
    }
    try {
      parse(member.file);
    } catch (const Error& error) {
      report(kImportRule, error.what(), error.origin, error.fix);
      return;
    }
    ExternalImports imports;
    resolve_imports(member, imports);
    want_what_is_used(package, member, imports);
  }

  void resolve_imports(Member& member, ExternalImports& external) {
    for (const ast::Stmt* statement : member.file.module->body) {
      const auto* written = statement->try_as<ast::ImportStmt>();
      if (written == nullptr || written->path.text.empty()) continue;
      Import& import =
          member.file.imports.emplace_back(Import{.name = std::string(written->name), .statement = written});
      const Origin origin = member.file.module->origin(*written);
      try {
        resolve(import, member, origin);
      } catch (const Error& error) {
        report(kImportRule, error.what(), error.origin ? error.origin : origin, error.fix);
      }
      if (import.kind == Import::Kind::kUser && drafts_[import.package].external)
        external[written->name] = import.package;
    }
  }

  void resolve(Import& import, const Member& importer, Origin origin) {
    const std::string_view written = import.statement->path.text;
    const ImportRoot& root = importer.root;
    const std::optional<std::string> path = absolute_import_path(written, importer.file.path, root.folder);
    if (!path) {
      throw Error(fmt::format("cannot find the module `{}`: it would be above the root of this module", written),
                  origin, "put a kcl.mod in a folder above both files, or declare the other module as a dependency");
    }
    import.path = *path;
    if (path->starts_with("kcl_plugin.")) {
      throw Error(fmt::format("the plugin `{}` is not available: plugins run only inside a host program", *path));
    }
    if (is_standard_module(*path, request_.version)) {
      import.kind = Import::Kind::kStandard;
      return;
    }

    const std::string name = path->substr(0, path->find('.'));
    if (root.generator != nullptr) {
      import.path = root.dependency + "." + *path;
      import.package = package_at(import.path, std::nullopt, root);
    } else if (const std::optional<fs::path> place = find_package_path(files_, root.folder, *path)) {
      if (root.dependency.empty() && request_.packages && request_.packages->declares(name)) {
        throw Error(fmt::format("`{}` is both a part of this module and a dependency", *path), origin,
                    "rename one of them");
      }
      if (!root.dependency.empty()) import.path = root.dependency + "." + *path;
      import.package = package_at(import.path, place, root);
    } else if (const std::optional<ImportRoot> dependency = locate(name, *path, root, origin)) {
      const std::string_view inner = std::string_view(*path).substr(std::min(name.size() + 1, path->size()));
      const std::optional<fs::path> part =
          dependency->generator != nullptr ? std::nullopt : find_package_path(files_, dependency->folder, inner);
      if (!part && report_other_version(name, *path, origin)) return;
      import.package = package_at(import.path, part, *dependency);
    } else {
      return;
    }
    import.kind = Import::Kind::kUser;
  }

  /// Nothing, after reporting it, for a dependency that is declared but cannot be had.
  std::optional<ImportRoot> locate(const std::string& name, const std::string& path, const ImportRoot& from,
                                   Origin origin) {
    if (const auto known = dependencies_.find(name); known != dependencies_.end()) return known->second;
    const std::optional<LocatedPackage> located = request_.packages ? request_.packages->locate(name) : std::nullopt;
    if (!located) throw Error(fmt::format("cannot find the module `{}`", path), origin, import_advice(path, from));
    std::optional<ImportRoot>& root = dependencies_[name];
    if (located->folder.empty()) {
      report(kMissingDependencyRule, located->problem, origin, located->remedy);
      result_.dependency_missing = true;
    } else {
      root = ImportRoot{files_.real_path(located->folder), name, located->generator};
      result_.program.dependency_folders.push_back(root->folder);
    }
    return root;
  }

  /// What a stand-in lacks may well be in the version that it stands in for, so the import cannot be judged.
  bool report_other_version(const std::string& name, const std::string& path, Origin origin) {
    const std::optional<LocatedPackage> located = request_.packages->locate(name);
    if (!located || located->other_version.empty()) return false;
    report(kMissingDependencyRule,
           fmt::format("`{}` is not in {}, which stands in for another version, {}", path,
                       display_path(located->folder), located->other_version),
           origin, "depend on the local version, or map the pinned one to a folder under `sources` in crosscheck.yaml");
    result_.dependency_missing = true;
    return true;
  }

  std::string import_advice(const std::string& path, const ImportRoot& root) const {
    const std::size_t dot = path.rfind('.');
    const std::string parent = dot == std::string::npos ? "" : path.substr(0, dot);
    std::vector<std::string> candidates =
        parent.empty() ? standard_module_names(request_.version) : std::vector<std::string>();
    if (const std::optional<fs::path> folder = find_package_path(files_, root.folder, parent)) {
      for (const FolderEntry& entry : files_.is_folder(*folder) ? files_.list(*folder) : std::vector<FolderEntry>()) {
        if (entry.kind == FileKind::kFolder || is_kcl_file(entry.name))
          candidates.push_back(fs::path(entry.name).stem());
      }
      std::sort(candidates.begin(), candidates.end());
    }
    const std::string guess = did_you_mean(path.substr(dot + 1), candidates);
    return guess.empty() ? fmt::format("add `{}` to the dependencies in kcl.mod", path.substr(0, path.find('.')))
                         : guess;
  }

  /// The official engine takes a path that a dependency lacks for an empty package.
  std::size_t package_at(const std::string& path, const std::optional<fs::path>& place, const ImportRoot& root) {
    if (const auto known = indices_.find(path); known != indices_.end()) return known->second;
    PackageDraft draft{.path = path, .external = !root.dependency.empty()};
    if (root.generator != nullptr) draft.generated_root = root;
    for (fs::path& file : place ? files_of_package(*place) : std::vector<fs::path>()) {
      const Outline* outline = draft.external ? &cache_.outline(file) : nullptr;
      draft.members.push_back({.file = {.path = std::move(file)}, .root = root, .outline = outline});
    }
    const std::size_t index = drafts_.size();
    drafts_.push_back(std::move(draft));
    indices_.emplace(path, index);
    if (drafts_[index].external) {
      index_declarations(index);
    } else {
      want_all(index);
    }
    return index;
  }

  std::vector<fs::path> files_of_package(const fs::path& place) const {
    files_.require(place);
    if (!files_.is_folder(place)) return {place};
    return files_.files_in(place,
                           [](const fs::path& name) { return is_code_file(name) && !name.native().starts_with('_'); });
  }

  void index_declarations(std::size_t package) {
    PackageDraft& draft = drafts_[package];
    std::map<std::string_view, std::string_view> shorthands;
    for (std::size_t i = 0; i < draft.members.size(); ++i) {
      const Outline& outline = *draft.members[i].outline;
      if (outline.has_effects) want(package, i);
      for (const std::string& name : outline.names) draft.declarers[name].push_back(i);
      for (const Outline::Shorthand& shorthand : outline.shorthands) {
        const auto [first, is_new] = shorthands.emplace(shorthand.name, shorthand.value);
        if (is_new) draft.declarers[shorthand.name].push_back(i);
        if (first->second != shorthand.value) want_all(package);
      }
    }
  }

  void want(std::size_t package, std::size_t member) {
    if (!std::exchange(drafts_[package].members[member].wanted, true)) pending_.emplace_back(package, member);
  }

  void want_all(std::size_t package) {
    for (std::size_t i = 0; i < drafts_[package].members.size(); ++i) want(package, i);
  }

  bool want_declarers(std::size_t package, std::string_view name) {
    const auto found = drafts_[package].declarers.find(name);
    if (found == drafts_[package].declarers.end()) return false;
    for (const std::size_t member : found->second) want(package, member);
    return true;
  }

  void generate(std::size_t package, std::string_view schema, Origin use) {
    PackageDraft& draft = drafts_[package];
    const ImportRoot& root = *draft.generated_root;
    const std::string inner = draft.path.substr(std::min(root.dependency.size() + 1, draft.path.size()));
    const GeneratedFile file = root.generator->declare(inner, schema);
    if (file.id == 0) {
      // The kinds of one package are missing for one reason.
      if (!std::exchange(draft.lacks_a_schema, true)) report(kMissingDependencyRule, file.problem, use, file.remedy);
      result_.dependency_missing = true;
      return;
    }
    const auto is_it = [&](const Member& member) { return member.file.id == file.id; };
    if (std::any_of(draft.members.begin(), draft.members.end(), is_it)) return;
    const fs::path path = root.folder / replace_all(inner, ".", "/") / fmt::format("{}.k", schema);
    draft.members.push_back({.file = {.id = file.id, .path = path}, .root = root, .first_use = use});
    want(package, draft.members.size() - 1);
    result_.program.generated.push_back({file.id, use, file.problem, file.remedy});
    for (const std::string& needed : file.needs) generate(package, needed, use);
  }

  void want_what_is_used(std::size_t package, const Member& member, const ExternalImports& imports) {
    if (!drafts_[package].external && imports.empty()) return;
    std::set<const ast::Node*> keys;
    ast::walk(*member.file.module, [&](const ast::Node& node) {
      if (const auto* entry = node.try_as<ast::ConfigEntry>()) keys.insert(entry->key);
      const auto* identifier = node.try_as<ast::Identifier>();
      if (identifier == nullptr || identifier->names.empty()) return true;
      const std::span<const ast::Name> names = identifier->names;
      want_declarers(package, names[0].text);
      const auto import = imports.find(names[0].text);
      if (import == imports.end()) return true;
      const bool is_key = keys.contains(&node);
      if (drafts_[import->second].generated_root) {
        const Origin use = member.first_use ? member.first_use : member.file.module->origin(node);
        // Schemas start with a capital. Anything else is a field of a variable that hides the import.
        if (names.size() > 1 && !is_key && is_capitalised(names[1].text)) generate(import->second, names[1].text, use);
        return true;
      }
      // Without a name that the outlines know, any of the package may be meant.
      const bool is_known = names.size() > 1 && want_declarers(import->second, names[1].text);
      if (!is_known && !is_key) want_all(import->second);
      return true;
    });
  }

  void assemble() {
    for (PackageDraft& draft : drafts_) {
      Package& package = result_.program.packages.emplace_back(Package{.path = draft.path, .external = draft.external});
      for (Member& member : draft.members) {
        if (member.file.module != nullptr) package.files.push_back(std::move(member.file));
      }
    }
  }

  /// Reports cycles and overlong chains. Returns the length of the longest chain that starts at `index`.
  std::size_t check_import_chains(std::size_t index, std::vector<std::size_t>& chain) {
    if (depths_[index] != 0) return depths_[index];
    const std::vector<Package>& packages = result_.program.packages;
    std::size_t deepest = 0;
    chain.push_back(index);
    for (const ProgramFile& file : packages[index].files) {
      for (const Import& import : file.imports) {
        if (import.kind != Import::Kind::kUser) continue;
        const Origin origin = file.module->origin(*import.statement);
        if (auto start = std::find(chain.begin(), chain.end(), import.package); start != chain.end()) {
          std::string cycle;
          for (; start != chain.end(); ++start) cycle += packages[*start].path + " -> ";
          report(kImportRule, fmt::format("these packages import each other: {}{}", cycle, import.path), origin,
                 "move what they share into a package of its own");
        } else if (chain.size() + std::max<std::size_t>(depths_[import.package], 1) > kMaxImportDepth) {
          report(kImportRule, fmt::format("imports are nested more than {} packages deep", kMaxImportDepth), origin);
        } else {
          deepest = std::max(deepest, check_import_chains(import.package, chain));
        }
      }
    }
    chain.pop_back();
    return depths_[index] = deepest + 1;
  }

  ParseCache& cache_;
  const FileSystem& files_;
  const CompileRequest& request_;
  LoadedProgram result_;
  std::deque<PackageDraft> drafts_;
  std::unordered_map<std::string, std::size_t> indices_;
  std::map<std::string, std::optional<ImportRoot>> dependencies_;
  std::deque<std::pair<std::size_t, std::size_t>> pending_;
  std::vector<std::size_t> depths_;
};

}  // namespace

LoadedProgram load_program(ParseCache& cache, const CompileRequest& request) { return Loader(cache, request).load(); }

}  // namespace crosscheck::kcl
