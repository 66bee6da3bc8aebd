#include "kcl/output/result.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "kcl/eval/documents.h"
#include "kcl/eval/runtime_error.h"
#include "kcl/output/plan.h"
#include "kcl/output/writers.h"

namespace crosscheck::kcl {
namespace {

constexpr int kCommandJsonIndent = 4;

Value select_path(Value value, const std::string& path) {
  for (const std::string_view key : split(path, '.')) {
    const Entry* entry = value.is_config() ? value.as_dict().find(key) : nullptr;
    const std::int64_t index = parse_int(key).value_or(-1);
    if (entry != nullptr) {
      value = entry->value;
    } else if (value.is_list() && index >= 0 && static_cast<std::size_t>(index) < value.as_list().size()) {
      value = value.as_list()[static_cast<std::size_t>(index)];
    } else {
      throw Error(fmt::format("the path selector `{}` finds nothing at `{}`", path, key));
    }
  }
  return value;
}

/// What becomes one document.
struct Piece {
  Value value;
  DataFilter filter;
};

/// Cuts a result into the documents that the engine prints.
class Splitter {
 public:
  Splitter(const Evaluation& evaluation, const ResultOptions& options, bool reread_floats)
      : evaluation_(evaluation), options_(options), bare_{.reread_floats = reread_floats}, filter_(bare_) {
    if (evaluation.manifests_yaml) {
      filter_ = bare_ = {};  // `yaml_stream` has filtered them
      return;
    }
    filter_.sort_keys = bare_.sort_keys = options.plan.sort_keys;
    filter_.drop_private = !options.plan.show_hidden;
    filter_.drop_none = options.plan.disable_none;
    filter_.add_schema_types = options.plan.include_schema_type_path;
  }

  /// Whether the text that `yaml_stream` made is the output.
  bool is_verbatim() const {
    return evaluation_.manifests_yaml && (options_.path_selectors.empty() || evaluation_.manifests.size() != 1 ||
                                          switches(options_.version).prints_manifests_verbatim);
  }

  Value selected() {
    const Value whole = evaluation_.manifests_yaml ? evaluation_.manifests.front() : evaluation_.result;
    const std::vector<std::string>& paths = options_.path_selectors;
    if (!whole.is_config() || paths.empty()) return whole;
    if (paths.size() == 1) return select_path(whole, paths.front());
    List* parts = List::make(heap_);
    for (const std::string& path : paths) parts->push(heap_, select_path(whole, path));
    return Value::list(parts);
  }

  /// They last as long as this does.
  std::vector<Piece> pieces() {
    std::vector<Piece> pieces;
    if (!is_verbatim()) {
      add(pieces, selected(), 0);
      return pieces;
    }
    for (const Value& manifest : evaluation_.manifests) pieces.push_back({manifest, {}});
    return pieces;
  }

  std::vector<doc::Value> documents() {
    std::vector<doc::Value> documents;
    for (const Piece& piece : pieces()) documents.push_back(plan(piece.value, piece.filter));
    return documents;
  }

 private:
  void add(std::vector<Piece>& pieces, const Value& value, int depth) {
    check_value_depth(depth);
    check_output_size(++visited_ * kOutputBytesPerValue);
    if (!value.is_list()) {
      if (depth == 0 || (!value.is_undefined() && !value.is_function())) pieces.push_back({value, filter_});
      return;
    }
    const List& slots = value.as_list();
    if (!switches(options_.version).prints_top_level_lists ||
        std::all_of(slots.begin(), slots.end(), [](const Slot& slot) { return slot.value.is_config(); })) {
      for (const Slot& slot : slots) add(pieces, slot.value, depth + 1);
      return;
    }
    // Only the dicts of a mixed list are filtered.
    doc::Value list = doc::Value::list();
    for (const Slot& slot : slots) {
      if (slot.value.is_undefined() || slot.value.is_function()) continue;
      list.push_back(plan(slot.value, slot.value.is_config() ? filter_ : bare_));
    }
    pieces.push_back({from_document(heap_, list), {}});
  }

