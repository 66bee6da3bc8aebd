#include "kcl/stdlib/support/handlebars.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "doc/json.h"
#include "kcl/eval/runtime_error.h"
#include "kcl/output/plan.h"
#include "kcl/output/writers.h"
#include "kcl/stdlib/support/handlebars_syntax.h"

namespace crosscheck::kcl::stdlib {
namespace handlebars {
namespace {

bool is_truthy(const doc::Value& value, bool include_zero = false) {
  if (value.is_number()) return include_zero || value.as_double() != 0;
  return value.as_bool() || !value.str().empty() || !value.empty();
}

/// A list's item or a map's entry, or null.
const doc::Value& child_of(const doc::Value& parent, std::string_view key) {
  return parent.is_list() ? parent.at(static_cast<std::size_t>(parse_int(key).value_or(-1))) : parent[key];
}

/// Takes the first part off `a.b`, `a/b` or `[a b].c`.
std::string_view take_segment(std::string_view& path) {
  const bool bracketed = path.starts_with('[');
  const std::size_t end = std::min(path.find_first_of(bracketed ? "]" : "./"), path.size());
  const std::string_view segment = bracketed ? path.substr(1, end - 1) : path.substr(0, end);
  path.remove_prefix(std::min(end + (bracketed ? 2 : 1), path.size()));
  return segment;
}

class Renderer {
 public:
  Renderer(Runtime& runtime, const doc::Value& data) : runtime_(runtime), scopes_{{data}} {}

  void render(const std::vector<Node>& nodes) {
    constexpr std::size_t kStepsPerNode = 8;
    runtime_.spend((nodes.size() + 1) * kStepsPerNode);
    for (const Node& node : nodes) {
      const std::size_t size_before = out.size();
      if (node.kind == Node::Kind::kText) {
        out += node.text;
      } else if (node.kind == Node::Kind::kBlock) {
        block(node);
      } else if (is_raw(node.expression)) {
        const doc::Value value = argument(node.expression, 0);
        out += value.is_float() ? text_of(value) : doc::to_text(value);
      } else {
        const std::string text = text_of(evaluate(node.expression));
        out += node.kind == Node::Kind::kEscaped ? handlebars_escape(text) : text;
      }
      check_output_size(out.size());
      if (node.kind != Node::Kind::kText && node.kind != Node::Kind::kBlock)
        runtime_.spend((out.size() - size_before) / kBytesDecodedPerStep);
    }
  }

  std::string out;

 private:
  struct Scope {
    doc::Value context;
    /// `@index` and its like, by their names without the `@`.
    doc::Value locals;
    doc::Value parameters;
  };

  bool is_raw(const Expression& call) const {
    return call.kind == Expression::Kind::kCall && call.name == "raw" && switches(runtime_.version()).library_of_0_12_5;
  }

  std::string text_of(const doc::Value& value) const {
    if (value.is_string() || value.is_null()) return value.str();
    if (value.is_map()) return "[object]";
    if (!value.is_list()) return write_json(value, runtime_.version());
    std::vector<std::string> items;
    for (const doc::Value& item : value.items()) items.push_back(text_of(item));
    return "[" + join(items, ", ") + "]";
  }

  doc::Value argument(const Expression& call, std::size_t index) const {
    if (index >= call.arguments.size()) fail(fmt::format("the helper '{}' of a template lacks an argument", call.name));
    return evaluate(call.arguments[index]);
  }

  doc::Value evaluate(const Expression& expression) const {
    if (expression.kind == Expression::Kind::kLiteral) return expression.literal;
    return expression.kind == Expression::Kind::kPath ? resolve(expression.name) : helper(expression);
  }

