#include "drift/iam_policy.h"

#include <set>
#include <string>

#include "base/text.h"
#include "doc/json.h"

namespace crosscheck::drift {
namespace {

using doc::Value;

/// One value is a list of one, and neither order nor repeats count.
template <typename Spell>
Value iam_set(const Value& values, Spell spell) {
  std::set<std::string> texts;
  for (const Value& item : values.is_list() ? values.items() : doc::List{values}) texts.insert(spell(item));
  return Value::list_of({texts.begin(), texts.end()});
}

/// The account id of `arn:aws:iam::ID:root`, or else the principal as it is.
std::string iam_account(const Value& principal) {
  const std::vector<std::string_view> parts = split(principal.str(), ':');
  const bool root = parts.size() == 6 && parts[0] == "arn" && parts[2] == "iam" && parts[5] == "root";
  return root ? std::string(parts[4]) : doc::to_text(principal);
}

Value iam_principals(const Value& principals) {
  if (principals.str() == "*") return Value::map({{"AWS", Value::list({"*"})}});
  Value canonical = principals;
  for (const doc::Entry& kind : principals.entries()) canonical.set(kind.key, iam_set(kind.value, iam_account));
  return canonical;
}

std::string iam_statement(const Value& statement) {
  Value canonical = statement;
  for (const auto& [key, value] : statement.entries()) {
    if (key.ends_with("Action") || key.ends_with("Resource")) canonical.set(key, iam_set(value, doc::to_text));
    if (key.ends_with("Principal")) canonical.set(key, iam_principals(value));
    if ((key == "Sid" && value == Value("")) || (key == "Condition" && value == Value::map())) canonical.erase(key);
  }
  for (const doc::Entry& test : statement["Condition"].entries()) {
    for (const doc::Entry& operand : test.value.entries()) {
      canonical.edit("Condition").edit(test.key).set(operand.key, iam_set(operand.value, doc::to_text));
    }
  }
  return doc::to_json(canonical, {.sort_keys = true});
}

}  // namespace

bool same_iam_policy(const Value& desired, const Value& observed) {
  if (!desired.has("Statement") || !observed.has("Statement")) return false;
  Value wanted = desired;
  Value seen = observed;
  if (!desired.has("Version")) seen.erase("Version");
  wanted.set("Statement", iam_set(desired["Statement"], iam_statement));
  seen.set("Statement", iam_set(observed["Statement"], iam_statement));
  return wanted == seen;
}

}  // namespace crosscheck::drift
