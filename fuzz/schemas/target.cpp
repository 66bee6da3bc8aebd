// Admission of built-in kinds, CRDs and XRDs, and the KCL models of the last two. The input is a list of objects.

#include "fuzz/target.h"

#include "compose/project/crd_model.h"
#include "fuzz/files.h"
#include "kcl/syntax/parser.h"
#include "schema/catalog.h"

namespace crosscheck::fuzz {
namespace {

void try_models(const doc::Value& object) {
  for (const auto& definition : schema::definitions_in(object)) {
    const std::string model = compose::crd_model(*definition).text;
    require(kcl::parse_module(1, model, kcl::kLatestVersion).errors.empty(), "a model is KCL");
  }
}

}  // namespace

void try_input(std::string_view input) {
  static const std::shared_ptr<FileSystem> files = checkout_of({});
  static Sources sources(files);
  static const schema::Catalog catalog(sources, {.offline = true});
  const doc::Value objects = document_in(input);
  for (const doc::Value& object : objects.items()) {
    const schema::Verdict verdict = catalog.check(object);
    require(verdict.outcome != schema::Outcome::kInvalid || !verdict.findings.empty(), "a refusal has a reason");
    if (verdict.outcome == schema::Outcome::kValid) accepts([&] { try_models(object); });
  }
}

}  // namespace crosscheck::fuzz
