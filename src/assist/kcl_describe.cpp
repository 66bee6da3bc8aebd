#include "assist/kcl_describe.h"

#include <set>

#include "assist/describe.h"
#include "base/text.h"
#include "kcl/stdlib/registry.h"

namespace crosscheck::assist {

namespace ast = kcl::ast;

namespace {

std::string signature_of(const ast::LambdaExpr& lambda) {
  std::vector<std::string> parameters;
  for (const ast::Parameter& parameter :
       lambda.args == nullptr ? std::span<const ast::Parameter>() : lambda.args->parameters) {
    parameters.push_back(to_string(*parameter.name) + (parameter.default_value == nullptr ? "" : "?") +
                         (parameter.type == nullptr ? "" : ": " + to_string(*parameter.type)));
  }
  return "(" + join(parameters, ", ") + ")" +
         (lambda.return_type == nullptr ? "" : " -> " + to_string(*lambda.return_type));
}

std::string_view without_quotes(std::string_view docstring) {
  const std::size_t start = std::min(docstring.find_first_not_of("r\"'"), docstring.size());
  return trim(docstring.substr(start, docstring.find_last_not_of("\"'") + 1 - start));
}

/// In a schema's docstring, the lines that are indented under `name : type`.
std::string attribute_description(std::string_view docstring, std::string_view name) {
  std::string description;
  std::size_t heading = std::string_view::npos;
  for (const std::string_view line : split_lines(docstring)) {
    const std::size_t indent = line.find_first_not_of(" \t\r");
    if (heading != std::string_view::npos && indent <= heading) break;
    if (heading != std::string_view::npos) description.append(trim(line)).append("\n");
    if (heading == std::string_view::npos && has_substring(line, ":") && trim(line.substr(0, line.find(':'))) == name)
      heading = indent;
  }
  return description;
}

Candidate candidate_for(const KclName& declared) {
  const std::string name(declared.name.text);
  Candidate candidate{name, entry_keyed_by(declared) == nullptr ? Candidate::Kind::kVariable : Candidate::Kind::kField,
                      name};
  if (const KclNode type = KclScopes::type_of(declared))
    candidate.detail = to_string(static_cast<const ast::Type&>(*type.node));
  if (const auto* import = declared.as<ast::ImportStmt>()) {
    candidate.kind = Candidate::Kind::kModule;
    candidate.detail = import->path.text;
  } else if (const auto* schema = declared.as<ast::SchemaStmt>()) {
    const std::string_view docstring = without_quotes(schema->doc.text);
    candidate.kind = Candidate::Kind::kSchema;
    candidate.detail = schema->is_mixin ? "mixin" : schema->is_protocol ? "protocol" : "schema";
    candidate.documentation = prose(docstring.substr(0, docstring.find("Attributes")));
  } else if (const auto* attribute = declared.as<ast::SchemaAttr>()) {
    candidate.kind = Candidate::Kind::kField;
    if (!attribute->is_optional && attribute->value == nullptr) candidate.detail += ", required";
    if (const auto* owner = declared.parent().as<ast::SchemaStmt>())
      candidate.documentation = prose(attribute_description(without_quotes(owner->doc.text), name));
  } else if (const auto* lambda = KclScopes::value_of(declared).as<ast::LambdaExpr>()) {
    candidate.kind = Candidate::Kind::kFunction;
    candidate.detail = signature_of(*lambda);
  }
  return candidate;
}

}  // namespace

std::vector<Candidate> declaration_candidates(const KclNames& declared) {
  std::vector<Candidate> candidates;
  std::set<std::string_view> names;
  for (const KclName& one : declared) {
    if (names.insert(one.name.text).second) candidates.push_back(candidate_for(one));
  }
  return candidates;
}

std::string describe_declaration(const KclName& declared) {
  const Candidate candidate = candidate_for(declared);
  if (candidate.detail.empty()) return {};
  std::string markdown = code_span(candidate.label) + ": " + code_span(candidate.detail);
  add_paragraph(markdown, candidate.documentation);
  return markdown;
}

std::vector<Candidate> library_candidates(std::string_view module, kcl::Version version) {
  const bool is_built_in = module == kBuiltIns;
  const bool is_method = module == kStringMethods;
  std::vector<Candidate> candidates;
  for (const std::string& name : is_built_in ? kcl::builtin_names(version)
                                 : is_method ? kcl::string_method_names(version)
                                             : kcl::module_member_names(module, version)) {
    const kcl::LibraryEntry* entry = is_built_in ? kcl::builtin_entry(name, version)
                                     : is_method ? kcl::string_method_entry(name, version)
                                                 : kcl::module_entry(module, name, version);
    if (entry == nullptr) continue;
    candidates.push_back({name, entry->type.starts_with('(') ? Candidate::Kind::kFunction : Candidate::Kind::kValue,
                          name, std::string(entry->type)});
  }
  return candidates;
}

}  // namespace crosscheck::assist
