#include "checks/search/generator.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "checks/search/pattern_sample.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

constexpr std::string_view kAnyKey = "*";
constexpr std::size_t kMostItemsTried = 12;
constexpr std::size_t kMostExampleValues = 3;
// Past what a double holds exactly, and so past what a function receives intact.
constexpr double kLargestNumber = 9e15;

std::size_t size_bound(const Value& schema, std::string_view key, std::size_t fallback, std::size_t most) {
  const std::int64_t bound = schema[key].as_int(static_cast<std::int64_t>(fallback));
  return std::min(static_cast<std::size_t>(std::max<std::int64_t>(bound, 0)), most);
}

bool is_numeric(const Value& schema) { return schema["type"].str() == "integer" || schema["type"].str() == "number"; }

std::string fitted_string(const Value& schema, std::string text) {
  const std::size_t least = size_bound(schema, "minLength", 0, kMaxSampleLength);
  const std::size_t most = size_bound(schema, "maxLength", kMaxSampleLength, kMaxSampleLength);
  text.resize(std::min(std::max(text.size(), least), most), kPadding);
  return text;
}

std::string plain_word(Random& random) { return {static_cast<char>('a' + random.below(6))}; }

bool fits_type(const Value& schema, const Value& value) {
  if (value.is_string()) return schema["type"].str() == "string";
  return value.is_int() ? is_numeric(schema) : schema["type"].str() == "number";
}

// Lengths that pass the limits of a label (63) and of a name (253).
void add_string_choices(const Value& schema, doc::List& choices, Random& random) {
  for (const std::size_t stretch : {0U, 3U}) choices.emplace_back(make_string(schema, stretch, random));
  if (schema.has("format")) return;
  for (const std::size_t length : {0U, 64U, 254U}) {
    choices.emplace_back(schema.has("pattern") ? make_string(schema, length, random)
                                               : fitted_string(schema, std::string(length, kPadding)));
  }
}

const Value& schema_below(const Value& schema, const doc::PathSegment& segment) {
  if (segment.index) return schema["items"];
  return segment.key == kAnyKey ? schema["additionalProperties"] : schema["properties"][segment.key];
}

}  // namespace

Value nearest_number(const Value& schema, double wanted) {
  const bool whole = schema["type"].str() != "number";
  const double gap = whole ? 1 : 0.001;
  const double least = schema["minimum"].as_double(-kLargestNumber) + (schema["exclusiveMinimum"].as_bool() ? gap : 0);
  const double most = schema["maximum"].as_double(kLargestNumber) - (schema["exclusiveMaximum"].as_bool() ? gap : 0);
  double number = std::min(std::max(wanted, least), most);
  if (const double step = schema["multipleOf"].as_double(); step > 0) {
    number = std::ceil(number / step) * step;
    if (number > most) number -= step;
  }
  number = std::isfinite(number) ? std::clamp(number, -kLargestNumber, kLargestNumber) : 0;
  return whole || number == std::floor(number) ? Value(static_cast<std::int64_t>(number)) : Value(number);
}

std::string_view sample_of_format(std::string_view format) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kSamples = {
      {{"date-time", "2024-01-02T03:04:05Z"},
       {"date", "2024-01-02"},
       {"duration", "90s"},
       {"byte", "YQ=="},
       {"email", "a@example.org"},
       {"hostname", "example.org"},
       {"uri", "https://example.org/a"},
       {"ipv4", "192.0.2.1"},
       {"ipv6", "2001:db8::1"},
       {"cidr", "192.0.2.0/24"},
       {"uuid", "123e4567-e89b-42d3-a456-426614174000"}}};
  for (const auto& [name, sample] : kSamples) {
    if (name == format) return sample;
  }
  return {};
}

std::string make_string(const Value& schema, std::size_t stretch, Random& random) {
  const std::string_view formatted = sample_of_format(schema["format"].str());
  if (!formatted.empty()) return std::string(formatted);
  if (!schema.has("pattern")) return fitted_string(schema, plain_word(random));
  const std::size_t least = size_bound(schema, "minLength", 0, kMaxSampleLength);
  std::string text;
  for (int attempt = 0; attempt < 8; ++attempt) {
    text = sample_pattern(schema["pattern"].str(), stretch + 2 * least, random);
    if (fitted_string(schema, text) == text) break;
  }
  return text;
}