  const Evaluation& evaluation_;
  const ResultOptions& options_;
  DataFilter bare_;
  DataFilter filter_;
  Heap heap_;
  std::size_t visited_ = 0;
};

/// The engine's own test, which looks only at the text: the nearest line that is indented less than the last one
/// starts an entry's block scalar.
bool ends_in_block_entry(std::string_view yaml) {
  std::optional<std::size_t> last_indent;
  for (std::size_t end = yaml.size(); end > 0;) {
    const std::size_t start = yaml.rfind('\n', end - 1) + 1;
    const std::string_view line = yaml.substr(start, end - start);
    end = start == 0 ? 0 : start - 1;
    if (trim(line).empty()) continue;
    const std::size_t indent = line.find_first_not_of(' ');
    if (!last_indent) last_indent = indent;
    if (indent < *last_indent) return line.ends_with(": |") || line.ends_with(": |-") || line.ends_with(": |+");
  }
  return false;
}

/// A limit reached here has no running program to report it.
template <typename Work>
auto reporting_limits(const Evaluation& evaluation, Work work) {
  try {
    return work();
  } catch (const LimitError& error) {
    throw Error(error.what(), evaluation.result.origin());
  }
}

std::string joined_documents(const Evaluation& evaluation, const std::vector<doc::Value>& documents,
                             std::string_view separator, std::string (*write)(const doc::Value&)) {
  std::string text;
  for (const doc::Value& document : documents) {
    if (&document != documents.data()) text += separator;
    reporting_limits(evaluation, [&] { check_output_size((text += write(document)).size()); });
  }
  return text;
}

}  // namespace

std::vector<doc::Value> result_documents(const Evaluation& evaluation, const ResultOptions& options) {
  return reporting_limits(evaluation, [&] { return Splitter(evaluation, options, true).documents(); });
}

std::string result_yaml(const Evaluation& evaluation, const ResultOptions& options) {
  return reporting_limits(evaluation, [&] {
    Splitter splitter(evaluation, options, true);
    if (splitter.is_verbatim()) return *evaluation.manifests_yaml;
    const Switches rules = switches(options.version);
    const bool untrimmed = !rules.trims_scalar_result && !splitter.selected().is_collection();
    std::vector<std::string> texts;
    std::size_t bytes = 0;
    for (const Piece& piece : splitter.pieces()) {
      std::string& text = texts.emplace_back(write_yaml(piece.value, piece.filter));
      check_output_size(bytes += text.size());
      if (!untrimmed && !(rules.keeps_final_block_newline && ends_in_block_entry(text))) text.pop_back();
    }
    return join(texts, "\n---\n");
  });
}

std::string result_json(const Evaluation& evaluation, const ResultOptions& options) {
  return reporting_limits(evaluation, [&] {
    std::vector<std::string> texts;
    std::size_t bytes = 0;
    for (const doc::Value& document : Splitter(evaluation, options, false).documents()) {
      texts.push_back(write_json(document, options.version, kCommandJsonIndent));
      check_output_size(bytes += texts.back().size());
    }
    return join(texts, ",\n");
  });
}

std::string result_toml(const Evaluation& evaluation, const ResultOptions& options) {
  std::string text = joined_documents(evaluation, result_documents(evaluation, options),
                                      "\n# --- Document separator ---\n\n", write_toml);
  if (!text.empty()) text.pop_back();
  return text;
}

std::string result_xml(const Evaluation& evaluation, const ResultOptions& options) {
  const std::vector<doc::Value> documents = result_documents(evaluation, options);
  const std::string roots = joined_documents(evaluation, documents, "\n  ", write_xml);
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" +
         (documents.size() == 1 ? roots : "<results>\n  " + roots + "\n</results>");
}

}  // namespace crosscheck::kcl
