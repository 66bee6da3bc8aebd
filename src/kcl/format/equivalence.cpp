#include "kcl/format/equivalence.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "kcl/syntax/walk.h"

namespace crosscheck::kcl::format {
namespace {

template <typename T>
bool same(const T& a, const T& b) {
  return a == b;
}

bool same(const ast::Name& a, const ast::Name& b) {
  return a.text == b.text || replace_all(a.text, "\r\n", "\n") == b.text;
}

// Children are compared later; here it matters only which ones there are.
template <typename T>
bool same(const T* a, const T* b) {
  return (a == nullptr) == (b == nullptr);
}

bool same(const ast::MemberOrIndex& a, const ast::MemberOrIndex& b) {
  return same(a.member, b.member) && same(a.index, b.index);
}

bool same(const ast::Parameter& a, const ast::Parameter& b) {
  return same(a.type, b.type) && same(a.default_value, b.default_value);
}

template <typename T>
bool same(std::span<const T> a, std::span<const T> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const T& x, const T& y) { return same(x, y); });
}

/// Two nodes of one kind.
struct NodePair {
  const ast::Node& a;
  const ast::Node& b;

  template <typename T, typename... Fields>
  [[nodiscard]] bool agree_on(Fields T::*... fields) const {
    return !a.is<T>() || (same(a.as<T>().*fields, b.as<T>().*fields) && ...);
  }
};

/// Compares all that is not a child, and enough of the shape to tell which field each child is in.
bool same_own_fields(const NodePair& pair) {
  using namespace ast;
  return pair.agree_on(&Identifier::names) && pair.agree_on(&StringLit::value) &&
         pair.agree_on(&NumberLit::is_float, &NumberLit::int_value, &NumberLit::float_value, &NumberLit::suffix) &&
         pair.agree_on(&NameConstantLit::value) && pair.agree_on(&FormattedValue::format_spec) &&
         pair.agree_on(&ConfigEntry::key, &ConfigEntry::op) && pair.agree_on(&UnaryExpr::op) &&
         pair.agree_on(&BinaryExpr::op) && pair.agree_on(&CompareExpr::ops) &&
         pair.agree_on(&SelectorExpr::has_question) &&
         pair.agree_on(&SubscriptExpr::has_question, &SubscriptExpr::index, &SubscriptExpr::lower,
                       &SubscriptExpr::upper) &&
         pair.agree_on(&QuantExpr::op, &QuantExpr::variables) && pair.agree_on(&ListIfItemExpr::exprs) &&
         pair.agree_on(&CompClause::targets) && pair.agree_on(&Target::name, &Target::paths) &&
         pair.agree_on(&Arguments::parameters) && pair.agree_on(&CheckExpr::if_cond) &&
         pair.agree_on(&AssertStmt::if_cond) && pair.agree_on(&AugAssignStmt::op) && pair.agree_on(&IfStmt::body) &&
         pair.agree_on(&ImportStmt::path, &ImportStmt::alias) &&
         pair.agree_on(&SchemaAttr::name, &SchemaAttr::is_optional, &SchemaAttr::op) &&
         pair.agree_on(&SchemaIndexSignature::key_name, &SchemaIndexSignature::any_other) &&
         pair.agree_on(&SchemaStmt::name, &SchemaStmt::doc, &SchemaStmt::is_mixin, &SchemaStmt::is_protocol,
                       &SchemaStmt::parent, &SchemaStmt::for_host) &&
         pair.agree_on(&RuleStmt::name, &RuleStmt::doc, &RuleStmt::for_host) && pair.agree_on(&BasicType::basic) &&
         pair.agree_on(&DictType::key) && pair.agree_on(&FunctionType::result);
}

std::vector<const ast::Node*> children_of(const ast::Node& node) {
  std::vector<const ast::Node*> children;
  for_each_child(node, [&](const ast::Node& child) {
    // Parameters in braces need a return type, and the formatter supplies `any`.
    if (!(node.is<ast::LambdaExpr>() && child.is<ast::AnyType>())) children.push_back(&child);
  });
  return children;
}

std::optional<std::uint32_t> compare_nodes(const std::vector<const ast::Node*>& before,
                                           const std::vector<const ast::Node*>& after, std::uint32_t parent_offset) {
  for (std::size_t i = 0; i < before.size(); ++i) {
    const ast::Node& a = *before[i];
    if (i == after.size() || a.kind != after[i]->kind || !same_own_fields({a, *after[i]})) return a.begin;
    if (const auto offset = compare_nodes(children_of(a), children_of(*after[i]), a.begin)) return offset;
  }
  if (after.size() > before.size()) return parent_offset;
  return std::nullopt;
}

}  // namespace

std::optional<std::uint32_t> first_difference(const ast::Module& before, const ast::Module& after) {
  if (!same(before.doc, after.doc)) return before.doc.begin;
  if (const auto offset =
          compare_nodes({before.body.begin(), before.body.end()}, {after.body.begin(), after.body.end()}, 0)) {
    return offset;
  }
  // Two trailing comments may end up on one line, where they are one comment.
  std::string kept;
  for (const ast::Comment& comment : after.comments) kept.append(trim(comment.text)).append(" ");
  std::string_view rest = kept;
  for (const ast::Comment& comment : before.comments) {
    if (!rest.starts_with(trim(comment.text))) return comment.begin;
    rest = trim(rest.substr(trim(comment.text).size()));
  }
  if (!rest.empty()) return 0;
  return std::nullopt;
}

}  // namespace crosscheck::kcl::format