bool is_required(const Value& schema, std::string_view key) {
  const doc::List& required = schema["required"].items();
  return std::any_of(required.begin(), required.end(), [&](const Value& name) { return name.str() == key; });
}

void stamp(Value& value, Origin origin) {
  value.set_origin(origin);
  value.set_slot(origin);
  for (std::size_t i = 0; i < value.entries().size(); ++i) stamp(value.mutable_value_at(i), origin);
  if (!value.is_list()) return;
  for (Value& item : value.mutable_items()) stamp(item, origin);
}

Generator::Generator(Value schema, const doc::List& examples, Vocabulary vocabulary)
    : schema_(std::move(schema)), vocabulary_(std::move(vocabulary)) {
  doc::List specs;
  for (const Value& example : examples) specs.push_back(example["spec"]);
  add_fields(schema_["properties"]["spec"], {"spec"}, "spec", specs);
}

void Generator::add_fields(const Value& schema, const doc::Path& path, const std::string& name, const doc::List& seen) {
  if (!schema.is_map() || path.size() > kMaxFieldDepth) return;
  Field field{path, schema, name, {}};
  field.choices = choices_for(field, seen);
  fields_.push_back(std::move(field));
  const auto below = [&](doc::PathSegment segment) {
    doc::Path longer = path;
    longer.push_back(std::move(segment));
    return longer;
  };
  for (const auto& [key, child] : schema["properties"].entries()) {
    doc::List values;
    for (const Value& parent : seen) values.push_back(parent[key]);
    if (key != kAnyKey) add_fields(child, below(key), key, values);
  }
  doc::List members;
  for (const Value& parent : seen) {
    members.insert(members.end(), parent.items().begin(), parent.items().end());
    for (const doc::Entry& entry : parent.entries()) members.push_back(entry.value);
  }
  add_fields(schema["items"], below(std::size_t{0}), name, members);
  add_fields(schema["additionalProperties"], below(kAnyKey), name, members);
}

doc::List Generator::choices_for(const Field& field, const doc::List& seen) const {
  const Value& schema = field.schema;
  const std::string& type = schema["type"].str();
  Random random = Random::for_text(0, doc::to_string(field.path));
  doc::List all = schema["enum"].items();
  const auto compared = vocabulary_.compared_with.find(field.name);
  for (const Value& literal : compared == vocabulary_.compared_with.end() ? doc::List() : compared->second) {
    if (schema.has("enum")) break;
    if (fits_type(schema, literal)) all.push_back(literal);
    if (literal.is_string() && schema["additionalProperties"].is_map()) {
      all.push_back(Value::map({{literal.str(), make(schema["additionalProperties"], 0, random)}}));
    }
    if (literal.is_int() && type == "array" && literal.as_int() <= static_cast<std::int64_t>(kMostItemsTried)) {
      Value& list = all.emplace_back(Value::list());
      for (std::int64_t i = 0; i < literal.as_int(); ++i) list.push_back(make(schema["items"], 0, random));
    }
  }
  if (schema.has("enum")) {
    // Nothing else is allowed.
  } else if (type == "boolean") {
    all = {true, false};
  } else if (is_numeric(schema)) {
    for (const double number : {1.0, 0.0, schema["minimum"].as_double(-1), schema["maximum"].as_double(65536)})
      all.push_back(nearest_number(schema, number));
  } else if (type == "string") {
    add_string_choices(schema, all, random);
  } else if (type == "array") {
    const Value item = make(schema["items"], 0, random);
    all.insert(all.end(), {Value::list({item}), Value::list(), Value::list({item, item}), make(schema, 100, random)});
  } else {
    for (const std::size_t density : {0U, 50U, 100U}) all.push_back(make(schema, density, random));
  }
  const std::size_t limit = all.size() + kMostExampleValues;
  for (const Value& value : seen) {
    if (all.size() < limit && !value.is_null()) all.push_back(value);
  }
  if (field.path.size() > 1) all.emplace_back();
  doc::List choices;
  for (const Value& value : all) {
    if (std::find(choices.begin(), choices.end(), value) == choices.end()) choices.push_back(value);
  }
  return choices;
}

