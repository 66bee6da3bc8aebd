#include "flux/substitute.h"

#include <cctype>

#include "base/text.h"
#include "doc/object.h"
#include "doc/yaml.h"
#include "flux/origins.h"

namespace crosscheck::flux {
namespace {

template <typename Test>
const doc::Value* find_text(const doc::Value& value, const Test& test) {
  if (value.is_string()) return test(value.str()) ? &value : nullptr;
  for (const doc::Value& item : value.items()) {
    if (const doc::Value* found = find_text(item, test)) return found;
  }
  for (const doc::Entry& entry : value.entries()) {
    if (test(entry.key)) return &entry.value;
    if (const doc::Value* found = find_text(entry.value, test)) return found;
  }
  return nullptr;
}

}  // namespace

doc::Value substitute_object(const doc::Value& object, const Variables& variables, std::set<std::string>& undefined) {
  constexpr std::string_view kSwitch = "kustomize.toolkit.fluxcd.io/substitute";
  if (doc::labels_of(object)[kSwitch] == "disabled" || doc::annotations_of(object)[kSwitch] == "disabled" ||
      find_text(object, [](const std::string& text) { return has_substring(text, "$"); }) == nullptr)
    return object;
  const std::string text = substitute_text(doc::to_yaml(object), variables, undefined);
  doc::Value result = doc::parse_yaml_document(text, 0, {.allow_duplicate_keys = true});
  take_origins(result, {&object});
  return result;
}

const doc::Value* find_use(const doc::Value& value, const std::string& variable) {
  return find_text(value, [&](const std::string& text) {
    for (const char* opening : {"${", "${#"}) {
      const std::string start = opening + variable;
      for (std::size_t at = text.find(start); at != std::string::npos; at = text.find(start, at + 1)) {
        const unsigned char next = text[at + start.size()];
        if (std::isalnum(next) == 0 && next != '_' && (at == 0 || text[at - 1] != '$')) return true;
      }
    }
    return false;
  });
}

const doc::Value* find_bad_expression(const doc::Value& value, const Variables& variables, std::string& start) {
  return find_text(value, [&](const std::string& text) {
    try {
      std::set<std::string> undefined;
      substitute_text(text, variables, undefined);
      return false;
    } catch (const BadExpression& fault) {
      start = text.substr(fault.offset, text.find('\n', fault.offset) - fault.offset);
      return true;
    }
  });
}

Origin place_within(const Sources& sources, const doc::Value& value, std::string_view text) {
  const Origin start = value.origin();
  if (!start || !has_substring(value.str(), "\n")) return value.place();
  // A block's indentation makes it longer in the file.
  const std::size_t at = sources.text(start.file).substr(start.offset, value.str().size() * 8).find(text);
  return at == std::string_view::npos ? value.place()
                                      : Origin{start.file, start.offset + static_cast<std::uint32_t>(at)};
}

}  // namespace crosscheck::flux
