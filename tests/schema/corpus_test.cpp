// Compiles every CEL rule of the CRDs and XRDs under some folders:
//   CRD_FOLDERS=a:b schema_tests --test-case='every CEL rule*'

#include "base/files.h"
#include "doc/load.h"
#include "schema/definition.h"
#include "schema/engine/rules.h"
#include "support/check.h"

namespace crosscheck::schema {
namespace {

size_t compile_all_rules(const Node& node, bool is_root, const Sources& sources) {
  if (!node.has_rules) return 0;
  size_t count = 0;
  for (const Rule& rule : rules_of(node, is_root).rules) {
    CHECK_MESSAGE(rule.program.has_value(), sources.describe(rule.source.place()), ": ", rule.failure);
    ++count;
  }
  for (const Property& property : node.properties) count += compile_all_rules(*property.node, false, sources);
  for (const Node* child : {node.items, node.additional})
    count += child != nullptr ? compile_all_rules(*child, false, sources) : 0;
  return count;
}

TEST_CASE("every CEL rule of real definitions compiles" * doctest::skip(environment_variable("CRD_FOLDERS").empty())) {
  const std::string folders = environment_variable("CRD_FOLDERS");
  size_t rules = 0;
  for (const std::string_view folder : split(folders, ':')) {
    for (const fs::path& file : list_files(folder, true)) {
      if (!is_yaml_path(file) || !has_substring(read_file(file), "x-kubernetes-validations")) continue;
      Sources sources;
      for (const doc::Value& document : doc::read_manifests(sources, sources.load(file)).values) {
        for (const auto& definition : definitions_in(document))
          rules += compile_all_rules(definition->root(), true, sources);
      }
    }
  }
  MESSAGE(rules, " rules");
  CHECK(rules > 0);
}

}  // namespace
}  // namespace crosscheck::schema
