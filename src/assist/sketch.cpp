#include "assist/sketch.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/ascii.h"
#include "base/text.h"
#include "doc/yaml.h"

namespace crosscheck::assist {
namespace {

/// What lies deeper is left out.
constexpr int kDeepestSketch = 200;

class Sketcher {
 public:
  Sketcher(std::string_view text, Span document) : text_(text.substr(0, document.end)), at_(document.begin) {
    if (text_.substr(at_).starts_with("---")) at_ += 3;
  }

  Sketch document() {
    Sketch root;
    read_value(root, -1, false, 0);
    return root;
  }

 private:
  using Kind = Sketch::Kind;

  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\n'; }
  bool is_done() const { return at_ >= text_.size(); }
  int column() const { return static_cast<int>(at_ - start_of_line(text_, at_)); }
  bool is_at_dash() const { return peek() == '-' && is_space(peek(1)); }
  bool is_at_line_end() const { return peek() == '\n' || peek() == '#'; }
  void skip_line() { at_ = std::min(text_.find('\n', at_), text_.size()); }
  void skip_blanks() {
    while (peek() != '\n' && is_space(peek())) ++at_;
  }

  /// Returns whether that is on a later line. A line that another tool's template starts is passed over.
  bool skip_to_content() {
    bool has_left_line = at_ == 0 || text_[at_ - 1] == '\n';
    for (skip_blanks(); !is_done(); skip_blanks()) {
      if (!is_at_line_end() && !(has_left_line && peek() == '{' && peek(1) == '{')) break;
      skip_line();
      at_ = std::min(at_ + 1, text_.size());
      has_left_line = true;
    }
    return has_left_line;
  }

  void skip_anchors_and_tags() {
    for (skip_blanks(); peek() == '&' || peek() == '!'; skip_blanks()) {
      while (!is_space(peek())) ++at_;
    }
  }

  /// A plain one ends at a colon only if it `may_be_key`.
  void read_scalar(Sketch& node, bool is_in_flow, bool may_be_key) {
    const char quote = peek();
    node.is_quoted = quote == '"' || quote == '\'';
    if (node.is_quoted) ++at_;
    node.span = {at_, at_};
    for (; peek() != '\n' && peek() != '\r'; ++at_) {
      const char c = peek();
      if (node.is_quoted) {
        const bool escapes = quote == '"' ? c == '\\' : c == quote && peek(1) == quote;
        if (!escapes && c == quote) break;
        if (escapes && peek(1) != '\n') ++at_;
      } else if ((c == '#' && at_ > 0 && is_space(text_[at_ - 1])) || (is_in_flow && is_one_of(c, ",]}")) ||
                 (may_be_key && c == ':' && is_space(peek(1)))) {
        break;
      }
      if (node.is_quoted || !is_space(c)) node.span.end = at_ + 1;
    }
    if (node.is_quoted && peek() == quote) ++at_;
    node.text = text_.substr(node.span.begin, node.span.end - node.span.begin);
  }

  Sketch read_key(bool is_in_flow) {
    Sketch key;
    read_scalar(key, is_in_flow, true);
    skip_blanks();
    Sketch entry{.key = key.text, .key_span = key.span, .has_colon = peek() == ':', .is_quoted = key.is_quoted};
    if (entry.has_colon) ++at_;
    return entry;
  }

  void read_block_text(Sketch& node, int outer) {
    node.kind = Kind::kBlockText;
    skip_line();
    const std::size_t begin = std::min(at_ + 1, text_.size());
    for (std::size_t line = begin; line < text_.size(); line = at_ + 1) {
      const std::size_t content = std::min(text_.find_first_not_of(" \r", line), text_.size());
      if (content < text_.size() && text_[content] != '\n' && static_cast<int>(content - line) <= outer) break;
      at_ = content;
      skip_line();
    }
    node.span = {begin, std::max(begin, at_)};
    node.text = text_.substr(begin, node.span.end - begin);
  }

  /// One that is never closed ends where the indentation says.
  void read_flow(Sketch& node, int outer, int depth) {
    node.kind = peek() == '{' ? Kind::kMap : Kind::kList;
    node.span = {at_, at_};
    for (++at_; depth < kDeepestSketch;) {
      const bool is_new_line = skip_to_content();
      if (peek() == ']' || peek() == '}') {
        ++at_;
        return;
      }
      if (is_done() || (is_new_line && column() <= outer)) return;
      if (peek() == ',' || peek() == ':') {
        ++at_;
        continue;
      }
      const std::size_t start = at_;
      Sketch& child = node.children.emplace_back(node.kind == Kind::kMap ? read_key(true) : Sketch());
      if (node.kind == Kind::kMap && !child.has_colon && at_ > start) continue;
      skip_anchors_and_tags();
      if (peek() == '{' || peek() == '[') {
        read_flow(child, outer, depth + 1);
      } else {
        read_scalar(child, true, false);
      }
      at_ = std::max(at_, start + 1);
    }
  }

