#include "flux/post_build.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"
#include "doc/json.h"
#include "doc/object.h"
#include "flux/substitute.h"

namespace crosscheck::flux {
namespace {

const report::Rule kClusterVariableRule(
    {.id = "deliver/cluster-variable",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "A variable may come from a Secret, or from a ConfigMap that only the cluster has.",
     .fix = "To check the fields that hold it, give it with `--var` or under `variables` in `crosscheck.yaml`."});
const report::Rule kUndefinedVariableRule(
    {.id = "deliver/undefined-variable",
     .criterion = report::CriterionId::kDelivery,
     .meaning =
         "A `${variable}` has no value and no default, which fails the build from Flux 2.9 and was empty before.",
     .fix = "Define it, give it a default with `:=`, or escape it as `$${variable}`."});
const report::Rule kSubstitutionRule(
    {.id = "deliver/substitution",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "Flux cannot parse a `${...}`, refuses a variable's name, or is left with text that is not YAML. The "
                "whole Kustomization fails.",
     .fix = "Write `$${` for text that is not Flux's, or annotate the object "
            "`kustomize.toolkit.fluxcd.io/substitute: disabled`."});
const report::Rule kVariablesElsewhereRule(
    {.id = "deliver/variables-namespace",
     .criterion = report::CriterionId::kDelivery,
     .meaning =
         "`substituteFrom` names an object of another namespace, and Flux looks only in the Kustomization's own.",
     .fix = "Put a copy in that namespace."});
const report::Rule kSubstitutedCodeRule(
    {.id = "deliver/substituted-code",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "Inline KCL interpolates a name of its own with `${...}`, and Flux replaces that before KCL runs.",
     .fix = "Write `$${name}`, or annotate the Composition `kustomize.toolkit.fluxcd.io/substitute: disabled`."});
const report::Rule kNotDecryptedRule(
    {.id = "deliver/not-decrypted",
     .criterion = report::CriterionId::kDelivery,
     .meaning = "An object is encrypted with SOPS, and its Kustomization has no `decryption`, so the apply fails.",
     .fix = "Add `spec.decryption` with `provider: sops`."});

using report::Severity;

// The inline KCL of a Composition that both defines the name and interpolates it.
const doc::Value* code_that_defines(const doc::Value& object, const std::string& name) {
  for (const doc::Value& step : object["spec"]["pipeline"].items()) {
    const doc::Value& code = step["input"]["spec"]["source"];
    if (step["input"]["kind"] != "KCLInput" || find_use(code, name) == nullptr) continue;
    // `region = "${region}"` is how a variable is handed to KCL on purpose.
    const std::string rest = replace_all(code.str(), fmt::format("{0} = \"${{{0}}}\"", name), "");
    const std::string word = RE2::QuoteMeta(name);
    if (RE2::PartialMatch(rest,
                          RE2(fmt::format(R"((?m)^{0} *(:[^=\n]+)?=[^=]|\bfor (\w+, *)?{0}\b|\blambda {0}\b)", word))))
      return &code;
  }
  return nullptr;
}

class Substituter {
 public:
  Substituter(const Sources& sources, const VariableSupply& supply, Unit& unit)
      : sources_(sources), supply_(supply), unit_(unit), post_build_(unit.spec()["postBuild"]) {}

  void run() {
    if (!is_sure_ && supply_.optional.empty()) return;
    for (doc::Value& object : unit_.objects) substitute(object);
    if (left_to_cluster_.empty()) return;
    for (const std::string& name : left_to_cluster_) {
      const auto held = supply_.hidden.find(name);
      unit_.unseen_inputs[fmt::format("the hidden value of `{}`", name)] =
          held != supply_.hidden.end() ? held->second : join(supply_.from_cluster, ", ");
    }
    std::vector<std::string> holders = supply_.from_cluster;
    if (holders.empty()) holders.emplace_back("a Secret");
    unit_.findings.push_back({.rules = {kClusterVariableRule},
                              .severity = Severity::kNote,
                              .message = fmt::format("only the cluster ({}) knows {}", join(holders, ", "),
                                                     join({left_to_cluster_.begin(), left_to_cluster_.end()}, ", ")),
                              .origin = post_build_.place(),
                              .fix = "to check the fields that hold them, pass --var NAME=VALUE"});
  }

 private:
  void add_finding(const report::Rule& rule, Severity severity, std::string message, Origin origin, std::string fix) {
    unit_.findings.push_back({.rules = {rule},
                              .severity = is_sure_ ? severity : Severity::kWarning,
                              .message = std::move(message),
                              .origin = origin,
                              .fix = std::move(fix),
                              .related = {{post_build_.place(), "the variables of this Kustomization"}}});
  }

