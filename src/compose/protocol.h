#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "doc/value.h"
#include "report/finding.h"
#include "report/rule.h"

/// Crossplane's RunFunction messages. Built-in and remote functions both take and give these.
namespace crosscheck::compose {

/// The rule of a fatal result that has no more exact one.
inline const report::Rule kFatalRule({.id = "render/fatal",
                                      .criterion = report::CriterionId::kRender,
                                      .meaning = "A function returned a fatal result, which stops the pipeline.",
                                      .fix = "Correct what the message names."});

enum class Ready : std::uint8_t { kUnspecified, kTrue, kFalse };

/// Names and raw bytes: connection details, or one credential.
using SecretData = std::map<std::string, std::string>;

struct Resource {
  doc::Value object = doc::Value::map();
  SecretData connection_details;
  Ready ready = Ready::kUnspecified;
  /// The code that set `ready`, if the function knows.
  Origin ready_origin;
  /// The code that gave it its key, if the function knows.
  Origin key_origin;
};

struct State {
  /// Its object is null until a function sets the desired XR.
  Resource composite{.object = {}};
  std::map<std::string, Resource> resources;
};

struct ResourceSelector {
  std::string api_version;
  std::string kind;
  std::optional<std::string> name;
  std::optional<std::map<std::string, std::string>> labels;
  std::optional<std::string> namespace_name;

  friend bool operator==(const ResourceSelector&, const ResourceSelector&) = default;
};

struct SchemaSelector {
  std::string api_version;
  std::string kind;

  friend bool operator==(const SchemaSelector&, const SchemaSelector&) = default;
};

struct Requirements {
  std::map<std::string, ResourceSelector> extra_resources;  ///< The older name, answered separately.
  std::map<std::string, ResourceSelector> resources;
  std::map<std::string, SchemaSelector> schemas;

  friend bool operator==(const Requirements&, const Requirements&) = default;
};

/// The objects that each requirement matched.
using Matches = std::map<std::string, doc::List>;

struct Request {
  State observed;
  State desired;
  doc::Value input;  ///< Null if the step has none.
  doc::Value context = doc::Value::map();
  Matches extra_resources;
  Matches required_resources;
  std::map<std::string, doc::Value> required_schemas;  ///< Null for a schema that was not found.
  std::map<std::string, SecretData> credentials;
};

/// A message from a function. The values of `Severity` are those on the wire.
struct Result {
  enum class Severity : std::uint8_t { kUnspecified, kFatal, kWarning, kNormal };

  Severity severity = Severity::kNormal;
  std::string message;
  std::string reason;
  bool for_claim = false;
  Origin origin;
  std::string step;  ///< Filled in by the pipeline.
  /// It says that a resource is not composed until some field has a value.
  bool holds_resource_back = false;
};

struct Condition {
  std::string type;
  std::string status;  ///< `True`, `False` or `Unknown`.
  std::string reason;
  std::string message;
  bool for_claim = false;

  friend bool operator==(const Condition&, const Condition&) = default;
};

struct Response {
  State desired;
  doc::Value context;
  Requirements requirements;
  std::vector<Result> results;
  std::vector<Condition> conditions;
  /// What a built-in function found in the user's code. Errors among them explain a fatal result.
  report::Findings findings;

  /// A reply that changes nothing.
  static Response to(const Request& request);
  /// A fatal result that says `message`, and the findings that explain it.
  static Response failure(std::string message, report::Findings findings);
  /// The first fatal result, if any.
  const Result* fatal() const;
};

/// Thrown by a function that cannot be run here, so that its step is neither right nor wrong.
class Unchecked : public Error {
 public:
  using Error::Error;
};

/// Thrown for a field, a kind or a helper that a built-in function does not have, and that a later release might.
class UnknownName : public Error {
 public:
  using Error::Error;
};

/// A function as the pipeline calls it. Any other `Error` that it throws is a fatal result.
using Function = std::function<Response(const Request&)>;

}  // namespace crosscheck::compose
