#include "assist/describe.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "base/ascii.h"
#include "base/text.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "report/write.h"
#include "secrets/names.h"
#include "secrets/secret_text.h"

namespace crosscheck::assist {
namespace {

constexpr int kDeepestTypeNamed = 3;

std::string type_name(const schema::Node& node, int depth = 0) {
  if (node.go_type == schema::GoType::kQuantity) return "quantity";
  if (depth < kDeepestTypeNamed && node.items != nullptr) return "list of " + type_name(*node.items, depth + 1);
  if (depth < kDeepestTypeNamed && node.properties.empty() && node.additional != nullptr && node.additional->types != 0)
    return "map of " + type_name(*node.additional, depth + 1);
  // In the order of their bits, after null.
  static constexpr std::array<const char*, 6> kNames = {"boolean", "integer", "number", "string", "list", "object"};
  std::vector<std::string> names;
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    if ((node.types & (schema::kBooleanType << i)) != 0) names.emplace_back(kNames[i]);
  }
  return names.empty() ? "any" : join(names, " or ");
}

std::string detail_of(const Field& field) {
  if (field.node == nullptr) return field.content.is_null() ? "any" : std::string(doc::kind_name(field.content.kind()));
  return type_name(*field.node) + (field.is_required ? ", required" : "");
}

/// Null if it has none, or if that may be a secret.
doc::Value shown_default(const Field& field) {
  const doc::Value& value = field.node->default_value;
  bool is_secret = !value.is_bool() && secrets::is_secret_name(field.name);
  doc::for_each_value(value, [&](const doc::Path& path, const doc::Value& part) {
    is_secret |= !secrets::secrets_by_shape(part.str()).empty() ||
                 (!path.empty() && !part.is_bool() && secrets::is_secret_name(path.back().key));
  });
  // A choice is public, and is listed beside it.
  const auto& choices = field.node->choices;
  if (!choices.empty() && std::count(choices[0].items().begin(), choices[0].items().end(), value) > 0) return value;
  return is_secret ? doc::Value() : value;
}

doc::List choices_of(const schema::Node& node) { return node.choices.empty() ? doc::List() : node.choices[0].items(); }

std::string constraints_of(const Field& field) {
  const schema::Node& node = *field.node;
  std::vector<std::string> lines;
  if (!node.default_value.is_null()) {
    const doc::Value shown = shown_default(field);
    lines.push_back("Default: " + code_span(shown.is_null() ? std::string(secrets::kRedacted) : doc::to_json(shown)));
  }
  std::vector<std::string> choices;
  for (const doc::Value& choice : choices_of(node.items != nullptr ? *node.items : node))
    choices.push_back(code_span(doc::to_json(choice)));
  if (!choices.empty()) lines.push_back((node.items != nullptr ? "Each one of: " : "One of: ") + join(choices, ", "));
  for (const schema::Bound& bound : node.minimums)
    lines.push_back((bound.exclusive ? "More than " : "At least ") + doc::format_json_number(bound.limit));
  for (const schema::Bound& bound : node.maximums)
    lines.push_back((bound.exclusive ? "Less than " : "At most ") + doc::format_json_number(bound.limit));
  if (node.length.max != INT64_MAX) lines.push_back(fmt::format("At most {} characters", node.length.max));
  if (!node.format.empty()) lines.push_back("Format: " + code_span(node.format));
  if (node.pattern) lines.push_back("Pattern: " + code_span(node.pattern->text()));
  for (const doc::Value& rule : node.rule_sources.items()) lines.push_back("Rule: " + code_span(rule["rule"].str()));
  return lines.empty() ? "" : "- " + join(lines, "\n- ");
}

std::string documentation_of(const Sources& sources, const Field& field) {
  std::string markdown = prose(field.written["description"].str());
  if (field.node != nullptr) add_paragraph(markdown, constraints_of(field));
  if (const Origin origin = sources.outermost(field.origin()); origin && field.node == nullptr && !field.path.empty())
    add_paragraph(markdown, "Set in " + code_span(sources.name(origin.file)) + ".");
  return markdown;
}

std::string spelled(const doc::Value& value, Spelling spelling) {
  if (spelling == Spelling::kKcl && value.is_bool()) return value.as_bool() ? "True" : "False";
  std::string json = doc::to_json(value);
  if (spelling == Spelling::kKcl) return replace_all(json, "${", "\\${");
  if (!value.is_string()) return json;
  if (spelling == Spelling::kInQuotes) return json.substr(1, json.size() - 2);
  const bool is_plain = consists_of(value.str(), [](char c) { return is_alphanumeric(c) || is_one_of(c, "._-/"); }) &&
                        value.str() != "-" && doc::resolve_plain_scalar(value.str()).is_string();
  return is_plain ? value.str() : json;
}

}  // namespace