  void substitute(doc::Value& object) {
    const std::string label = report::ObjectRef::of(object).label();
    std::set<std::string> undefined;
    try {
      doc::Value result = substitute_object(object, supply_.values, undefined);
      Variables emptied;
      for (const std::string& name : undefined) {
        report_undefined(object, name);
        if (!unit_.unknown_variables.contains(name)) emptied[name] = "";
      }
      if (!emptied.empty()) {
        emptied.insert(supply_.values.begin(), supply_.values.end());
        result = substitute_object(object, emptied, undefined);
      }
      if (doc::kind_of(object) == "Composition" && result != object) {
        for (const auto& [name, value] : supply_.values) report_replaced_code(object, name);
      }
      object = std::move(result);
    } catch (const BadExpression& fault) {
      add_finding(kSubstitutionRule, Severity::kError,
                  fmt::format("Flux cannot parse a `${{...}}` in {} ({}), so it applies nothing", label, fault.what()),
                  place_of_bad_expression(object), "if it is not meant for Flux, write `$${`");
      leave_all_unknown();
    } catch (const Error& error) {
      add_finding(kSubstitutionRule, Severity::kError, fmt::format("with its variables, {} is {}", label, error.what()),
                  object.place(), "put quotes inside the variable's value");
      leave_all_unknown();
    }
  }

  // The empty name stands for every expression.
  void leave_all_unknown() { unit_.unknown_variables.emplace(); }

  Origin place_of_bad_expression(const doc::Value& object) const {
    std::string start;
    const doc::Value* holder = find_bad_expression(object, supply_.values, start);
    return holder == nullptr ? object.place() : place_within(sources_, *holder, start);
  }

  bool report_replaced_code(const doc::Value& object, const std::string& name) {
    const doc::Value* code = code_that_defines(object, name);
    if (code == nullptr) return false;
    add_finding(kSubstitutedCodeRule, Severity::kWarning,
                fmt::format("`{}` is a name in this KCL, but Flux replaces `${{{}}}` first", name, name),
                place_within(sources_, *code, "${" + name), fmt::format("write `$${{{}}}`", name));
    return true;
  }

  void report_undefined(const doc::Value& object, const std::string& name) {
    const bool is_left_to_cluster =
        supply_.hidden.contains(name) || (!supply_.from_cluster.empty() && is_variable_name(name));
    const bool may_be_given = !supply_.optional.empty() && is_variable_name(name);
    if (is_left_to_cluster || may_be_given || supply_.is_strict) unit_.unknown_variables.insert(name);
    if (is_left_to_cluster && !report_replaced_code(object, name)) left_to_cluster_.insert(name);
    if (is_left_to_cluster || !reported_.insert(name).second) return;
    const doc::Value* use = find_use(object, name);
    std::string outcome = supply_.is_strict ? "" : ", so this Flux leaves it empty and Flux 2.9 will fail";
    if (may_be_given) outcome = fmt::format(", unless the cluster has the optional {}", join(supply_.optional, " or "));
    std::vector<std::string> names;
    names.reserve(supply_.hidden.size() + supply_.values.size());
    for (const auto& [other, value] : supply_.hidden) names.push_back(other);
    for (const auto& [other, value] : supply_.values) names.push_back(other);
    std::string fix = did_you_mean(name, names);
    if (code_that_defines(object, name) != nullptr) fix = fmt::format("this is KCL's own name: write `$${{{}}}`", name);
    add_finding(
        kUndefinedVariableRule, may_be_given || !supply_.is_strict ? Severity::kWarning : Severity::kError,
        fmt::format("the variable `{}` is not defined{}", name, outcome),
        use == nullptr ? object.place() : place_within(sources_, *use, "${" + name),
        fix.empty() ? fmt::format("define it, give it a default, or write `$${{{}}}` to keep it as text", name) : fix);
  }

