// What we read of a Flux tree ourselves: kustomizations and their patches, charts, and a release's values.
// The input is a checkout. Neither kustomize nor helm is run.

#include "fuzz/target.h"

#include "doc/load.h"
#include "flux/helm/chart.h"
#include "flux/helm/values.h"
#include "flux/paths.h"
#include "flux/stage.h"
#include "fuzz/files.h"

namespace crosscheck::fuzz {
namespace {

/// An archive is a YAML map from names to texts.
class MadeUpCharts : public flux::ChartStore {
 public:
  std::string fetch(const flux::ChartAddress& /*address*/) const override { return "top/Chart.yaml: 'name: far'"; }

  flux::Files unpack(std::string_view archive) const override {
    const doc::Value listed = document_in(archive);
    flux::Files files;
    for (const auto& [name, text] : listed.entries()) files[name] = text.str();
    return files;
  }
};

void require_inside(const flux::Files& files) {
  for (const auto& [path, text] : files) require(!flux::leaves_source(flux::clean_path(path)), "a copy stays inside");
}

void try_kustomization(const flux::SourceTree& source) {
  flux::Staged staged;
  flux::Stager stager(source, staged);
  stager.add("app", stager.kustomization_of("app"));
  require_inside(staged.files);
  std::vector<doc::Value> built = staged.documents;
  flux::trace_objects(built, staged.documents, staged.patches, {});
  require(built == staged.documents, "tracing changes no value");
}

void try_values(Sources& sources) {
  const flux::Repository repository{.sources = &sources, .top = kTop};
  const flux::Unit parent{.objects = doc::load_manifests(sources, kTop / "release.yaml")};
  flux::ClusterIndex index(repository, kTop);
  index.add(parent);
  for (const doc::Value& object : parent.objects) {
    if (flux::is_release(object)) flux::find_values(sources, index, {.object = object});
  }
}

}  // namespace

void try_input(std::string_view input) {
  Sources sources(checkout_of(document_in(input)));
  const flux::SourceTree source = flux::SourceTree::of_checkout(sources, kTop);
  accepts([&] { try_kustomization(source); });
  accepts([&] { require_inside(flux::read_chart(source, "chart", MadeUpCharts()).files); });
  accepts([&] { try_values(sources); });
}

}  // namespace crosscheck::fuzz
