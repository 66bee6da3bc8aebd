#include "checks/search/vocabulary.h"

#include <algorithm>
#include <cctype>
#include <limits>

#include "base/text.h"
#include "checks/search/pattern_sample.h"
#include "compose/functions/go_templating/templates.h"
#include "compose/functions/patch/input.h"
#include "doc/json.h"
#include "gotemplate/comparisons.h"
#include "kcl/program/program.h"
#include "kcl/syntax/walk.h"

namespace crosscheck::checks {
namespace {

namespace ast = kcl::ast;

// Both `a-b` and its parts, since either may be the name of a field.
void add_words(std::string_view text, std::set<std::string>& words) {
  for (const bool with_hyphens : {false, true}) {
    std::string word;
    for (const char c : text) {
      if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (with_hyphens && c == '-')) {
        word += c;
      } else {
        words.insert(std::exchange(word, {}));
      }
    }
    words.insert(word);
  }
}

void add_once(doc::List& values, const doc::Value& value) {
  if (std::find(values.begin(), values.end(), value) == values.end()) values.push_back(value);
}

bool is_comparison(const ast::Node& node) {
  const auto* call = node.try_as<ast::CallExpr>();
  if (call == nullptr) return node.is<ast::CompareExpr>();
  const auto* selector = call->func->try_as<ast::SelectorExpr>();
  const auto* callee = selector != nullptr ? selector->attr : call->func->try_as<ast::Identifier>();
  return callee != nullptr && (callee->names.back().text == "startswith" || callee->names.back().text == "endswith");
}

/// The numbers next to a whole one are on the other side of `<` and `>`.
void add_with_neighbours(const doc::Value& literal, doc::List& values) {
  const std::int64_t whole = literal.as_int();
  if (!literal.is_int()) {
    values.push_back(literal);
  } else if (whole >= 0 && whole < std::numeric_limits<std::int64_t>::max()) {
    values.insert(values.end(), {whole - 1, whole, whole + 1});
  }
}

template <typename Names>
void add_compared(const Names& names, const doc::List& values, Vocabulary& vocabulary) {
  for (const doc::Value& value : values) {
    add_once(vocabulary.literals, value);
    for (const std::string& name : names) add_once(vocabulary.compared_with[name], value);
  }
}

void add_template(const compose::JoinedTemplate& joined, Vocabulary& vocabulary) {
  for (const gotemplate::Comparison& comparison : gotemplate::find_comparisons(joined.parsed())) {
    doc::List values;
    for (const doc::Value& constant : comparison.constants) {
      if (!constant.is_bool()) add_with_neighbours(constant, values);
    }
    add_compared(comparison.fields, values, vocabulary);
  }
}

void add_patch(const doc::Value& patch, Vocabulary& vocabulary) {
  doc::List values;
  for (const doc::Value& transform : patch["transforms"].items()) {
    for (const std::string& key : transform["map"].keys()) values.emplace_back(key);
    for (const doc::Value& pattern : transform["match"]["patterns"].items()) {
      if (pattern["literal"].is_string()) values.emplace_back(pattern["literal"].str());
      if (!pattern["regexp"].is_string()) continue;
      Random random = Random::for_text(0, pattern["regexp"].str());
      values.emplace_back(sample_pattern(pattern["regexp"].str(), 0, random));
    }
    for (const char* bound : {"clampMin", "clampMax"}) {
      if (transform["math"][bound].is_int()) add_with_neighbours(transform["math"][bound].as_int(), values);
    }
  }
  // The last name of `spec.size`, `spec.zones[0]` or `spec[size]`.
  const std::string& path = patch["fromFieldPath"].str();
  const std::string named = path.substr(0, path.find_last_not_of(']') + 1);
  std::string name = named.substr(named.find_last_of(".[") + 1);
  if (parse_int(name)) {
    const std::string list = named.substr(0, named.rfind('['));
    name = list.substr(list.rfind('.') + 1);
  }
  add_compared(std::vector{name}, values, vocabulary);
}

void add_comparison(const ast::Node& comparison, Vocabulary& vocabulary) {
  std::set<std::string> names;
  doc::List values;
  ast::walk(comparison, [&](const ast::Node& node) {
    if (const auto* identifier = node.try_as<ast::Identifier>()) {
      for (const ast::Name& name : identifier->names) names.emplace(name.text);
    } else if (const auto* text = node.try_as<ast::StringLit>()) {
      values.emplace_back(text->value);
    } else if (const auto* number = node.try_as<ast::NumberLit>()) {
      add_with_neighbours(number->is_float ? doc::Value(number->float_value) : doc::Value(number->int_value), values);
    }
    return true;
  });
  add_compared(names, values, vocabulary);
}

void add_file(const ast::Module& file, Vocabulary& vocabulary) {
  ast::walk(file, [&](const ast::Node& node) {
    if (const auto* identifier = node.try_as<ast::Identifier>()) {
      for (const ast::Name& name : identifier->names) vocabulary.words.emplace(name.text);
    } else if (const auto* text = node.try_as<ast::StringLit>()) {
      add_words(text->value, vocabulary.words);
    } else if (is_comparison(node)) {
      add_comparison(node, vocabulary);
    }
    return true;
  });
}

}  // namespace

void Vocabulary::add_step(const compose::StepReport& step, const Sources& sources) {
  for (const FileId file : step.templates) add_words(sources.text(file), words);
  if (step.joined_template != nullptr) add_template(*step.joined_template, *this);
  if (!step.kcl_program) {
    // A composition in Resources mode gives its list of resources.
    const doc::Value input = step.input.is_list() ? doc::Value::map({{"resources", step.input}}) : step.input;
    for (const doc::Value& patch : compose::all_patches(input)) add_patch(patch, *this);
    add_words(doc::to_json(step.input), words);
    return;
  }
  for (const kcl::Package& package : step.kcl_program->program().packages) {
    if (package.external) continue;
    for (const kcl::ProgramFile& file : package.files) add_file(*file.module, *this);
  }
}

}  // namespace crosscheck::checks
