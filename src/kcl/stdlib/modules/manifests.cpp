#include <fmt/core.h>

#include <array>

#include "kcl/eval/documents.h"
#include "kcl/output/plan.h"
#include "kcl/output/writers.h"
#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

struct StreamOptions {
  DataFilter filter{.reread_floats = true};
  std::string_view separator = "---";
};

/// Private keys are dropped by default only when some options are given.
StreamOptions stream_options(const Call& call) {
  StreamOptions options;
  const std::optional<Value> given = call.arg(1, "opts");
  if (!given) return options;
  if (!given->is_config()) {
    fail(fmt::format("Invalid options arguments in yaml_stream(): expect config, got {}", given->type_name()));
  }
  const Dict& dict = given->as_dict();
  options.filter.sort_keys = dict.get("sort_keys").truthy();
  options.filter.drop_private = dict.find("ignore_private") == nullptr || dict.get("ignore_private").truthy();
  options.filter.drop_none = dict.get("ignore_none").truthy();
  if (const Entry* separator = dict.find("sep")) options.separator = separator->value.string_or_empty();
  return options;
}

void add_flattened(doc::List& documents, const doc::Value& value) {
  if (!value.is_list()) documents.push_back(value);
  for (const doc::Value& item : value.items()) add_flattened(documents, item);
}

Value yaml_stream(Call& call) {
  const StreamOptions options = stream_options(call);
  const bool verbatim = switches(call.runtime.version()).prints_manifests_verbatim;
  const List& values = list_argument(call, 0, "values");
  std::vector<Value> kept;
  std::string text;
  for (const Slot& slot : values) {
    doc::List documents{plan(for_output(call, slot.value), options.filter)};
    if (!verbatim) add_flattened(documents, std::exchange(documents, {}).front());
    for (const doc::Value& document : documents) {
      if (!kept.empty()) text += fmt::format("{}\n", options.separator);
      kept.push_back(from_document(call.heap, document));
      text += write_yaml(kept.back(), {});
      check_output_size(text.size());
    }
  }
  // An engine that reads its text again finds one null in an empty stream, and prints a lone scalar with a newline.
  const bool lone_scalar = values.size() == 1 && !values[0].is_collection();
  if (!text.empty() && (verbatim || !lone_scalar)) text.pop_back();
  if (!verbatim && values.empty()) text = "null\n";
  call.runtime.spend(text.size() / kBytesScannedPerStep);
  call.runtime.set_manifests(std::move(text), kept);
  return {};
}

constexpr auto kManifestsModule = std::to_array<LibraryEntry>({
    {{"yaml_stream", yaml_stream}, "(values: any, opts?: {str:any}) -> any"},
});

}  // namespace

Table manifests_module() { return kManifestsModule; }

}  // namespace crosscheck::kcl::stdlib
