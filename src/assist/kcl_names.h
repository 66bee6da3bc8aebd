#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/analysis.h"
#include "assist/kcl_repair.h"
#include "kcl/syntax/ast.h"

namespace crosscheck::assist {

struct KclFile {
  /// Empty for inline code.
  std::filesystem::path path;
  std::shared_ptr<const kcl::ast::Module> module;
  /// Set for the code that is asked about, whose text is not that of a file.
  const Code* code = nullptr;
  /// By the id of a node; null for a statement at the top.
  std::vector<const kcl::ast::Node*> parents;
};

/// A node, and the file that holds it.
struct KclNode {
  const KclFile* file = nullptr;
  const kcl::ast::Node* node = nullptr;

  explicit operator bool() const { return node != nullptr; }
  KclNode with(const kcl::ast::Node* other) const { return {file, other}; }
  KclNode parent() const { return with(node == nullptr ? nullptr : file->parents[node->id]); }
  /// Null if there is no node, or one of another kind.
  template <typename T>
  const T* as() const {
    return node == nullptr ? nullptr : node->try_as<T>();
  }
};

/// One place where a name is written.
struct KclName : KclNode {
  kcl::ast::Name name;
  std::size_t index = 0;

  static KclName of(const KclFile* file, const KclWord& word) { return {{file, word.node}, word.name, word.index}; }
  friend bool operator==(const KclName& a, const KclName& b) {
    return a.file == b.file && a.name.begin == b.name.begin;
  }
};

using KclNames = std::vector<KclName>;

/// Keeps a search through code finite: it refuses to enter what it is already in, to go too deep or to go on too long.
class Trail {
 public:
  class Step {
   public:
    Step(Trail& trail, const void* place, std::size_t purpose);
    ~Step() { trail_.entered_.pop_back(); }
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;

    explicit operator bool() const { return is_allowed_; }

   private:
    Trail& trail_;
    bool is_allowed_;
  };

 private:
  std::vector<std::pair<const void*, std::size_t>> entered_;
  std::size_t steps_ = 0;
};

/// Those of a KCL file, or of the code in a composition's file, for the step with this `input`.
kcl::ModuleDependencies kcl_dependencies(const FileSystem& files, const std::filesystem::path& file,
                                         const doc::Value& input);

/// Which declaration each name of some KCL code means, in code that need not compile. It loads files as it needs them.
class KclScopes {
 public:
  /// `path` is empty for inline code. `edited` must outlive this.
  KclScopes(const analysis::Analysis& analysis, const RepairedKcl& edited, const std::filesystem::path& path,
            kcl::ModuleDependencies dependencies);

  const KclFile* edited() const { return &files_.front(); }
  kcl::Version version() const { return edited()->module->version; }

  /// All the assignments of a variable, or the one declaration of anything else.
  KclNames declarations(const KclName& use);
  /// Of the last name of an identifier or a selector.
  KclNames declarations(KclNode expression);
  /// What may be named at `place`, innermost first.
  KclNames visible_at(KclNode place);
  /// What may stand in place of `use` after its dot, or as its key. With `only`, those of that name.
  KclNames members_for(const KclName& use, std::string_view only = {});
  /// The attributes of a schema, the keys of a dict, or the top-level names of a package.
  KclNames members_of(KclNode value, std::string_view only = {});

  /// The value that is written for a variable, an attribute or a key.
  static KclNode value_of(const KclName& declaration);
  /// The declared type of a variable, a parameter or an attribute.
  static KclNode type_of(const KclName& declaration);
  /// The lambdas that `function` may be.
  std::vector<KclNode> lambdas(KclNode function);

  /// In the package of `declared`, and in the repository's files under the folder `within` unless that is empty.
  KclNames uses_of(const KclNames& declared, const std::filesystem::path& within);

  /// Where a path of an import leads: a folder or a file. Empty for a standard or a generated package.
  std::filesystem::path imported_place(const KclFile& importer, std::string_view written);
  /// Nothing for generated code.
  std::vector<Place> places_of(const KclNames& names) const;

 private:
  const KclFile* add_file(std::filesystem::path path, std::shared_ptr<const kcl::ast::Module> module);
  /// Null if it cannot be read, or lacks the text `mentioned`.
  const KclFile* load(const std::filesystem::path& path, std::string_view mentioned);
  std::vector<const KclFile*> files_at(const std::filesystem::path& place, std::string_view mentioned);
  std::vector<const KclFile*> package_files(const KclFile& file, std::string_view mentioned);
  std::optional<kcl::LocatedPackage> dependency(std::string_view dotted);
  const KclFile* generate(const kcl::PackageGenerator& generator, std::string_view package, std::string_view schema);
  std::vector<const KclFile*> imported_files(const KclFile& importer, std::string_view written,
                                             std::string_view mentioned);

  KclNames declared_by(KclNode scope, KclNode inner, std::string_view only);
  KclNames look_up(KclNode place, std::string_view only);
  KclNames members_of(const KclNames& declared, std::string_view only);
  KclNames members_of_items(KclNode collection, std::string_view only);
  KclNames attributes_of(KclNode schema, std::string_view only);
  KclNames attributes_expected_in(KclNode config, std::string_view only);

  const analysis::Analysis& analysis_;
  std::shared_ptr<kcl::PackageLocator> packages_;
  std::deque<KclFile> files_;
  std::map<std::filesystem::path, const KclFile*> loaded_;
  std::map<std::filesystem::path, std::vector<std::filesystem::path>> listings_;
  /// With the package that each is in.
  std::map<const KclFile*, std::pair<const kcl::PackageGenerator*, std::string>> generated_;
  Trail trail_;
};

/// The dict that an entry is written in, through any conditions.
KclNode config_around(KclNode entry);
/// The expression that a lambda ends with, if it does.
KclNode result_of(KclNode lambda);
/// The entry whose key is `node`, if it is one.
const kcl::ast::ConfigEntry* entry_keyed_by(KclNode node);

}  // namespace crosscheck::assist
