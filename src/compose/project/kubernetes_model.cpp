#include "compose/project/kubernetes_model.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/text.h"
#include "compose/project/crd_model.h"
#include "compose/project/kcl_literals.h"
#include "schema/builtin/table.h"

namespace crosscheck::compose {
namespace {

constexpr std::string_view kApiPackages = "io.k8s.api.";
constexpr std::string_view kMachineryPackage = "io.k8s.apimachinery.pkg.apis.meta.v1";
constexpr std::string_view kMachineryArea = "meta.v1";

/// What the table of built-in kinds calls the package, such as `core.v1`. Empty for any other.
std::string_view table_area_of(std::string_view package) {
  if (package == kMachineryPackage || package == kModelMetadataPackage) return kMachineryArea;
  return package.starts_with(kApiPackages) ? package.substr(kApiPackages.size()) : std::string_view();
}

/// Empty for a type that is no kind.
std::string_view api_version_of_type(const std::string& type) {
  for (const std::string_view key : schema::table_keys("kind:")) {
    const std::size_t colon = key.rfind(':');
    if (!type.ends_with(key.substr(colon + 1))) continue;
    for (const std::string_view facts : schema::table_words(fmt::format("kind:{}", key))) {
      if (facts.starts_with(type + ",")) return key.substr(0, colon);
    }
  }
  return {};
}

struct KubernetesField {
  std::string_view type;
  bool is_required = false;
};

std::map<std::string_view, KubernetesField> fields_in_any_version(const std::vector<std::string_view>& words) {
  std::map<std::string_view, KubernetesField> fields;
  for (const std::string_view word : words) {
    const std::size_t equals = word.find('=');
    if (equals == std::string_view::npos) continue;
    const std::size_t versions = word.find('@');
    const bool is_marked = word[equals - 1] == '!';
    fields[word.substr(0, is_marked ? equals - 1 : equals)] = {word.substr(0, versions).substr(equals + 1),
                                                               is_marked && versions == std::string_view::npos};
  }
  return fields;
}

/// Kubernetes' OpenAPI gives Go's zero value as the default of a field that is always written.
std::string_view zero_value_of(const KubernetesField& field, std::string_view kcl_type) {
  if (field.type == "#meta.v1.ObjectMeta") return "{}";
  if (!field.is_required) return {};
  if (field.type == "string" || field.type.starts_with('|')) return "\"\"";
  if (kcl_type == "int") return "0";
  return kcl_type == "bool" ? "False" : "";
}

class KubernetesModelWriter {
 public:
  explicit KubernetesModelWriter(std::string_view package) : package_(package), area_(table_area_of(package)) {}

  std::optional<KubernetesModel> write(std::string_view name) && {
    const std::string type = fmt::format("{}.{}", area_, name);
    const std::vector<std::string_view> words = schema::table_words("type:" + type);
    if (words.empty()) return std::nullopt;
    const std::string_view api_version = api_version_of_type(type);
    std::string attributes;
    for (const auto& [key, field] : fields_in_any_version(words)) {
      if (!api_version.empty() && (key == "apiVersion" || key == "kind")) {
        attributes += fmt::format("    {}: str = {}\n", key, kcl_literal(key == "kind" ? name : api_version));
      } else {
        attributes += attribute(key, field);
      }
    }
    for (const std::string& line : imports_) model_.text += line;
    model_.text += fmt::format("schema {}:\n{}", name, attributes);
    return std::move(model_);
  }

 private:
  std::string attribute(std::string_view key, const KubernetesField& field) {
    const bool is_for_crds = package_ == kModelMetadataPackage;
    const std::string type = is_for_crds && key == "managedFields" ? "any" : type_of(field.type);
    const std::string_view zero = is_for_crds ? "" : zero_value_of(field, type);
    // The table does not say which required structs have a default, so their absence is left to the schema check.
    const bool is_required = field.is_required && !field.type.starts_with('#');
    return fmt::format("    {}{}: {}{}{}\n", kcl_attribute(key), is_required ? "" : "?", type,
                       zero.empty() ? "" : " = ", zero);
  }

  std::string type_of(std::string_view type) {
    if (type.starts_with("[]")) return "[" + type_of(type.substr(2)) + "]";
    if (type.starts_with("{}")) return "{str:" + type_of(type.substr(2)) + "}";
    if (type.starts_with('#')) return reference_to(type.substr(1));
    if (type == "int32" || type == "int64") return "int";
    if (type == "double") return "float";
    if (type == "intstr") return "int | str";
    return type == "bool" || type == "any" ? std::string(type) : "str";
  }

  std::string reference_to(std::string_view type) {
    const std::string_view area = type.substr(0, type.rfind('.'));
    const std::string_view name = type.substr(area.size() + 1);
    if (area == area_) return model_.needs.emplace_back(name);
    const std::string alias = replace_all(area, ".", "_");
    const std::string package =
        area == kMachineryArea ? std::string(kMachineryPackage) : fmt::format("{}{}", kApiPackages, area);
    imports_.insert(fmt::format("import {} as {}\n", package, alias));
    return fmt::format("{}.{}", alias, name);
  }

  std::string_view package_;
  std::string_view area_;
  std::set<std::string> imports_;
  KubernetesModel model_;
};

}  // namespace

bool is_kubernetes_model_package(std::string_view package) { return !table_area_of(package).empty(); }

std::vector<std::string> kubernetes_model_names(std::string_view package) {
  const std::vector<std::string_view> names = schema::table_keys(fmt::format("type:{}.", table_area_of(package)));
  return {names.begin(), names.end()};
}

std::optional<KubernetesModel> kubernetes_model(std::string_view package, std::string_view name) {
  return KubernetesModelWriter(package).write(name);
}

}  // namespace crosscheck::compose
