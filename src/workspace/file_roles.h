#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "workspace/workspace.h"

namespace crosscheck::workspace {

/// As a JSON merge patch, which is how Chainsaw and kuttl update an object.
doc::Value merge_patched(doc::Value base, const doc::Value& patch);

/// Whether an operation of Chainsaw passes only if the cluster refuses it.
bool expects_error(const doc::Value& operation);

/// The file of a plain `kubectl apply -f FILE`; empty for any other command.
std::string file_applied_by(std::string_view command);

/// Whether its name may be that of an xprin suite, on a disk that ignores case too.
bool may_be_xprin_suite(const std::filesystem::path& file);

/// What kustomizations and Chainsaw and kuttl tests do with the files that they name.
class FileRoles {
 public:
  /// Whether a document of this type and text may give files a role.
  static bool may_be_given_by(std::string_view api_version, std::string_view kind, std::string_view text);

  void learn_from(const Document& document);

  /// It is a patch or an assertion, and no test applies it whole.
  bool is_partial(const std::filesystem::path& file) const;
  /// A test applies it and expects a refusal, and no test expects it to be accepted.
  bool is_meant_to_fail(const std::filesystem::path& file) const {
    return refused_.contains(file) && !applied_.contains(file);
  }

  /// A test's second `apply` of an object changes the first. This makes each such example what the cluster then holds.
  /// One that may change any of `templates` cannot be completed, and is taken out and returned.
  std::vector<Document> complete_updates(std::vector<Document>& examples, const std::vector<Document>& templates,
                                         const std::filesystem::path& root) const;

 private:
  void learn_from_steps(const doc::Value& node, const std::filesystem::path& folder,
                        std::vector<std::filesystem::path>& applied);

  std::set<std::filesystem::path> partial_;
  std::set<std::filesystem::path> applied_;
  std::set<std::filesystem::path> refused_;
  /// The files that each numbered step of kuttl applies by name.
  std::multimap<std::filesystem::path, std::filesystem::path> named_by_steps_;
  /// For each test, the files that it applies, in order.
  std::vector<std::vector<std::filesystem::path>> sequences_;
};

}  // namespace crosscheck::workspace
