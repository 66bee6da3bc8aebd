#include <algorithm>
#include <string_view>

#include "kcl/format/printer.h"
#include "kcl/syntax/ast.h"

namespace crosscheck::kcl::format {
namespace {

bool is_conditional(const ast::Expr& item) { return item.is<ast::ListIfItemExpr>(); }
bool is_conditional(const ast::ConfigEntry& entry) { return entry.value->is<ast::ConfigIfEntryExpr>(); }

}  // namespace

// The official printer also keeps `[a, if b: c]` on one line, which then does not parse.
template <typename Item>
bool Printer::fits_one_line(ast::List<Item> nodes) const {
  return !has_comment_by(line_of(*nodes.front())) && std::all_of(nodes.begin(), nodes.end(), [&](const Item* node) {
    return line_of(*node) == reached_line_ && !is_conditional(*node);
  });
}

template <typename Item>
void Printer::items(ast::List<Item> nodes, std::string_view separator) {
  separated(nodes, separator, [&](const Item* node) {
    item(*node);
    if (node->template is<ast::ConfigEntry>() && separator == "\n") trailing_comment(*node);
  });
}

template <typename Item>
void Printer::item_lines(const ast::Node& container, ast::List<Item> nodes) {
  if (line_of(*nodes.front()) > line_of(container)) trailing_comment(line_of(container));
  ++level_;
  next_line();
  items(nodes, "\n");
  comments_before_closer(container);
  --level_;
  next_line();
}

// Without `if_cond`, this is the `else` branch.
template <typename Item>
void Printer::branch(const ast::Expr* if_cond, ast::List<Item> nodes, const ast::Expr* orelse) {
  write(if_cond == nullptr ? "else" : "if ");
  if (if_cond != nullptr) expression(*if_cond);
  write(":");
  ++level_;
  next_line();
  items(nodes, "\n");
  --level_;
  if (orelse == nullptr) return;
  next_line();
  if (const auto* last_items = orelse->try_as<ast::ListExpr>()) {
    branch(nullptr, last_items->elements, nullptr);
  } else if (const auto* last_entries = orelse->try_as<ast::ConfigExpr>()) {
    branch(nullptr, last_entries->items, nullptr);
  } else {
    write("el");
    expression(*orelse);
  }
}

void Printer::item(const ast::Expr& node) {
  comments_before(node);
  expression(node);
}

void Printer::item(const ast::ConfigEntry& node) {
  comments_before(node);
  const bool is_shorthand = node.key != nullptr && node.key->begin == node.value->begin;
  if (is_shorthand) {
    expression(*node.key);
  } else {
    entry(node);
  }
}

void Printer::entry(const ast::ConfigEntry& node) {
  if (node.key != nullptr) {
    expression(*node.key);
    if (node.op != ast::EntryOp::kUnion) write(" ");
    write(symbol(node.op));
    write(" ");
  } else if (!is_conditional(node)) {
    write("**");
  }
  expression(*node.value);
}

void Printer::list(const ast::ListExpr& node) {
  write("[");
  if (node.elements.empty() || fits_one_line(node.elements)) {
    items(node.elements, ", ");
  } else {
    item_lines(node, node.elements);
  }
  write("]");
}

void Printer::config(const ast::ConfigExpr& node) {
  const bool only_nests = node.items.size() == 1 &&
                          (node.items[0]->value->is<ast::ConfigExpr>() || node.items[0]->value->is<ast::SchemaExpr>());
  write("{");
  if (node.items.empty() || (fits_one_line(node.items) && !only_nests)) {
    items(node.items, ", ");
  } else {
    item_lines(node, node.items);
  }
  write("}");
}

void Printer::generators(ast::List<ast::CompClause> clauses) {
  for (const ast::CompClause* clause : clauses) {
    write(" for ");
    identifiers(clause->targets);
    write(" in ");
    expression(*clause->iter);
    for (const ast::Expr* filter : clause->ifs) {
      write(" if ");
      expression(*filter);
    }
  }
}

void Printer::collection(const ast::Expr& node) {
  if (node.is<ast::ConfigExpr>()) {
    config(node.as<ast::ConfigExpr>());
  } else if (node.is<ast::ListExpr>()) {
    list(node.as<ast::ListExpr>());
  } else if (const auto* if_entry = node.try_as<ast::ConfigIfEntryExpr>()) {
    branch(if_entry->if_cond, if_entry->items, if_entry->orelse);
  } else if (const auto* if_item = node.try_as<ast::ListIfItemExpr>()) {
    branch(if_item->if_cond, if_item->exprs, if_item->orelse);
  } else if (const auto* list_comp = node.try_as<ast::ListComp>()) {
    write("[");
    expression(*list_comp->element);
    generators(list_comp->generators);
    write("]");
  } else if (const auto* dict_comp = node.try_as<ast::DictComp>()) {
    write("{");
    entry(*dict_comp->entry);
    generators(dict_comp->generators);
    write("}");
  } else {
    write("*");
    expression(*node.as<ast::StarredExpr>().value);
  }
}

}  // namespace crosscheck::kcl::format
