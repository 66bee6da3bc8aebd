#include "compose/remote/verify.h"

#include <fmt/core.h>

#include "base/encoding.h"
#include "compose/objects/findings.h"
#include "compose/objects/go_values.h"
#include "doc/json.h"
#include "doc/merge.h"
#include "doc/object.h"
#include "doc/path.h"

namespace crosscheck::compose {
namespace {

doc::Value comparable(const Resource& resource) {
  doc::Value object = resource.object.is_map() ? resource.object : doc::Value::map();
  // An annotation map that a function emptied may or may not survive, and Crossplane fills it in either case.
  if (object["metadata"].has("annotations") && doc::annotations_of(object).empty()) {
    object.edit("metadata").erase("annotations");
  }
  doc::Value details = doc::Value::map();
  for (const auto& [key, bytes] : resource.connection_details) details.set(key, base64_encode(bytes));
  const char* ready = resource.ready == Ready::kTrue    ? "True"
                      : resource.ready == Ready::kFalse ? "False"
                                                        : "Unspecified";
  return doc::Value::map({{"resource", with_wire_numbers(object)}, {"ready", ready}, {"connectionDetails", details}});
}

doc::Value comparable(const Response& response) {
  doc::Value all = doc::Value::map({{"composite", comparable(response.desired.composite)},
                                    {"resources", doc::Value::map()},
                                    {"context", response.context.is_map() ? response.context : doc::Value::map()},
                                    {"results", doc::Value::list()},
                                    {"conditions", doc::Value::list()}});
  for (const auto& [key, resource] : response.desired.resources) all.edit("resources").set(key, comparable(resource));
  for (const Result& result : response.results) {
    all.edit("results").push_back(doc::Value::map({{"warning", result.severity != Result::Severity::kNormal},
                                                   {"reason", result.reason},
                                                   {"message", result.message}}));
  }
  for (const Condition& condition : response.conditions) {
    all.edit("conditions")
        .push_back(doc::Value::map({{"type", condition.type},
                                    {"status", condition.status},
                                    {"reason", condition.reason},
                                    {"message", condition.message},
                                    {"forClaim", condition.for_claim}}));
  }
  return all;
}

/// Connection details, the context, and Secrets' data wherever they are nested, may all hold secrets.
bool may_be_secret(const doc::Value& root, const doc::Path& path) {
  const doc::Value* value = &root;
  for (const doc::PathSegment& segment : path) {
    if (segment.key == "connectionDetails" || (value == &root && segment.key == "context")) return true;
    if (doc::kind_of(*value) == "Secret" && (segment.key == "data" || segment.key == "stringData")) return true;
    value = segment.index ? &value->at(*segment.index) : &(*value)[segment.key];
  }
  return false;
}

std::string shown(const doc::Value* value, bool secret) {
  constexpr std::size_t kLongest = 120;
  if (value == nullptr) return "nothing";
  if (!value->empty()) return fmt::format("a {}", doc::kind_name(value->kind()));
  if (secret) return "a hidden value";
  const std::string text = doc::to_json(*value);
  return text.size() <= kLongest ? text : fmt::format("a string of {} bytes", value->str().size());
}

}  // namespace

report::Findings differences_from_real(const Response& ours, const Response& real, const StepReport& step) {
  report::Findings findings;
  const auto add = [&](const std::string& what, Origin origin) {
    findings.push_back(make_finding(kVerifyRule, report::Severity::kError,
                                    fmt::format("step `{}` differs from the real function: {}", step.name, what),
                                    origin ? origin : step.origin));
  };
  if (ours.fatal() != nullptr || real.fatal() != nullptr) {
    if (real.fatal() == nullptr) add("only the built-in one fails", {});
    if (ours.fatal() == nullptr) add("only the real one fails: " + real.fatal()->message, {});
    return findings;
  }
  const doc::Value built_in = comparable(ours);
  const doc::Value remote = comparable(real);
  const std::vector<doc::Change> changes = doc::changes_between(built_in, remote);
  for (const doc::Change& change : changes) {
    if (findings.size() == kMaxVerifyFindings) {
      add(fmt::format("{} more fields", changes.size() - kMaxVerifyFindings), {});
      break;
    }
    const bool secret = may_be_secret(built_in, change.path) || may_be_secret(remote, change.path);
    add(fmt::format("{} is {} here and {} there", doc::to_string(change.path), shown(change.before, secret),
                    shown(change.after, secret)),
        doc::nearest_at(built_in, change.path).place());
  }
  return findings;
}

}  // namespace crosscheck::compose
