#include "compose/functions/kcl/embedded.h"

#include <algorithm>

#include "base/files.h"
#include "doc/load.h"

namespace crosscheck::compose {
namespace {

/// Function names are made from the repository and the folder by dropping or replacing punctuation.
std::string letters_and_digits(std::string_view text) {
  std::string kept;
  std::copy_if(text.begin(), text.end(), std::back_inserter(kept),
               [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); });
  return kept;
}

Project read_project(Sources& sources, const fs::path& file, const fs::path& root) {
  const doc::Value spec = doc::load_document(sources, file)["spec"];
  const std::string& repository = spec["repository"].str();
  Project project{.repository = repository.substr(repository.find('/') + 1)};
  const std::string& configured = spec["paths"]["functions"].str();
  std::error_code ignored;
  for (const auto& entry :
       fs::directory_iterator(file.parent_path() / (configured.empty() ? "functions" : configured), ignored)) {
    if (entry.is_directory(ignored) && is_within(entry.path(), root)) project.function_folders.push_back(entry.path());
  }
  std::sort(project.function_folders.begin(), project.function_folders.end());
  return project;
}

}  // namespace

fs::path Project::find_function(std::string_view name) const {
  const std::string wanted = letters_and_digits(name);
  for (const fs::path& folder : function_folders) {
    if (letters_and_digits(repository + folder.filename().string()) == wanted) return folder;
  }
  return {};
}

Project find_project(Sources& sources, const fs::path& folder, const fs::path& root) {
  for (fs::path at = folder; is_within(at, root); at = at.parent_path()) {
    for (const char* name : {"crossplane-project.yaml", "upbound.yaml"}) {
      std::error_code ignored;
      if (fs::is_regular_file(at / name, ignored) && is_within(at / name, root))
        return read_project(sources, at / name, root);
    }
    if (at == at.parent_path()) break;
  }
  return {};
}

}  // namespace crosscheck::compose
