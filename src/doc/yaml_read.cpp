#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <unordered_map>

#include "base/encoding.h"
#include "base/text.h"
#include "base/unicode.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "doc/yaml_block.h"

namespace crosscheck::doc {
namespace {

constexpr std::string_view kTemplateFix = "render the template first (`helm template`), or quote the value";

std::string_view as_view(const yaml_char_t* text) {
  return text == nullptr ? std::string_view() : reinterpret_cast<const char*>(text);
}

class YamlReader {
 public:
  YamlReader(std::string_view text, FileId file, const YamlOptions& options, std::uint32_t base_offset)
      : text_(text), file_(file), base_offset_(base_offset), options_(options) {
    if (text_.starts_with("\xEF\xBB\xBF")) {  // libyaml would not count it
      text_.remove_prefix(3);
      base_offset_ += 3;
    }
    is_ascii_ = count_code_points(text_) == text_.size();
    yaml_parser_initialize(&parser_);
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text_.empty() ? "" : text_.data()),
                                 text_.size());
  }
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;

  std::vector<Value> read_stream() {
    std::vector<Value> documents;
    advance();
    while (advance() == YAML_DOCUMENT_START_EVENT) {
      anchors_.clear();
      advance();
      Value document = read_node(0);
      if (!document.is_null() || options_.keep_empty_documents) documents.push_back(std::move(document));
      advance();
    }
    return documents;
  }

 private:
  struct Anchor {
    Value value;
    std::size_t weight;
    int height;
  };

  // libyaml counts characters. Marks come almost in order, so a cursor turns them into bytes.
  std::size_t byte_of(const yaml_mark_t& mark) {
    if (is_ascii_) return std::min(mark.index, text_.size());
    if (mark.index < cursor_character_) cursor_character_ = cursor_byte_ = 0;
    for (; cursor_character_ < mark.index && cursor_byte_ < text_.size(); ++cursor_character_) {
      next_code_point(text_, cursor_byte_);
    }
    return cursor_byte_;
  }

  Origin origin_at(std::size_t byte) const { return {file_, static_cast<std::uint32_t>(base_offset_ + byte)}; }
  Origin event_origin() { return origin_at(byte_of(event_.start_mark)); }

  std::string_view line_at(std::size_t byte) const {
    const std::size_t start = byte == 0 ? 0 : text_.rfind('\n', byte - 1) + 1;
    return text_.substr(start, text_.find('\n', byte) - start);
  }

