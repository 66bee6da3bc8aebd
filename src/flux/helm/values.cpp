#include "flux/helm/values.h"

#include <fmt/core.h>

#include "base/encoding.h"
#include "base/text.h"
#include "doc/json.h"
#include "doc/merge.h"
#include "doc/object.h"
#include "doc/yaml.h"
#include "secrets/secret_text.h"

namespace crosscheck::flux {
namespace {

// As in `helm --set`: `a.b[0].c`, with `\.` for a dot in a key.
doc::Path parse_target_path(std::string_view text) {
  doc::Path path = {""};
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[') {
      const std::size_t end = std::min(text.find(']', at), text.size());
      path.emplace_back(static_cast<std::size_t>(parse_int(text.substr(at + 1, end - at - 1)).value_or(0)));
      at = end;
    } else if (text[at] == '.') {
      path.emplace_back("");
    } else {
      path.back().key += text[at] == '\\' && at + 1 < text.size() ? text[++at] : text[at];
    }
  }
  return path;
}

doc::Value typed_as_by_set(const std::string& text) {
  for (const char* quote : {"'", "\""}) {
    if (text.size() > 1 && text.starts_with(quote) && text.ends_with(quote)) return text.substr(1, text.size() - 2);
  }
  if (equal_ignoring_case(text, "true") || equal_ignoring_case(text, "false")) return equal_ignoring_case(text, "true");
  if (equal_ignoring_case(text, "null")) return {};
  if (text.starts_with('{') && text.ends_with('}')) {
    doc::Value items = doc::Value::list();
    for (const std::string_view item : split(std::string_view(text).substr(1, text.size() - 2), ','))
      items.push_back(item.starts_with('{') ? item : typed_as_by_set(std::string(item)));
    return items;
  }
  const std::optional<std::int64_t> number = text.starts_with('0') && text != "0" ? std::nullopt : parse_int(text);
  return number ? doc::Value(*number) : doc::Value(text);
}

void keep_secret(const doc::Value& values, doc::Value& secrets) {
  doc::for_each_value(values, [&](const doc::Path&, const doc::Value& value) {
    if (!value.is_string() && !value.is_number()) return;
    if (secrets.is_null()) secrets = doc::Value::map({{"apiVersion", "v1"}, {"kind", "Secret"}});
    doc::Value& data = secrets.edit("stringData");
    data.set(std::to_string(data.size()), doc::to_text(value));
  });
}

doc::List parse_values(std::string_view text, FileId file) try {
  return doc::parse_yaml(text, file, {.allow_duplicate_keys = true});
} catch (const Error& error) {
  throw Error(secrets::scrub_parse_error(error.what()), error.origin, error.fix);
}

// Throws `Error`.
void add_values(Sources& sources, const doc::Value& from, const doc::Value& holder, const doc::Value& own,
                ReleaseValues& result) {
  const bool is_secret = from["kind"] == "Secret";
  const std::string label = from["kind"].str() + ' ' + from["name"].str();
  const std::string key = from.has("valuesKey") ? from["valuesKey"].str() : "values.yaml";
  const bool is_encoded = is_secret && !holder["stringData"].has(key);
  const doc::Value& written = holder[is_secret && !is_encoded ? "stringData" : "data"][key];
  if (written.is_null() && from["optional"].as_bool()) return;
  if (written.is_null() && !holder.is_null()) throw Error(fmt::format("the {} has no key `{}`", label, key));
  const std::optional<std::string> text = is_encoded ? base64_decode(written.str()) : written.str();
  const bool is_known = !holder.is_null() && text && !text->starts_with("ENC[");
  const std::string& target = from["targetPath"].str();
  if (!is_known) {
    result.from_cluster.push_back(label);
    result.lacks_whole_files |= target.empty();
    result.unseen += fmt::format("{} {} {} {}\n", label, key, target, written.str());
  }

  if (!target.empty()) {
    doc::Value value = is_known ? *text : "unknown";
    if (!from["literal"].as_bool()) value = typed_as_by_set(value.str());
    value.set_origin(from.place());
    if (is_secret && is_known) keep_secret(value, result.secrets);
    doc::deep_merge(result.values, own);
    doc::set_at(result.values, parse_target_path(target), std::move(value));
  } else if (is_known) {
    // No finding may point into a Secret's text, where nothing marks a line as secret.
    const FileId file = is_secret || !written.origin() ? 0 : sources.add_embedded(key, *text, written.origin());
    for (const doc::Value& values : parse_values(*text, file)) {
      if (!values.is_map()) throw Error(fmt::format("`{}` of the {} is not a map of values", key, label));
      if (is_secret) keep_secret(values, result.secrets);
      doc::deep_merge(result.values, values);
    }
  }
}

}  // namespace

ReleaseValues find_values(Sources& sources, const ClusterIndex& index, const Unit& release) {
  const doc::Value own = release.spec()["values"].is_map() ? release.spec()["values"] : doc::Value::map();
  ReleaseValues result;
  for (const doc::Value& from : release.spec()["valuesFrom"].items()) {
    try {
      const doc::Value holder = index.find(release, from["kind"].str(), release.namespace_name(), from["name"].str());
      if (holder.is_null()) report::append(result.findings, index.doubt_name(release, from));
      add_values(sources, from, holder, own, result);
    } catch (const Error& error) {
      report::Finding& finding = result.findings.emplace_back(report::finding_from(error, kValuesRule));
      if (!finding.origin) finding.origin = from.place();
    }
  }
  doc::deep_merge(result.values, own);
  result.values.set_origin(own.place());
  return result;
}

}  // namespace crosscheck::flux
