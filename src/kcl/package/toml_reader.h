#pragma once

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace crosscheck::kcl {

/// toml++ limits the nesting of values but not of dotted keys, and frees its tables by recursion.
inline constexpr std::ptrdiff_t kMaxTomlDotsInALine = 1000;

/// Typed access to one TOML text, with errors that name the line.
class TomlReader {
 public:
  /// `added_lines` at the start of `text` are not the user's.
  TomlReader(std::string_view text, std::string_view name, int added_lines = 0)
      : name_(name), added_lines_(added_lines) {
    int line = 0;
    for (const std::string_view content : split_lines(text)) {
      ++line;
      if (std::count(content.begin(), content.end(), '.') > kMaxTomlDotsInALine) fail(line, "keys nest too deeply");
    }
    try {
      root_ = toml::parse(text);
    } catch (const toml::parse_error& error) {
      fail(static_cast<int>(error.source().begin.line), error.description());
    }
  }

  const toml::table& root() const { return root_; }
  const toml::table& table(std::string_view key) const { return table(root_, key); }

  const toml::table& table(const toml::table& parent, std::string_view key) const {
    const toml::node* node = parent.get(key);
    if (node != nullptr && !node->is_table()) fail(*node, fmt::format("`{}` must be a table", key));
    return node == nullptr ? empty_ : *node->as_table();
  }

  std::string text(const toml::table& table, std::string_view key) const {
    const toml::node* node = table.get(key);
    if (node != nullptr && !node->is_string()) fail(*node, fmt::format("`{}` must be a string in quotes", key));
    return node == nullptr ? "" : node->as_string()->get();
  }

  std::optional<bool> flag(const toml::table& table, std::string_view key) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return std::nullopt;
    if (!node->is_boolean()) fail(*node, fmt::format("`{}` must be true or false", key));
    return node->as_boolean()->get();
  }

  std::vector<std::string> texts(const toml::table& table, std::string_view key) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return {};
    if (!node->is_array()) fail(*node, fmt::format("`{}` must be a list of strings", key));
    std::vector<std::string> values;
    for (const toml::node& item : *node->as_array()) {
      if (!item.is_string()) fail(item, fmt::format("`{}` must be a list of strings", key));
      values.push_back(item.as_string()->get());
    }
    return values;
  }

  int line_of(const toml::node& node) const { return static_cast<int>(node.source().begin.line) - added_lines_; }

  [[noreturn]] void fail(const toml::node& node, std::string_view message) const {
    fail(static_cast<int>(node.source().begin.line), message);
  }

 private:
  [[noreturn]] void fail(int line, std::string_view message) const {
    throw Error(fmt::format("{}:{}: {}", name_, line - added_lines_, message));
  }

  std::string name_;
  int added_lines_;
  toml::table root_;
  toml::table empty_;
};

}  // namespace crosscheck::kcl
