#include <fmt/core.h>
#include <simdjson.h>

#include "base/text.h"
#include "doc/json.h"
#include "doc/yaml.h"

namespace crosscheck::doc {
namespace {

namespace ondemand = simdjson::ondemand;

class JsonReader {
 public:
  // The text is wrapped in a list, so that a scalar at the top is read like any other value.
  JsonReader(std::string_view text, FileId file, std::uint32_t base_offset) : file_(file), base_offset_(base_offset) {
    buffer_.reserve(text.size() + 2 + simdjson::SIMDJSON_PADDING);
    buffer_.append("[").append(text).append("]");
    length_ = buffer_.size();
    buffer_.append(simdjson::SIMDJSON_PADDING, ' ');
    last_seen_ = buffer_.data() + 1;
  }

  Value read() {
    ondemand::document document;
    check(parser_.iterate(buffer_.data(), length_, buffer_.size()).get(document));
    ondemand::array wrapper;
    check(document.get_array().get(wrapper));
    Value values = read_list(wrapper, -1);
    if (values.empty()) fail("there is no value");
    if (values.size() > 1 || document.current_location().error() == simdjson::SUCCESS) fail("text follows the value");
    Value value = values.at(0);
    value.set_slot({});
    return value;
  }

 private:
  Origin origin_of(const char* place) {
    last_seen_ = place;
    return {file_, static_cast<std::uint32_t>(base_offset_ + (place - buffer_.data() - 1))};
  }

  [[noreturn]] void fail(std::string_view problem) {
    throw Error(fmt::format("invalid JSON: {}", problem), origin_of(last_seen_));
  }

  void check(simdjson::error_code error) {
    if (error == simdjson::TAPE_ERROR) fail("a comma, colon, bracket or value is missing or extra after this");
    if (error != simdjson::SUCCESS) fail(simdjson::error_message(error));
  }

  Value read_list(ondemand::array& array, int depth) {
    List items;
    for (auto result : array) {
      ondemand::value item;
      check(result.get(item));
      items.push_back(read_value(item, depth + 1));
      items.back().set_slot(items.back().origin());
    }
    return Value::list(std::move(items));
  }

  Value read_map(ondemand::object& object, int depth) {
    Value map = Value::map();
    for (auto result : object) {
      ondemand::field field;
      check(std::move(result).get(field));
      const Origin slot = origin_of(field.key().raw() - 1);
      std::string_view key;
      check(field.unescaped_key().get(key));
      if (file_ != 0 && map.has(key)) {
        Error error(fmt::format("duplicate key `{}`", key), slot, "keep one of the two");
        error.related.push_back({map[key].slot(), "first set here"});
        throw Error(error);
      }
      map.set(key, read_value(field.value(), depth + 1)).set_slot(slot);
    }
    return map;
  }

  template <typename T>
  T checked(simdjson::simdjson_result<T> result) {
    T value{};
    check(std::move(result).get(value));
    return value;
  }

  Value read_content(ondemand::value& value, int depth) {
    switch (checked(value.type())) {
      case ondemand::json_type::array: {
        ondemand::array array = checked(value.get_array());
        return read_list(array, depth);
      }
      case ondemand::json_type::object: {
        ondemand::object object = checked(value.get_object());
        return read_map(object, depth);
      }
      case ondemand::json_type::string:
        return checked(value.get_string());
      case ondemand::json_type::boolean:
        return checked(value.get_bool());
      case ondemand::json_type::number: {
        std::int64_t whole = 0;
        return value.get_int64().get(whole) == simdjson::SUCCESS ? Value(whole) : Value(checked(value.get_double()));
      }
      case ondemand::json_type::null:
        break;
    }
    if (trim(value.raw_json_token()) != "null") fail("this is not a value");
    return {};
  }

  Value read_value(ondemand::value& value, int depth) {
    const Origin origin = origin_of(value.raw_json_token().data());
    if (depth > kMaxDocumentDepth) {
      throw Error(fmt::format("the document is nested deeper than the limit of {} levels", kMaxDocumentDepth), origin);
    }
    Value result = read_content(value, depth);
    result.set_origin(origin);
    return result;
  }

  FileId file_;
  std::uint32_t base_offset_;
  std::string buffer_;
  std::size_t length_ = 0;
  const char* last_seen_ = nullptr;
  ondemand::parser parser_;
};

}  // namespace

Value parse_json(std::string_view text, FileId file, std::uint32_t base_offset) {
  return JsonReader(text, file, base_offset).read();
}

std::optional<Value> try_parse_json(std::string_view text) {
  const std::string_view content = trim(text);
  if (content.empty() || !has_substring("{[\"-0123456789tfn", content.substr(0, 1))) return std::nullopt;
  try {
    return parse_json(content);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace crosscheck::doc
