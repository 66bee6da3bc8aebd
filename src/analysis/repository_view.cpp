#include "analysis/repository_view.h"

#include <algorithm>

#include "analysis/analysis.h"
#include "base/text.h"
#include "doc/load.h"
#include "workspace/layout.h"

namespace crosscheck::analysis {
namespace {

class RepositoryView : public compose::Repository {
 public:
  explicit RepositoryView(std::function<const Analysis&()> analysis) : analysis_(std::move(analysis)) {}

  const schema::Catalog& catalog() const override { return analysis_().catalog(); }

  const schema::Definition* definition_of(std::string_view api_version, std::string_view kind,
                                          const fs::path& near) const override {
    const doc::Value type = doc::Value::map({{"apiVersion", api_version}, {"kind", kind}});
    return analysis_().definition_of(type, analysis_().xrd_of(type, near));
  }

  std::vector<doc::Value> objects(std::string_view kind, std::string_view mention,
                                  const fs::path& near) const override {
    return nearest_first(analysis_().manifests().find(kind, mention).objects, near);
  }

  std::vector<doc::Value> kustomizations(std::string_view mention, const fs::path& near) const override {
    std::vector<doc::Value> found;
    for (const workspace::Outline& outline : analysis_().workspace().outlines) {
      if (outline.path.stem() != "kustomization" || !has_substring(outline.chunk.text, mention)) continue;
      Recording::note(Access::Kind::kRead, outline.path);
      for (doc::Value& value : doc::read_manifests(outline.chunk, outline.file).values)
        found.push_back(std::move(value));
    }
    return nearest_first(std::move(found), near);
  }

 private:
  std::vector<doc::Value> nearest_first(std::vector<doc::Value> values, const fs::path& near) const {
    const auto distance_of = [&](const doc::Value& value) {
      return workspace::distance(near, analysis_().sources().path(value.origin().file));
    };
    std::stable_sort(values.begin(), values.end(),
                     [&](const doc::Value& a, const doc::Value& b) { return distance_of(a) < distance_of(b); });
    return values;
  }

  std::function<const Analysis&()> analysis_;
};

}  // namespace

std::unique_ptr<const compose::Repository> view_of(std::function<const Analysis&()> analysis) {
  return std::make_unique<RepositoryView>(std::move(analysis));
}

std::unique_ptr<const compose::Repository> view_of(Sources& sources, const fs::path& root,
                                                   const workspace::Config& config, const Options& options) {
  const auto made = std::make_shared<Once<std::unique_ptr<const Analysis>>>();
  return view_of([made, &sources, root, config, options]() -> const Analysis& {
    return *made->get(
        [&] { return std::make_unique<const Analysis>(workspace::discover(root, config, sources), root, options); });
  });
}

}  // namespace crosscheck::analysis