  const Sources& sources_;
  const VariableSupply& supply_;
  Unit& unit_;
  doc::Value post_build_;
  /// With no variable at all, Flux leaves the objects alone.
  bool is_sure_ = !supply_.values.empty() || !supply_.hidden.empty() || !supply_.from_cluster.empty() ||
                  post_build_["substituteStrategy"] == "Always";
  std::set<std::string> left_to_cluster_;
  std::set<std::string> reported_;
};

// The values stay encrypted, and count as unknown.
void accept_encrypted(Unit& unit) {
  for (doc::Value& object : unit.objects) {
    if (!object["sops"].has("mac")) continue;
    if (!unit.is_entry() && !unit.spec().has("decryption") &&
        doc::annotations_of(object)["kustomize.toolkit.fluxcd.io/decrypt"] != "Disabled") {
      unit.findings.push_back(
          {.rules = {kNotDecryptedRule},
           .severity = doc::is_kind(object, "", "Secret") ? Severity::kError : Severity::kWarning,
           .message = fmt::format("{} is encrypted with SOPS, but the Kustomization does not decrypt",
                                  report::ObjectRef::of(object).label()),
           .origin = unit.spec().place(),
           .fix = "add `decryption: {provider: sops}`",
           .related = {{object["sops"].place(), "encrypted here"}}});
    }
    object.erase("sops");
  }
}

void add_variables(const doc::Value& map, bool is_secret, VariableSupply& supply) {
  for (const doc::Entry& variable : map.entries()) {
    if (!is_variable_name(variable.key)) {
      supply.findings.push_back({.rules = {kSubstitutionRule},
                                 .message = fmt::format("Flux refuses `{}` as a variable's name", variable.key),
                                 .origin = variable.value.place(),
                                 .fix = "use only letters, digits and `_`, and no digit first",
                                 .sensitive = is_secret});
    }
    if (is_secret || variable.value.str().starts_with("ENC[")) {
      supply.values.erase(variable.key);
      supply.hidden[variable.key] = hex_digest(Digest::kSha256, doc::to_text(variable.value));
    } else {
      supply.values[variable.key] = variable.value.is_null() ? "" : doc::to_text(variable.value);
    }
  }
}

}  // namespace

doc::Value VariableSupply::summary() const {
  doc::Value known = doc::Value::map();
  for (const auto& [name, value] : values) known.set(name, value);
  doc::Value secret = doc::Value::map();
  for (const auto& [name, value] : hidden) secret.set(name, value);
  return doc::Value::list(
      {known, secret, doc::Value::list_of(from_cluster), doc::Value::list_of(optional), findings.size()});
}

VariableSupply find_variables(const Repository& repository, const ClusterIndex& index, const Unit& kustomization) {
  const doc::Value& post_build = kustomization.spec()["postBuild"];
  VariableSupply supply{.is_strict = repository.is_strict};
  for (const doc::Value& from : post_build["substituteFrom"].items()) {
    const std::string& kind = from["kind"].str();
    const std::string& name = from["name"].str();
    const doc::Value holder = index.find(kustomization, kind, kustomization.namespace_name(), name);
    for (const char* field : {"data", "stringData"}) add_variables(holder[field], kind == "Secret", supply);
    if (!holder.is_null()) continue;
    (from["optional"].as_bool() ? supply.optional : supply.from_cluster).push_back(kind + ' ' + name);
    report::append(supply.findings, index.doubt_name(kustomization, from));
    const auto others = index.all_of(kustomization, kind);
    const auto other = std::find_if(others.begin(), others.end(), [&](const auto& id) { return id.second == name; });
    if (other == others.end() || from["optional"].as_bool()) continue;
    supply.findings.push_back({.rules = {kVariablesElsewhereRule},
                               .severity = Severity::kWarning,
                               .message = fmt::format("the {} `{}` is in the namespace {}, and Flux looks in {}", kind,
                                                      name, other->first, kustomization.namespace_name()),
                               .origin = from.place()});
  }
  if (!post_build["substitute"].empty() || !post_build["substituteFrom"].empty() ||
      post_build["substituteStrategy"] == "Always") {
    for (const auto& [name, value] : repository.variables) supply.values[name] = value;
  }
  add_variables(post_build["substitute"], false, supply);
  return supply;
}

void apply_post_build(const Sources& sources, const VariableSupply& supply, Unit& kustomization) {
  accept_encrypted(kustomization);
  if (!kustomization.objects.empty()) report::append(kustomization.findings, supply.findings);
  Substituter(sources, supply, kustomization).run();
  add_common_metadata(kustomization);
}

void add_common_metadata(Unit& unit) {
  for (const char* field : {"labels", "annotations"}) {
    for (const doc::Entry& entry : unit.spec()["commonMetadata"][field].entries()) {
      for (doc::Value& object : unit.objects) object.edit("metadata").edit(field).set(entry.key, entry.value);
    }
  }
}

}  // namespace crosscheck::flux
