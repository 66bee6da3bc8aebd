#include "doc/load.h"

#include <iterator>

#include "base/parallel.h"
#include "base/text.h"
#include "doc/json.h"
#include "doc/object.h"
#include "doc/sops.h"
#include "doc/yaml.h"

namespace crosscheck::doc {
namespace {

// The length of the bracketed value that starts the text, or of all the text if it never closes.
std::size_t json_value_length(std::string_view text) {
  std::size_t depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (in_string && c == '\\') {
      ++at;
    } else if (c == '"') {
      in_string = !in_string;
    } else if (!in_string && (c == '{' || c == '[')) {
      ++depth;
    } else if (!in_string && (c == '}' || c == ']') && --depth == 0) {
      return at + 1;
    }
  }
  return text.size();
}

std::vector<Value> parse_json_sequence(const YamlChunk& chunk, FileId file) {
  std::vector<Value> values;
  for (std::string_view rest = trim(chunk.text); !rest.empty();) {
    const std::size_t length = json_value_length(rest);
    const auto offset = static_cast<std::uint32_t>(chunk.offset + (rest.data() - chunk.text.data()));
    values.push_back(parse_json(rest.substr(0, length), file, offset));
    rest = trim(rest.substr(length));
  }
  return values;
}

// libyaml rejects some valid JSON, and a JSON parser all flow YAML, so what looks like JSON gets both.
std::vector<Value> parse_json_or_yaml(const YamlChunk& chunk, FileId file) {
  const std::string_view content = trim(chunk.text);
  if (!content.starts_with('{') && !content.starts_with('[')) return parse_yaml(chunk.text, file, {}, chunk.offset);
  try {
    return parse_json_sequence(chunk, file);
  } catch (const Error&) {
    return parse_yaml(chunk.text, file, {}, chunk.offset);
  }
}

void add_manifest(Value value, Documents& documents) {
  try {
    expect_decrypted(value);
  } catch (const Error& error) {
    return documents.errors.push_back(error);
  }
  if (kind_of(value).ends_with("List") && value.has("items") && !value.has("spec") &&
      (value["items"].is_list() || value["items"].is_null())) {
    for (const Value& item : value["items"].items()) add_manifest(item, documents);
  } else if (!value.is_null()) {
    documents.values.push_back(std::move(value));
  }
}

}  // namespace

Documents read_manifests(const YamlChunk& chunk, FileId file) {
  Documents documents;
  try {
    for (Value& value : parse_json_or_yaml(chunk, file)) add_manifest(std::move(value), documents);
  } catch (const Error& error) {
    documents.errors.push_back(error);
  }
  return documents;
}

Documents read_manifests(const Sources& sources, FileId file) {
  constexpr std::size_t kWorthThreads = std::size_t{256} * 1024;
  const std::string_view text = sources.text(file);
  std::vector<Documents> parts = parallel_map(
      split_yaml_stream(text), [file](const YamlChunk& chunk) { return read_manifests(chunk, file); },
      text.size() < kWorthThreads ? 1 : 0);
  Documents documents;
  for (Documents& part : parts) {
    std::move(part.values.begin(), part.values.end(), std::back_inserter(documents.values));
    std::move(part.errors.begin(), part.errors.end(), std::back_inserter(documents.errors));
  }
  return documents;
}

std::vector<Value> load_manifests(Sources& sources, const std::filesystem::path& path) {
  Documents documents = read_manifests(sources, sources.load(path));
  if (!documents.errors.empty()) throw Error(documents.errors.front());
  return std::move(documents.values);
}

Value load_document(Sources& sources, const std::filesystem::path& path) {
  const FileId file = sources.load(path);
  std::vector<Value> documents = parse_json_or_yaml({sources.text(file)}, file);
  if (documents.size() > 1) throw Error("expected one document, but another starts here", documents[1].origin());
  if (documents.empty()) return {};
  expect_decrypted(documents[0]);
  return std::move(documents[0]);
}

}  // namespace crosscheck::doc