  [[noreturn]] void fail_to_parse() {
    const std::string_view problem = parser_.problem == nullptr ? "out of memory" : parser_.problem;
    if (parser_.error == YAML_READER_ERROR) {
      throw Error(fmt::format("not UTF-8 text: {}", problem), origin_at(parser_.problem_offset),
                  "save the file as UTF-8");
    }
    const std::size_t byte = byte_of(parser_.problem_mark);
    const std::string_view line = line_at(byte);
    if (has_substring(line.substr(0, line.find_first_not_of(" \t")), "\t")) {
      throw Error("invalid YAML: a tab is used for indentation", origin_at(byte), "indent with spaces");
    }
    const std::size_t context = parser_.context == nullptr ? byte : byte_of(parser_.context_mark);
    if (has_substring(line, "{{") || trim(line_at(context)).starts_with("{{")) {
      throw Error("this is a Helm or Go template, not YAML", origin_at(byte), std::string(kTemplateFix));
    }
    Error error(fmt::format("invalid YAML: {}", problem), origin_at(byte));
    if (context != byte) error.related.push_back({origin_at(context), parser_.context});
    throw Error(error);
  }

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) fail_to_parse();
    return event_.type;
  }

  void reach_depth(int depth, Origin origin) {
    if (depth > kMaxDocumentDepth) {
      throw Error(fmt::format("the document is nested deeper than the limit of {} levels", kMaxDocumentDepth), origin);
    }
    deepest_ = std::max(deepest_, depth);
  }

  const yaml_char_t* event_anchor() const {
    if (event_.type == YAML_SCALAR_EVENT) return event_.data.scalar.anchor;
    return event_.type == YAML_SEQUENCE_START_EVENT ? event_.data.sequence_start.anchor
                                                    : event_.data.mapping_start.anchor;
  }

  Value read_node(int depth) {
    const Origin origin = event_origin();
    if (event_.type == YAML_ALIAS_EVENT) return read_alias(depth, origin);
    reach_depth(depth, origin);
    if (event_anchor() == nullptr) return read_content(depth, origin);

    const std::string name(as_view(event_anchor()));
    const std::size_t weight_before = weight_;
    const int deepest_before = std::exchange(deepest_, depth);
    Value value = read_content(depth, origin);
    anchors_.insert_or_assign(name, Anchor{value, weight_ - weight_before, deepest_ - depth});
    deepest_ = std::max(deepest_, deepest_before);
    return value;
  }

  Value read_alias(int depth, Origin origin) {
    const std::string name(as_view(event_.data.alias.anchor));
    const auto anchor = anchors_.find(name);
    if (anchor == anchors_.end())
      throw Error(fmt::format("no anchor `&{}` is complete before this alias", name), origin);
    reach_depth(depth + anchor->second.height, origin);
    weight_ += anchor->second.weight;
    expansion_ += anchor->second.weight;
    if (expansion_ > kMaxAliasExpansion) {
      throw Error(fmt::format("aliases expand to more than the limit of {} values", kMaxAliasExpansion), origin);
    }
    return anchor->second.value;
  }

  Value read_content(int depth, Origin origin) {
    ++weight_;
    Value value;
    if (event_.type == YAML_SCALAR_EVENT) {
      value = read_scalar(origin);
    } else {
      value = event_.type == YAML_SEQUENCE_START_EVENT ? read_sequence(depth) : read_mapping(depth);
    }
    value.set_origin(origin);
    return value;
  }

  std::string_view scalar_text() const {
    return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
  }

  Value read_scalar(Origin origin) {
    constexpr std::size_t kBytesPerValue = 64;
    const std::string_view text = scalar_text();
    weight_ += text.size() / kBytesPerValue;
    if (event_.data.scalar.tag == nullptr) {
      return event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE ? resolve_plain_scalar(text, options_.yaml_1_1) : text;
    }
    constexpr std::string_view kCore = "tag:yaml.org,2002:";
    const std::string_view tag = as_view(event_.data.scalar.tag);
    const std::string_view type = tag.starts_with(kCore) ? tag.substr(kCore.size()) : "str";
    if (type == "binary") {
      if (std::optional<std::string> bytes = base64_decode(replace_all(text, " ", ""))) return *std::move(bytes);
    } else if (type == "int" || type == "float" || type == "bool" || type == "null") {
      Value value = resolve_plain_scalar(text, options_.yaml_1_1);
      if (type == "float" && value.is_number()) return value.as_double();
      if (kind_name(value.kind()).starts_with(type)) return value;
    } else {
      return text;
    }
    throw Error(fmt::format("this value is not a valid `!!{}`", type), origin);
  }

  Value read_sequence(int depth) {
    List items;
    while (advance() != YAML_SEQUENCE_END_EVENT) {
      const Origin slot = event_origin();
      items.push_back(read_node(depth + 1));
      items.back().set_slot(slot);
    }
    return Value::list(std::move(items));
  }

  Value read_mapping(int depth) {
    Value map = Value::map();
    List merged;
    while (advance() != YAML_MAPPING_END_EVENT) {
      const std::size_t key_byte = byte_of(event_.start_mark);
      const Origin slot = origin_at(key_byte);
      const bool is_merge =
          event_.type == YAML_SCALAR_EVENT && event_.data.scalar.plain_implicit != 0 && scalar_text() == "<<";
      Value key = read_node(depth + 1);
      if (key.is_list() || key.is_map()) {
        if (!has_substring(line_at(key_byte), "{{")) throw Error("a key must be a string, not a list or a map", slot);
        throw Error("this is a Helm or Go template, not YAML", slot, std::string(kTemplateFix));
      }
      if (!key.is_string()) key = to_text(key);
      advance();
      Value value = read_node(depth + 1);
      value.set_slot(slot);
      if (is_merge) {
        merged.push_back(std::move(value));
        continue;
      }
      const std::size_t size_before = map.size();
      Value& entry = map.edit(key.str());
      if (map.size() == size_before && !options_.allow_duplicate_keys) {
        Error error(fmt::format("duplicate key `{}`", key.str()), slot, "keep one of the two");
        error.related.push_back({entry.slot(), "first set here"});
        throw Error(error);
      }
      entry = std::move(value);
    }
    for (const Value& source : merged) merge_into(map, source, source.slot(), true);
    return map;
  }

  static void merge_into(Value& map, const Value& source, Origin key, bool may_be_list) {
    if (source.is_list() && may_be_list) {
      for (const Value& item : source.items()) merge_into(map, item, key, false);
      return;
    }
    if (!source.is_map()) throw Error("`<<` merges a map or a list of maps", key);
    for (const Entry& entry : source.entries()) {
      if (!map.has(entry.key)) map.set(entry.key, entry.value);
    }
  }

  std::string_view text_;
  FileId file_;
  std::uint32_t base_offset_;
  YamlOptions options_;
  bool is_ascii_ = true;
  std::size_t cursor_character_ = 0;
  std::size_t cursor_byte_ = 0;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::unordered_map<std::string, Anchor> anchors_;
  std::size_t weight_ = 0;  ///< Values read so far, with aliases expanded.
  std::size_t expansion_ = 0;
  int deepest_ = 0;
};

// Whether the text has nothing but comments and directives, which belong to the document after them.
bool is_only_preamble(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!trim(line).empty() && !trim(line).starts_with('#') && !line.starts_with('%')) return false;
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return true;
}

}  // namespace

std::vector<Value> parse_with_libyaml(std::string_view text, FileId file, const YamlOptions& options,
                                      std::uint32_t base_offset) {
  return YamlReader(text, file, options, base_offset).read_stream();
}

std::vector<Value> parse_yaml(std::string_view text, FileId file, const YamlOptions& options,
                              std::uint32_t base_offset) {
  std::optional<std::vector<Value>> documents = try_parse_block_yaml(text, file, options, base_offset);
  return documents ? *std::move(documents) : parse_with_libyaml(text, file, options, base_offset);
}

Value parse_yaml_document(std::string_view text, FileId file, const YamlOptions& options) {
  std::vector<Value> documents = parse_yaml(text, file, options);
  if (documents.size() > 1) throw Error("expected one YAML document, but another starts here", documents[1].origin());
  return documents.empty() ? Value() : std::move(documents[0]);
}

std::vector<YamlChunk> split_yaml_stream(std::string_view text) {
  std::vector<YamlChunk> chunks;
  std::size_t start = 0;
  for (std::size_t at = text.find("\n---"); at != std::string_view::npos; at = text.find("\n---", at + 1)) {
    const std::string_view chunk = text.substr(start, at + 1 - start);
    if (!trim(text.substr(at + 4, 1)).empty() || is_only_preamble(chunk)) continue;
    chunks.push_back({chunk, static_cast<std::uint32_t>(start)});
    start = at + 1;
  }
  if (start < text.size()) chunks.push_back({text.substr(start), static_cast<std::uint32_t>(start)});
  return chunks;
}

}  // namespace crosscheck::doc