  doc::Value resolve(std::string_view path) const {
    const bool local = path.starts_with('@');
    if (local) path.remove_prefix(1);
    std::size_t level = scopes_.size() - 1;
    for (; path.starts_with("../"); path.remove_prefix(3)) level -= level > 0 ? 1 : 0;
    const doc::Value* value = local ? &scopes_[level].locals : &scopes_[level].context;
    std::string_view rest = path;
    const std::string_view head = take_segment(rest);
    if (local ? head == "root" : head == "this" || head.empty()) {
      if (local) value = &scopes_.front().context;
      path = rest.substr(rest.starts_with('/') ? 1 : 0);
    } else if (!local) {
      for (const Scope& scope : scopes_) {
        if (scope.parameters.has(head)) value = &scope.parameters;
      }
    }
    while (!path.empty()) value = &child_of(*value, take_segment(path));
    return *value;
  }

  doc::Value helper(const Expression& call) const {
    const std::string_view name = call.name;
    // Before `raw` was a helper it was the name of a block, which here has nothing in it.
    if (name == "log" || name == "raw") return {};
    const doc::Value a = argument(call, 0);
    if (name == "not") return !is_truthy(a);
    if (name == "len") return a.is_string() ? a.str().size() : a.size();
    if (!has_substring(" eq ne and or lookup gt gte lt lte ", fmt::format(" {} ", name))) {
      fail(fmt::format("a template calls the unknown helper '{}'", name));
    }
    const doc::Value b = argument(call, 1);
    if (name == "eq" || name == "ne") return (a.kind() == b.kind() && a == b) == (name == "eq");
    if (name == "and") return is_truthy(a) && is_truthy(b);
    if (name == "or") return is_truthy(a) || is_truthy(b);
    if (name == "lookup") return child_of(a, text_of(b));
    if (!a.is_int() || !b.is_int()) fail(fmt::format("the helper '{}' of a template compares only integers", name));
    if (a == b) return name.ends_with('e');
    return (a.as_int() < b.as_int()) == name.starts_with('l');
  }

  void block(const Node& node) {
    const std::string_view name = node.expression.name;
    if (name != "if" && name != "unless" && name != "with" && name != "each") {
      fail(fmt::format("a template has the unknown block helper '{}'", name));
    }
    const doc::Value value = argument(node.expression, 0);
    const bool holds = name == "each" ? !value.empty() : is_truthy(value, node.expression.include_zero);
    if (holds == (name == "unless")) return render(node.otherwise);
    if (name == "with") return render_in(node, {value}, {});
    if (name != "each") return render(node.body);
    for (std::size_t i = 0; i < value.size(); ++i) {
      Scope scope{value.is_list() ? value.at(i) : value.entries()[i].value,
                  doc::Value::map({{"index", i}, {"first", i == 0}, {"last", i + 1 == value.size()}})};
      const doc::Value key = value.is_list() ? doc::Value(i) : doc::Value(value.entries()[i].key);
      if (value.is_map()) scope.locals.set("key", key);
      render_in(node, std::move(scope), key);
    }
  }

  void render_in(const Node& node, Scope scope, const doc::Value& key) {
    if (!node.parameters.empty()) scope.parameters.set(node.parameters[0], scope.context);
    if (node.parameters.size() > 1) scope.parameters.set(node.parameters[1], key);
    scopes_.push_back(std::move(scope));
    render(node.body);
    scopes_.pop_back();
  }

  Runtime& runtime_;
  std::vector<Scope> scopes_;
};

}  // namespace
}  // namespace handlebars

std::string render_handlebars(Runtime& runtime, std::string_view text, const doc::Value& data) {
  // A tag takes at least four bytes, and makes two nodes.
  runtime.heap().require(text.size() / 2, sizeof(handlebars::Node));
  handlebars::Renderer renderer(runtime, data);
  renderer.render(handlebars::parse(text));
  return std::move(renderer.out);
}

std::string handlebars_escape(std::string_view text) {
  std::string out;
  for (const char c : text) {
    if (c == '\'' || c == '`' || c == '=') {
      out += fmt::format("&#x{:X};", static_cast<int>(c));
    } else if (c == '<' || c == '>' || c == '&' || c == '"') {
      out += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : "&quot;";
    } else {
      out += c;
    }
  }
  return out;
}

}  // namespace crosscheck::kcl::stdlib
