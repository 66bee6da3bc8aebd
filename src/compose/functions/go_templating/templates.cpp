#include "compose/functions/go_templating/templates.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/file_system.h"
#include "base/text.h"
#include "compose/functions/common.h"
#include "compose/functions/go_templating/helpers.h"
#include "compose/functions/go_templating/repeated_kind.h"
#include "compose/functions/go_templating/written_lines.h"
#include "compose/objects/findings.h"
#include "compose/objects/metadata.h"
#include "compose/objects/shape.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "gotemplate/tracer.h"

namespace crosscheck::compose {
namespace {

using doc::Value;

/// Stands for the joined text, and for its output, until places in them are mapped to real files.
constexpr FileId kJoinedFile = std::numeric_limits<FileId>::max();
constexpr FileId kOutputFile = kJoinedFile - 1;

/// Cuts text at each line that starts with `---`, as Kubernetes does before it parses.
std::vector<doc::YamlChunk> split_manifests(std::string_view text) {
  std::vector<doc::YamlChunk> chunks;
  std::size_t start = 0;
  for (std::size_t line = 0; line < text.size();) {
    const std::size_t end = std::min(text.find('\n', line), text.size() - 1) + 1;
    if (text.substr(line).starts_with("---")) {
      const std::string_view rest = trim(text.substr(line + 3, end - line - 3));
      if (!rest.empty() && !rest.starts_with('#')) {
        throw Error("text follows `---` on the same line", {kOutputFile, static_cast<std::uint32_t>(line)},
                    "a `{{-` or `-}}` next to it may have trimmed the line break");
      }
      chunks.push_back({text.substr(start, line - start), static_cast<std::uint32_t>(start)});
      start = end;
    }
    line = end;
  }
  chunks.push_back({text.substr(start), static_cast<std::uint32_t>(start)});
  return chunks;
}

std::vector<Value> parse_manifests(std::string_view text) {
  std::vector<Value> documents;
  for (const doc::YamlChunk& chunk : split_manifests(text)) {
    std::vector<Value> parsed = doc::parse_yaml(chunk.text, kOutputFile, {.allow_duplicate_keys = true}, chunk.offset);
    if (!parsed.empty()) documents.push_back(std::move(parsed.front()));
  }
  return documents;
}

gotemplate::Options template_options(const Value& input, const Pin& pin) {
  gotemplate::Options options{.name = "manifests", .functions = template_helpers(pin)};
  const Value& delimiters = input["delims"];
  if (delimiters["left"].is_string() && delimiters["right"].is_string()) {
    if (!delimiters["left"].str().empty()) options.left_delimiter = delimiters["left"].str();
    if (!delimiters["right"].str().empty()) options.right_delimiter = delimiters["right"].str();
  }
  for (const Value& option : input["options"].items()) {
    options.missing_key = in_context("cannot apply template options", option.place(),
                                     [&] { return gotemplate::parse_option(option.str()); });
  }
  return options;
}

void check_template_input(const Value& input, const BoundStep& step) {
  static const Shape kShape(
      "{source: string, ttl: string, options: [string], delims: {left: string, right: string}, inline: {template: "
      "string, templates: [string]}, fileSystem: {dirPath: string}, environment: {key: string}}");
  kShape.check_input(input);
  const Pin& pin = step.pin;
  pin.require_field({0, 4, 0}, input, "delims");
  pin.require_field({0, 11, 0}, input, "environment");
  pin.require_field({0, 12, 0}, input, "options");
  pin.require_field({0, 12, 0}, input["inline"], "templates");
  pin.require_field({0, 12, 3}, input, "ttl");
  // A default source would replace the templates that the input gives, so there `source` was forgotten.
  const bool gives_templates = input.has("inline") || input.has("fileSystem") || input.has("environment");
  if (input["source"].str().empty() && !gives_templates && !step.embedded && !pin.predates({0, 12, 0})) {
    throw Unchecked("with no `source`, the function runs the default source that it was started with", step.origin,
                    "name the `source`, or run the real function with --function");
  }
}

/// The strings that hold the templates, for every source but files.
doc::List template_strings(const Value& input, const Value& context) {
  const std::string& source = input["source"].str();
  if (source == "Inline") {
    if (!input["inline"]["template"].str().empty()) return {input["inline"]["template"]};
    if (!input["inline"]["templates"].empty()) return input["inline"]["templates"].items();
    throw Error("inline.template or inline.templates should be provided", input.place());
  }
  if (source == "Environment") {
    const Value& key = input["environment"]["key"];
    if (key.str().empty()) throw Error("environment.key should be provided", input.place());
    const Value& text = context[kEnvironmentKey][key.str()];
    if (text.is_string()) return {text};
    throw Error(fmt::format("cannot read tmpl from the environment: key: {} {}", key.str(),
                            text.is_null() ? "does not exist" : "value is not a string"),
                key.place());
  }
  if (source.empty()) throw Error("source is required", input.place());
  if (source != "FileSystem") {
    throw UnknownName("invalid source: " + source, input["source"].place(), "use Inline, FileSystem or Environment");
  }
  if (input["fileSystem"]["dirPath"].str().empty()) throw Error("fileSystem.dirPath should be provided", input.place());
  return {};
}

}  // namespace

std::string_view absence_mark_in(std::string_view text) {
  for (std::size_t at = text.find("<n"); at != std::string_view::npos; at = text.find("<n", at + 1)) {
    for (const std::string_view mark : {"<no value>", "<nil>"}) {
      if (text.substr(at).starts_with(mark)) return text.substr(at, mark.size());
    }
  }
  return {};
}

JoinedTemplate::JoinedTemplate(const Sources& sources, const std::vector<FileId>& parts, bool trailing_separator,
                               gotemplate::Options options, const Pin& pin) {
  for (const FileId file : parts) {
    const std::string_view text = sources.text(file);
    parts_.push_back({static_cast<std::uint32_t>(text_.size()), static_cast<std::uint32_t>(text.size()), file});
    text_ += text;
    if (trailing_separator || parts_.size() < parts.size()) text_ += "\n---\n";
    gotemplate::check_text_size(text_.size());
  }
  try {
    template_ = gotemplate::Template::parse(text_, kJoinedFile, std::move(options));
  } catch (const gotemplate::UnknownFunction& error) {
    pin.require(first_release_with_helper(error.name), fmt::format("template function `{}`", error.name),
                in_part(error.origin));
    throw UnknownName(error.what(), in_part(error.origin), error.fix);
  } catch (Error& error) {
    relocate(error);
    throw;
  }
}

std::vector<FileId> JoinedTemplate::files() const {
  std::vector<FileId> files;
  files.reserve(parts_.size());
  for (const Part& part : parts_) files.push_back(part.file);
  return files;
}

gotemplate::Reads JoinedTemplate::reads() const {
  return gotemplate::find_reads(*template_, {.accessors = template_accessors(),
                                             .watched = "getResourceCondition",
                                             .locate = [this](Origin origin) { return in_part(origin); }});
}

Origin JoinedTemplate::in_part(Origin joined) const {
  if (joined.file != kJoinedFile) return joined;
  const auto after = std::upper_bound(parts_.begin(), parts_.end(), joined.offset,
                                      [](std::uint32_t offset, const Part& part) { return offset < part.start; });
  if (after == parts_.begin()) return {};
  const Part& part = *(after - 1);
  return {part.file, std::min(joined.offset - part.start, part.size)};
}

void JoinedTemplate::relocate(Error& error) const {
  error.origin = in_part(error.origin);
  for (Related& related : error.related) related.origin = in_part(related.origin);
}

void JoinedTemplate::relocate(Value& value, const gotemplate::Output& output) const {
  const auto written_at = [&](Origin origin) { return origin ? in_part(output.origin_at(origin.offset)) : origin; };
  const Origin origin = value.origin();
  value.set_slot(written_at(value.slot()));
  value.set_origin(written_at(origin));
  const gotemplate::Piece* piece = origin && value.empty() ? output.piece_at(origin.offset) : nullptr;
  if (piece != nullptr && piece->value_origin && piece->offset == origin.offset &&
      output.piece_at(origin.offset + std::max<std::size_t>(doc::to_text(value).size(), 1) - 1) == piece) {
    value.set_origin(piece->value_origin);
  }
  if (origin && !absence_mark_in(value.str()).empty()) {
    const std::string_view mark = absence_mark_in(std::string_view(output.text).substr(origin.offset));
    if (!mark.empty())
      value.set_origin(in_part(output.origin_at(static_cast<std::size_t>(mark.data() - output.text.data()))));
  }
  for (std::size_t i = 0; i < value.size(); ++i) {
    relocate(value.is_list() ? value.mutable_items()[i] : value.mutable_value_at(i), output);
  }
}

gotemplate::Output JoinedTemplate::execute(const Value& data, std::vector<kcl::Branch>* coverage) const {
  std::vector<gotemplate::Condition> conditions;
  const auto fill_coverage = [&] {
    if (coverage != nullptr) coverage->clear();
    for (const gotemplate::Condition& condition : conditions) {
      coverage->insert(coverage->end(),
                       {{condition.origin, true, condition.was_true}, {condition.origin, false, condition.was_false}});
    }
  };
  try {
    gotemplate::Output output = template_->execute(data, {.conditions = coverage == nullptr ? nullptr : &conditions,
                                                          .locate = [this](Origin origin) { return in_part(origin); }});
    fill_coverage();
    return output;
  } catch (const Error&) {
    fill_coverage();
    throw;
  }
}

std::vector<Value> JoinedTemplate::render(const Value& data, std::vector<kcl::Branch>* coverage) const {
  gotemplate::Output output;
  try {
    output = in_context("cannot execute template", {}, [&] { return execute(data, coverage); });
  } catch (const gotemplate::UnsupportedError& error) {
    throw Unchecked(error.what(), in_part(error.origin), "run the real function with --function");
  } catch (Error& error) {
    relocate(error);
    throw;
  }
  std::vector<Value> documents;
  try {
    documents = parse_manifests(output.text);
  } catch (const Error& error) {
    Error fault(
        "cannot decode manifest: the template wrote invalid YAML: " + replace_all(error.what(), "invalid YAML: ", ""),
        error.origin ? in_part(output.origin_at(error.origin.offset)) : Origin{},
        error.fix.empty() ? "look at the actions here and just above: `{{-` and `-}}` also remove line breaks"
                          : error.fix);
    if (error.origin)
      fault.related.push_back({{}, "what it wrote:\n" + written_lines_around(output, error.origin.offset)});
    throw Error(fault);
  }
  doc::Trace* trace = doc::Trace::current();
  const std::vector<Value> parsed = trace == nullptr ? std::vector<Value>() : documents;
  for (Value& document : documents) {
    mark_repeated_kind(output.text, document);
    relocate(document, output);
  }
  if (trace != nullptr) gotemplate::trace_documents(*trace, output, parsed, documents);
  return documents;
}

std::vector<FileId> GoTemplates::load_folder(const StepCode& code) {
  if (code.problem) throw Unchecked(*code.problem);
  if (code.fault) throw Error(*code.fault);
  if (!code.mounted.empty()) return code.mounted;
  std::vector<fs::path> files =
      sources_.files().is_folder(code.place) ? sources_.files().files_under(code.place) : std::vector{code.place};
  // Go walks a folder in the order of its entries' names, which is how paths compare.
  std::sort(files.begin(), files.end());
  std::vector<FileId> parts;
  for (const fs::path& file : files) {
    const fs::path relative = file.lexically_relative(code.place);
    const auto is_hidden = [](const fs::path& name) { return name != "." && name.string().starts_with('.'); };
    if (std::any_of(relative.begin(), relative.end(), is_hidden)) continue;
    parts.push_back(in_context({}, code.source.place.place(), [&] { return sources_.load(file); }));
  }
  return parts;
}

const JoinedTemplate& GoTemplates::get(const Value& input, const Value& context, const BoundStep& step) {
  check_template_input(input, step);
  const bool runs_own_folder = step.embedded && step.builtin != nullptr && input["source"].str().empty();
  doc::List strings = runs_own_folder
                          ? doc::List()
                          : in_context("invalid function input", {}, [&] { return template_strings(input, context); });
  std::string key = fmt::format("{} {} {} {}", step.composition_folder.string(), doc::to_json(input["fileSystem"]),
                                doc::to_json(input["delims"]), doc::to_json(input["options"]));
  const Origin pinned = step.declared["spec"]["package"].place();
  key += fmt::format(" {}:{} {}", pinned.file, pinned.offset, step.declared["spec"]["package"].str());
  key += " " + step.code.place.native();
  for (const FileId file : step.code.mounted) key += fmt::format(" {}", file);
  // A template from the environment is a value, which may be traced.
  for (Value& text : strings) {
    if (const doc::Trace* trace = doc::Trace::current()) text.set_origin(trace->place_of(text.origin()));
    key += fmt::format("\n{}:{} {}\n{}", text.origin().file, text.origin().offset, text.str().size(), text.str());
  }
  return templates_.get(key, [&] {
    std::vector<FileId> parts;
    if (strings.empty()) parts = load_folder(step.code);
    for (const Value& text : strings) parts.push_back(sources_.add_embedded("template", text.str(), text.origin()));
    const gotemplate::Options options = template_options(input, step.pin);
    return in_context("invalid function input: cannot parse the provided templates", {},
                      [&] { return JoinedTemplate(sources_, parts, strings.empty(), options, step.pin); });
  });
}

}  // namespace crosscheck::compose
