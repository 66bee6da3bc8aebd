#include "compose/remote/wire.h"

#include <fmt/core.h>

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "base/digest.h"
#include "doc/yaml.h"

// Field numbers are those of Crossplane's run_function.proto and of google.protobuf.Struct.
namespace crosscheck::compose {
namespace {

using doc::Value;
using protozero::pbf_reader;
using protozero::pbf_writer;

/// The bytes of one message. Unlike protozero's nested writers, this keeps messages that are empty.
template <typename Fill>
std::string message(const Fill& fill) {
  std::string bytes;
  pbf_writer writer(bytes);
  fill(writer);
  return bytes;
}

void add_map_entry(pbf_writer& writer, protozero::pbf_tag_type field, const std::string& key,
                   const std::string& value) {
  writer.add_message(field, message([&](pbf_writer& entry) {
                       entry.add_string(1, key);
                       entry.add_bytes(2, value);
                     }));
}

std::string encode_struct(const Value& map);

std::string encode_value(const Value& value) {
  return message([&](pbf_writer& writer) {
    if (value.is_null()) {
      writer.add_enum(1, 0);
    } else if (value.is_number()) {
      writer.add_double(2, value.as_double());
    } else if (value.is_string()) {
      writer.add_string(3, value.str());
    } else if (value.is_bool()) {
      writer.add_bool(4, value.as_bool());
    } else if (value.is_map()) {
      writer.add_message(5, encode_struct(value));
    } else {
      writer.add_message(6, message([&](pbf_writer& list) {
                           for (const Value& item : value.items()) list.add_message(1, encode_value(item));
                         }));
    }
  });
}

std::string encode_struct(const Value& map) {
  return message([&](pbf_writer& writer) {
    for (const auto& [key, value] : map.entries()) add_map_entry(writer, 1, key, encode_value(value));
  });
}

std::string encode_resource(const Resource& resource) {
  return message([&](pbf_writer& writer) {
    writer.add_message(1, encode_struct(resource.object));
    for (const auto& [key, bytes] : resource.connection_details) add_map_entry(writer, 2, key, bytes);
    if (resource.ready != Ready::kUnspecified) writer.add_enum(3, static_cast<int>(resource.ready));
  });
}

std::string encode_state(const State& state) {
  return message([&](pbf_writer& writer) {
    if (state.composite.object.is_map()) writer.add_message(1, encode_resource(state.composite));
    for (const auto& [key, resource] : state.resources) add_map_entry(writer, 2, key, encode_resource(resource));
  });
}

void add_matches(pbf_writer& writer, protozero::pbf_tag_type field, const Matches& matches) {
  for (const auto& match : matches) {
    add_map_entry(writer, field, match.first, message([&](pbf_writer& items) {
                    for (const Value& object : match.second) items.add_message(1, encode_resource({.object = object}));
                  }));
  }
}

std::string encode_credential(const SecretData& data) {
  return message([&](pbf_writer& source) {
    source.add_message(1, message([&](pbf_writer& writer) {
                         for (const auto& [key, bytes] : data) add_map_entry(writer, 1, key, bytes);
                       }));
  });
}

/// Calls `read` for each field, and skips those for which it returns false.
template <typename Read>
void for_each_field(pbf_reader reader, const Read& read) {
  while (reader.next()) {
    if (!read(reader)) reader.skip();
  }
}

bool is_bytes(const pbf_reader& reader, protozero::pbf_tag_type field) {
  return reader.tag() == field && reader.wire_type() == protozero::pbf_wire_type::length_delimited;
}

bool is_varint(const pbf_reader& reader, protozero::pbf_tag_type field) {
  return reader.tag() == field && reader.wire_type() == protozero::pbf_wire_type::varint;
}

/// Reads the field into `text` if it is `field`.
template <typename Text>
bool read_text(pbf_reader& reader, protozero::pbf_tag_type field, Text& text) {
  if (!is_bytes(reader, field)) return false;
  text = reader.get_string();
  return true;
}

/// Reads the field as a message, through `decode`, if it is `field`.
template <typename Decode>
bool read_message(pbf_reader& reader, protozero::pbf_tag_type field, const Decode& decode) {
  if (!is_bytes(reader, field)) return false;
  decode(reader.get_message());
  return true;
}

/// Reads the field as one entry of a map, if it is `field`. `store` gets the key and the value's bytes.
template <typename Store>
bool read_map_entry(pbf_reader& reader, protozero::pbf_tag_type field, const Store& store) {
  return read_message(reader, field, [&](pbf_reader entry) {
    std::string key;
    protozero::data_view value;
    for_each_field(entry, [&](pbf_reader& part) {
      if (!is_bytes(part, 2)) return read_text(part, 1, key);
      value = part.get_view();
      return true;
    });
    store(key, value);
  });
}

Value decode_struct(pbf_reader reader, int depth);

Value decode_value(pbf_reader reader, int depth) {
  if (depth > doc::kMaxDocumentDepth)
    throw Error(fmt::format("values are nested more than {} deep", doc::kMaxDocumentDepth));
  Value value;
  for_each_field(reader, [&](pbf_reader& field) {
    if (field.tag() == 2 && field.wire_type() == protozero::pbf_wire_type::fixed64) {
      value = field.get_double();
      return true;
    }
    if (is_varint(field, 4)) {
      value = field.get_uint64() != 0;
      return true;
    }
    return read_text(field, 3, value) ||
           read_message(field, 5, [&](pbf_reader map) { value = decode_struct(map, depth + 1); }) ||
           read_message(field, 6, [&](pbf_reader list) {
             value = Value::list();
             for_each_field(list, [&](pbf_reader& item) {
               return read_message(item, 1, [&](pbf_reader bytes) { value.push_back(decode_value(bytes, depth + 1)); });
             });
           });
  });
  return value;
}

Value decode_struct(pbf_reader reader, int depth) {
  // Servers write maps in any order.
  std::map<std::string, Value> sorted;
  for_each_field(reader, [&](pbf_reader& field) {
    return read_map_entry(field, 1, [&](const std::string& key, protozero::data_view bytes) {
      sorted[key] = decode_value(pbf_reader(bytes), depth);
    });
  });
  std::vector<doc::Entry> entries;
  entries.reserve(sorted.size());
  for (auto& [key, value] : sorted) entries.push_back({key, std::move(value)});
  return Value::map_of(std::move(entries));
}

bool read_text_entry(pbf_reader& reader, protozero::pbf_tag_type field, std::map<std::string, std::string>& map) {
  return read_map_entry(reader, field, [&](const std::string& key, protozero::data_view bytes) {
    map[key] = bytes.empty() ? "" : bytes.to_string();
  });
}

Resource decode_resource(pbf_reader reader) {
  Resource resource;
  for_each_field(reader, [&](pbf_reader& field) {
    if (is_varint(field, 3)) {
      const int ready = field.get_enum();
      resource.ready = ready == 1 ? Ready::kTrue : ready == 2 ? Ready::kFalse : Ready::kUnspecified;
      return true;
    }
    return read_message(field, 1, [&](pbf_reader map) { resource.object = decode_struct(map, 0); }) ||
           read_text_entry(field, 2, resource.connection_details);
  });
  return resource;
}

State decode_state(pbf_reader reader) {
  State state;
  for_each_field(reader, [&](pbf_reader& field) {
    return read_message(field, 1, [&](pbf_reader xr) { state.composite = decode_resource(xr); }) ||
           read_map_entry(field, 2, [&](const std::string& key, protozero::data_view bytes) {
             state.resources[key] = decode_resource(pbf_reader(bytes));
           });
  });
  return state;
}

ResourceSelector decode_selector(protozero::data_view bytes) {
  ResourceSelector selector;
  for_each_field(pbf_reader(bytes), [&](pbf_reader& field) {
    return read_text(field, 1, selector.api_version) || read_text(field, 2, selector.kind) ||
           read_text(field, 3, selector.name) || read_text(field, 5, selector.namespace_name) ||
           read_message(field, 4, [&](pbf_reader labels) {
             selector.labels.emplace();
             for_each_field(labels, [&](pbf_reader& label) { return read_text_entry(label, 1, *selector.labels); });
           });
  });
  return selector;
}

Requirements decode_requirements(pbf_reader reader) {
  Requirements wanted;
  for_each_field(reader, [&](pbf_reader& field) {
    using protozero::data_view;
    return read_map_entry(field, 1,
                          [&](const std::string& key, data_view bytes) {
                            wanted.extra_resources[key] = decode_selector(bytes);
                          }) ||
           read_map_entry(
               field, 2,
               [&](const std::string& key, data_view bytes) { wanted.resources[key] = decode_selector(bytes); }) ||
           read_map_entry(field, 3, [&](const std::string& key, data_view bytes) {
             // A SchemaSelector is the first two fields of a ResourceSelector.
             const ResourceSelector type = decode_selector(bytes);
             wanted.schemas[key] = {type.api_version, type.kind};
           });
  });
  return wanted;
}

constexpr int kTargetCompositeAndClaim = 2;

Result decode_result(pbf_reader reader) {
  Result result{.severity = Result::Severity::kUnspecified};
  for_each_field(reader, [&](pbf_reader& field) {
    if (is_varint(field, 1)) {
      const int severity = field.get_enum();
      if (severity >= 1 && severity <= 3) result.severity = static_cast<Result::Severity>(severity);
      return true;
    }
    if (is_varint(field, 4)) {
      result.for_claim = field.get_enum() == kTargetCompositeAndClaim;
      return true;
    }
    return read_text(field, 2, result.message) || read_text(field, 3, result.reason);
  });
  return result;
}

Condition decode_condition(pbf_reader reader) {
  Condition condition{.status = "Unknown"};
  for_each_field(reader, [&](pbf_reader& field) {
    if (is_varint(field, 2)) {
      const int status = field.get_enum();
      condition.status = status == 2 ? "True" : status == 3 ? "False" : "Unknown";
      return true;
    }
    if (is_varint(field, 5)) {
      condition.for_claim = field.get_enum() == kTargetCompositeAndClaim;
      return true;
    }
    return read_text(field, 1, condition.type) || read_text(field, 3, condition.reason) ||
           read_text(field, 4, condition.message);
  });
  return condition;
}

}  // namespace

std::string encode_request(const Request& request) {
  const std::string body = message([&](pbf_writer& writer) {
    writer.add_message(2, encode_state(request.observed));
    writer.add_message(3, encode_state(request.desired));
    if (request.input.is_map()) writer.add_message(4, encode_struct(request.input));
    if (request.context.is_map()) writer.add_message(5, encode_struct(request.context));
    add_matches(writer, 6, request.extra_resources);
    for (const auto& [name, data] : request.credentials) add_map_entry(writer, 7, name, encode_credential(data));
    add_matches(writer, 8, request.required_resources);
    for (const auto& schema : request.required_schemas) {
      add_map_entry(writer, 9, schema.first, message([&](pbf_writer& found) {
                      if (schema.second.is_map()) found.add_message(1, encode_struct(schema.second));
                    }));
    }
  });
  const std::string meta = message([&](pbf_writer& writer) {
    writer.add_string(1, hex_digest(Digest::kSha256, body));
    // Capabilities, required resources, credentials, conditions and required schemas.
    const std::initializer_list<int> capabilities = {1, 2, 3, 4, 5};
    writer.add_packed_enum(2, capabilities.begin(), capabilities.end());
  });
  return message([&](pbf_writer& writer) { writer.add_message(1, meta); }) + body;
}

Response decode_response(std::string_view bytes) {
  Response response;
  try {
    for_each_field(pbf_reader(bytes.data(), bytes.size()), [&](pbf_reader& field) {
      return read_message(field, 2, [&](pbf_reader state) { response.desired = decode_state(state); }) ||
             read_message(field, 3, [&](pbf_reader result) { response.results.push_back(decode_result(result)); }) ||
             read_message(field, 4, [&](pbf_reader map) { response.context = decode_struct(map, 0); }) ||
             read_message(field, 5, [&](pbf_reader wanted) { response.requirements = decode_requirements(wanted); }) ||
             read_message(field, 6, [&](pbf_reader item) { response.conditions.push_back(decode_condition(item)); });
    });
  } catch (const protozero::exception& error) {
    throw Error(fmt::format("the reply is not a RunFunctionResponse ({})", error.what()));
  }
  return response;
}

}  // namespace crosscheck::compose
