#include "checks/blame.h"

#include <algorithm>

#include "doc/path.h"
#include "doc/yaml.h"
#include "schema/definition.h"
#include "schema/engine/node.h"
#include "schema/violation.h"

namespace crosscheck::checks {
namespace {

using report::Conversion;

std::string_view text_from(const Sources& sources, Origin origin) {
  const std::string_view text = origin ? sources.text(origin.file) : std::string_view();
  return text.substr(std::min<std::size_t>(origin.offset, text.size()));
}

/// Whether `text` starts with a literal that the advice can be followed on.
bool can_be_requoted(std::string_view text, bool wants_string) {
  if (!wants_string) return text.starts_with('"') || text.starts_with('\'');
  const doc::Value word = doc::resolve_plain_scalar(text.substr(0, text.find_first_of(" \t\r\n,]}")));
  return word.is_number() || word.is_bool();
}

const doc::Value* patch_placed_at(const analysis::RenderTree& tree, Origin place) {
  if (tree.composition == nullptr) return nullptr;
  const doc::Value* patch = nullptr;
  doc::for_each_value(tree.composition->value, [&](const doc::Path& /*path*/, const doc::Value& value) {
    if (value.place() == place && (value.has("fromFieldPath") || value.has("combine"))) patch = &value;
  });
  for (const analysis::RenderTree& inner : tree.nested) {
    if (patch == nullptr) patch = patch_placed_at(inner, place);
  }
  return patch;
}

bool is_template_in(const analysis::RenderTree& tree, FileId file) {
  if (tree.composition == nullptr) return false;
  const std::vector<compose::StepReport>& steps = tree.life.first().steps;
  const auto runs_it = [&](const compose::StepReport& step) {
    return std::find(step.templates.begin(), step.templates.end(), file) != step.templates.end();
  };
  return std::any_of(steps.begin(), steps.end(), runs_it) ||
         std::any_of(tree.nested.begin(), tree.nested.end(),
                     [&](const analysis::RenderTree& inner) { return is_template_in(inner, file); });
}

/// The part of a patch that made what a finding is about.
Origin part_at_fault(const doc::Value& patch, const report::Finding& finding) {
  if (finding.is(schema::kUnknownFieldRule))
    return patch[patch.has("toFieldPath") ? "toFieldPath" : "fromFieldPath"].place();
  if (finding.value_origin != finding.origin) {
    Origin picked = finding.origin;
    doc::for_each_value(patch["transforms"], [&](const doc::Path& /*path*/, const doc::Value& value) {
      if (finding.value_origin && value.origin() == finding.value_origin) picked = value.origin();
    });
    return picked;
  }
  // The maps on the way to the target have the patch's origin too, and lack what is required.
  if (finding.rule().text() == "schema/required") return finding.origin;
  const doc::List& transforms = patch["transforms"].items();
  const doc::Value& maker =
      transforms.empty() ? patch["combine"]["string"] : transforms.back()[transforms.back()["type"].str()];
  return maker.place() ? maker.place() : finding.origin;
}

/// Whether the XR has the value with the wrong type, and its XRD lets it have the right one.
bool can_be_mended_in(const analysis::Analysis& analysis, const workspace::Document& xr, Origin written,
                      bool wants_string) {
  const schema::Xrd* xrd = analysis.xrd_of(xr.value, xr.path);
  const schema::Definition* definition = xrd == nullptr ? nullptr : analysis.definition_of(xr.value, xrd);
  const schema::Types wanted =
      wants_string ? schema::kStringType : schema::kIntegerType | schema::kNumberType | schema::kBooleanType;
  bool can_be_mended = false;
  doc::for_each_value(xr.value, [&](const doc::Path& path, const doc::Value& value) {
    if (value.origin() != written || !value.empty() || value.is_string() == wants_string) return;
    const schema::Node* node = definition == nullptr ? nullptr : definition->schema_at(path);
    can_be_mended = node == nullptr || node->allows(wanted);
  });
  return can_be_mended;
}

std::string conversion_advice(const Sources& sources, const analysis::RenderTree& tree, const report::Finding& finding,
                              bool is_patch) {
  const bool wants_string = finding.conversion == Conversion::kToString;
  const bool wants_boolean = finding.conversion == Conversion::kToBoolean;
  if (is_patch) {
    const char* type = wants_string                                  ? "string"
                       : wants_boolean                               ? "bool"
                       : finding.conversion == Conversion::kToNumber ? "float64"
                                                                     : "int64";
    return std::string("end the patch with a `convert` transform that has `toType: ") + type + "`";
  }
  // An action that writes the key as well prints a whole map, which cannot be quoted.
  if (is_template_in(tree, finding.origin.file) && !text_from(sources, finding.origin).starts_with("{{"))
    return wants_string ? "add `| quote` to the action that prints it" : "print it without quotes or `quote`";
  if (sources.name(finding.origin.file).ends_with(".k")) {
    if (wants_string) return "convert it with `str()`";
    return wants_boolean ? "give it a boolean, such as `x == \"true\"`"
                         : "give it a number: leave out `str()`, or convert it with `int()` or `float()`";
  }
  return wants_string ? "convert it to a string" : "convert it from a string";
}

}  // namespace

void blame(const analysis::Analysis& analysis, const analysis::RenderTree& tree, const workspace::Document& xr,
           bool is_example, report::Finding& finding) {
  const Sources& sources = analysis.sources();
  const Origin input = xr.value.origin();
  const bool is_refused =
      finding.concern == "invalid-value" || (!finding.rules.empty() && finding.rule().text().starts_with("schema/"));
  if (!is_refused || !finding.origin || finding.object == report::ObjectRef::of(xr.value))
    return report::prefer_input_line(finding, input);
  const doc::Value* patch = patch_placed_at(tree, finding.origin);
  const bool is_from_xr = finding.value_origin.file == input.file && finding.origin.file != input.file;
  const bool wants_string = finding.conversion == Conversion::kToString;
  bool needs_conversion = finding.conversion != Conversion::kNone;
  if (needs_conversion && is_from_xr) {
    needs_conversion = !is_example || !can_be_mended_in(analysis, xr, finding.value_origin, wants_string);
  } else if (needs_conversion && finding.value_origin.file == finding.origin.file) {
    needs_conversion = !can_be_requoted(text_from(sources, finding.value_origin), wants_string);
  }
  if (needs_conversion) finding.fix = conversion_advice(sources, tree, finding, patch != nullptr);
  if (patch != nullptr) finding.origin = part_at_fault(*patch, finding);
  if (!needs_conversion || !is_from_xr || !is_example) return report::prefer_input_line(finding, input);
  finding.input = input;
  finding.related.push_back({finding.value_origin, "the value comes from here"});
}

}  // namespace crosscheck::checks