Value Generator::make_scalar(const Value& schema, std::size_t density, Random& random) const {
  if (!schema["enum"].empty()) return random.pick(schema["enum"].items());
  if (schema.has("default") && (density == 0 || random.one_in(2))) return schema["default"];
  if (schema["type"].str() == "boolean") return density > 0 && !random.one_in(4);
  if (density > 0 && !vocabulary_.literals.empty() && !schema.has("pattern") && random.one_in(4)) {
    const Value& literal = random.pick(vocabulary_.literals);
    if (fits_type(schema, literal)) return literal.is_string() ? literal : nearest_number(schema, literal.as_double());
  }
  if (is_numeric(schema) || (schema["x-kubernetes-int-or-string"].as_bool() && random.one_in(2))) {
    const double start = std::max(schema["minimum"].as_double(1), 1.0);
    return nearest_number(schema, start + static_cast<double>(density == 0 ? 0 : random.below(10)));
  }
  return make_string(schema, 2, random);
}

Value Generator::make_within(const Value& schema, std::size_t density, std::size_t depth, std::size_t& budget,
                             Random& random) const {
  if (budget == 0 || depth > kMaxFieldDepth) return {};
  --budget;
  const auto below = [&](const Value& child) { return make_within(child, density, depth + 1, budget, random); };
  const std::size_t extra = density == 0 ? 0 : 1 + random.below(3);
  const std::string& type = schema["type"].str();
  if (schema.has("enum") || (type != "array" && type != "object")) return make_scalar(schema, density, random);
  if (type == "array") {
    const std::size_t count = std::min(std::max(extra, size_bound(schema, "minItems", 0, budget)),
                                       size_bound(schema, "maxItems", budget, budget));
    doc::List items;
    for (std::size_t attempt = 0; items.size() < count && attempt < 4 * count && budget > 0; ++attempt) {
      Value item = below(schema["items"]);
      // Equal items are one of the field's choices, where sets allow them at all.
      const bool is_new = std::find(items.begin(), items.end(), item) == items.end();
      if (is_new || (attempt >= 3 * count && schema.has("minItems"))) items.push_back(std::move(item));
    }
    return Value::list(std::move(items));
  }
  Value object = Value::map();
  for (const auto& [key, child] : schema["properties"].entries()) {
    if ((is_required(schema, key) && !child.has("default")) || random.below(100) < density)
      object.set(key, below(child));
  }
  if (schema["additionalProperties"].is_map()) {
    const std::size_t count = std::max(extra, size_bound(schema, "minProperties", 0, budget));
    for (std::size_t i = 0; i < count && budget > 0; ++i)
      object.set("key" + std::to_string(i), below(schema["additionalProperties"]));
  }
  return object;
}

Value Generator::make(const Value& schema, std::size_t density, Random& random) const {
  std::size_t budget = kMaxGeneratedValues;
  return make_within(schema, density, 0, budget, random);
}

Value Generator::choose(const Field& field, Random& random) const {
  return random.one_in(3) || field.choices.empty() ? make(field.schema, 10 + random.below(70), random)
                                                   : random.pick(field.choices);
}

void Generator::put(Value& xr, const Field& field, const Value& value, Random& random) const {
  Value* node = &xr;
  const Value* schema = &schema_;
  for (const doc::PathSegment& segment : field.path) {
    // By convention the rest of a section counts only once it is enabled.
    if ((*schema)["properties"]["enabled"]["type"].str() == "boolean" && !random.one_in(4)) node->set("enabled", true);
    schema = &schema_below(*schema, segment);
    const bool removes = value.is_null() && &segment == &field.path.back();
    if (segment.index) {
      doc::List& items = node->mutable_items();
      if (items.empty()) items.emplace_back();
      const auto item = items.begin() + static_cast<std::ptrdiff_t>(random.below(items.size()));
      node = &*item;
      if (removes) {
        items.erase(item);
        return;
      }
    } else {
      std::string key = segment.key;
      if (key == kAnyKey) key = node->entries().empty() ? "key0" : random.pick(node->entries()).key;
      if (removes) {
        node->erase(key);
        return;
      }
      node = &node->edit(key);
    }
    if (node->is_null()) *node = make(*schema, 0, random);
  }
  *node = value;
}

bool has_parent(const Value& xr, const Field& field) {
  const Value* node = &xr;
  for (std::size_t i = 0; i + 1 < field.path.size(); ++i) {
    const doc::PathSegment& segment = field.path[i];
    if (segment.index) {
      node = &node->at(0);
    } else {
      node = segment.key == kAnyKey && !node->entries().empty() ? &node->entries()[0].value : &(*node)[segment.key];
    }
  }
  return !node->is_null();
}

}  // namespace crosscheck::checks