  /// What follows a colon or a dash in the column `outer`.
  void read_value(Sketch& node, int outer, bool is_of_key, int depth) {
    if (depth >= kDeepestSketch) return skip_line();
    skip_anchors_and_tags();
    const bool is_new_line = skip_to_content();
    const bool is_list = is_at_dash() && (is_new_line || !is_of_key);
    if (is_done() || (is_new_line && column() < outer + (is_list && is_of_key ? 0 : 1))) return;
    if (peek() == '|' || peek() == '>') return read_block_text(node, outer);
    if (peek() == '{' || peek() == '[') return read_flow(node, outer, depth);
    if (is_list) return read_list(node, is_of_key ? outer : outer + 1, depth);
    if (is_new_line || !is_of_key) return read_map(node, outer, depth);
    read_scalar(node, false, false);
    skip_line();
  }

  void read_list(Sketch& node, int leftmost, int depth) {
    node.kind = Kind::kList;
    node.span = {at_, at_};
    const int own = column();
    for (; !is_done() && column() >= leftmost && (is_at_dash() || column() > own); skip_to_content()) {
      if (!is_at_dash()) {
        skip_line();
        continue;
      }
      const int dash = column();
      ++at_;
      read_value(node.children.emplace_back(), dash, false, depth + 1);
    }
  }

  void read_map(Sketch& node, int outer, int depth) {
    node.kind = Kind::kMap;
    node.span = {at_, at_};
    for (; !is_done() && column() > outer; skip_to_content()) {
      const int own = column();
      const std::size_t start = at_;
      if (!is_at_dash()) read_value(node.children.emplace_back(read_key(false)), own, true, depth + 1);
      if (at_ == start) skip_line();
    }
  }

  std::string_view text_;
  std::size_t at_;
};

bool extend_chain(Chain& chain, const Sketch& node, std::size_t offset) {
  chain.push_back(&node);
  const bool is_text = node.kind == Sketch::Kind::kScalar || node.kind == Sketch::Kind::kBlockText;
  if ((!node.key.empty() && touches(node.key_span, offset)) ||
      (is_text && !node.text.empty() && touches(node.span, offset)))
    return true;
  for (const Sketch& child : node.children) {
    if (extend_chain(chain, child, offset)) return true;
  }
  chain.pop_back();
  return false;
}

}  // namespace

const Sketch& Sketch::operator[](std::string_view name) const {
  static const Sketch kNothing;
  const auto found = std::find_if(children.begin(), children.end(), [&](const Sketch& one) { return one.key == name; });
  return found == children.end() ? kNothing : *found;
}

bool Sketch::is_lone_word() const {
  return kind == Kind::kMap && children.size() == 1 && !children[0].has_colon && children[0].children.empty();
}

std::vector<Span> documents_in(const Code& code) {
  std::vector<Span> documents;
  for (const doc::YamlChunk& chunk : doc::split_yaml_stream(code.text())) {
    // Comments before the first `---` are in its chunk.
    const std::size_t marker = chunk.text.starts_with("---") ? std::string_view::npos : chunk.text.find("\n---");
    documents.push_back({chunk.offset + marker + 1, chunk.offset + chunk.text.size()});
  }
  return documents;
}

Span document_at_cursor(const Code& code) {
  Span found;
  for (const Span document : documents_in(code)) {
    if (document.begin <= code.cursor()) found = document;
  }
  return found;
}

Sketch sketch_of(const Code& code, Span document) { return Sketcher(code.text(), document).document(); }

Chain chain_to(const Sketch& root, std::size_t offset) {
  Chain chain;
  extend_chain(chain, root, offset);
  return chain;
}

Code code_in(const Code& host, const Sketch& scalar) {
  const std::vector<std::string_view> lines = split(scalar.text, '\n');
  const auto indent_of = [](std::string_view line) { return std::min(line.find_first_not_of(' '), line.size()); };
  std::size_t indent = scalar.text.size();
  for (const std::string_view line : lines) {
    if (!trim(line).empty() && !trim(line).starts_with('#')) indent = std::min(indent, indent_of(line));
  }
  Code code;
  std::size_t start = scalar.span.begin;
  for (const std::string_view line : lines) {
    code.append(host, {start + std::min(indent, indent_of(line)), start + line.size()});
    code.append("\n");
    start += line.size() + 1;
  }
  return code;
}

doc::Value to_value(const Code& code, const Sketch& sketch, const Sketch* stand_in) {
  doc::Value value;
  if (&sketch == stand_in) {
    value = "word";
  } else if (sketch.kind == Sketch::Kind::kBlockText) {
    value = code_in(code, sketch).text();
  } else if (sketch.is_lone_word()) {
    value = sketch.children[0].key;
  } else if (!sketch.text.empty()) {
    value = sketch.text;
  }
  for (const Sketch& child : sketch.children) {
    if (sketch.kind == Sketch::Kind::kList) {
      value.push_back(to_value(code, child, stand_in));
    } else if (child.has_colon) {
      value.set(child.key, to_value(code, child, stand_in)).set_slot(code.origin(child.key_span.begin));
    }
  }
  value.set_origin(code.origin(sketch.span.begin));
  return value;
}

doc::Value type_of(const Sketch& map) {
  if (map["apiVersion"].text.empty() || map["kind"].text.empty()) return {};
  return doc::Value::map({{"apiVersion", map["apiVersion"].text}, {"kind", map["kind"].text}});
}

}  // namespace crosscheck::assist