std::string code_span(std::string_view text) {
  std::string line(text);
  std::replace_if(
      line.begin(), line.end(), [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
  std::string fence = "`";
  while (has_substring(line, fence)) fence += '`';
  return fence.size() == 1 ? fence + line + fence : fmt::format("{0} {1} {0}", fence, line);
}

std::string prose(std::string_view text) {
  std::string markdown;
  for (const std::string_view line : split_lines(trim(text))) {
    const bool is_item = trim(line).starts_with("- ") || trim(line).starts_with("* ");
    markdown += markdown.empty() ? "" : "\n";
    markdown += (is_item ? "- " : "") + report::escape_markdown(trim(line).substr(is_item ? 2 : 0));
  }
  return markdown;
}

void add_paragraph(std::string& markdown, std::string_view paragraph) {
  if (!paragraph.empty()) markdown.append(markdown.empty() ? "" : "\n\n").append(paragraph);
}

std::string describe(const Sources& sources, const Fields& fields) {
  std::string markdown;
  std::set<std::string> told;
  for (const Field& field : fields) {
    std::string title = field.path.empty() ? "" : code_span(field.path);
    if (!field.owner.empty()) title += (title.empty() ? "" : " of ") + report::escape_markdown(field.owner);
    if (!field.path.empty()) title += ": " + detail_of(field);
    if (told.insert(title).second) add_paragraph(markdown, title);
    if (std::string body = documentation_of(sources, field); told.insert(body).second) add_paragraph(markdown, body);
  }
  return markdown;
}

std::vector<Candidate> field_candidates(const Sources& sources, const Fields& fields) {
  std::vector<const Field*> sorted;
  sorted.reserve(fields.size());
  for (const Field& field : fields) sorted.push_back(&field);
  // What has no origin beside what has one was added by Crossplane, and is seldom wanted.
  const auto rank = [](const Field* field) { return std::tuple(!field->is_required, !field->origin()); };
  std::stable_sort(sorted.begin(), sorted.end(), [&](const Field* a, const Field* b) { return rank(a) < rank(b); });
  std::vector<Candidate> candidates;
  std::set<std::string_view> names;
  for (const Field* field : sorted) {
    if (!names.insert(field->name).second) continue;
    candidates.push_back(
        {field->name, Candidate::Kind::kField, field->name, detail_of(*field), documentation_of(sources, *field)});
  }
  return candidates;
}

std::vector<Candidate> value_candidates(const Fields& fields, Spelling spelling) {
  std::vector<Candidate> candidates;
  std::set<std::string> known;
  for (const Field& field : fields) {
    if (field.node == nullptr) continue;
    doc::List values = choices_of(*field.node);
    if (values.empty() && field.node->types == schema::kBooleanType) values = {true, false};
    if (values.empty() && !field.has_parts()) values = {shown_default(field)};
    for (const doc::Value& value : values) {
      if (value.is_null() || (spelling == Spelling::kInQuotes && !value.is_string())) continue;
      const std::string text = spelled(value, spelling);
      if (!known.insert(text).second) continue;
      candidates.push_back({text, Candidate::Kind::kValue, text, value == field.node->default_value ? "default" : "",
                            prose(field.written["description"].str())});
    }
  }
  return candidates;
}

}  // namespace crosscheck::assist
