#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/source.h"
#include "doc/value.h"
#include "kcl/eval/heap.h"
#include "kcl/eval/native.h"
#include "kcl/eval/runtime_error.h"
#include "kcl/eval/value.h"
#include "kcl/program/program.h"
#include "kcl/version.h"

namespace crosscheck::kcl {

/// How deep calls, schema instances and forward references may nest.
inline constexpr std::size_t kMaxCallDepth = 1000;

/// A condition in the source: each has a true and a false branch.
struct BranchPoint {
  enum class Kind : std::uint8_t { kIfStatement, kIfExpression, kConditionalEntry, kConditionalItem, kFilter };

  Kind kind = Kind::kIfStatement;
  /// The start of the condition, which identifies it.
  Origin origin{};
};

/// How often a condition was true and false. Replays count too, since the official engine runs them.
struct BranchCount {
  Origin origin{};
  std::size_t taken = 0;
  std::size_t not_taken = 0;
};

namespace eval {
struct Code;
}

/// A program ready to run, any number of times and from any number of threads.
class Executable {
 public:
  /// `program` must outlive this.
  explicit Executable(const Program& program);
  Executable(Executable&&) noexcept;
  ~Executable();

  /// Every condition outside external packages, in source order.
  std::vector<BranchPoint> branch_points() const;
  const eval::Code& code() const { return *code_; }

 private:
  std::unique_ptr<const eval::Code> code_;
};

/// The value of `option(name)`. A later one replaces an earlier one of its name.
struct Option {
  std::string name;
  doc::Value value;
};

struct EvaluateOptions {
  std::vector<Option> options;
  RuntimeSettings settings;
  /// A lambda of the main package to call once the program has run, for `kcl test`.
  std::string entry_point;
  bool count_branches = false;
  /// Fills Evaluation::replay_faults. It costs further evaluations, but only when a statement ran twice.
  bool explain_replays = false;
  std::size_t max_steps = kMaxSteps;
  std::size_t max_heap_bytes = kMaxHeapBytes;
};

struct StackFrame {
  /// What was called: a schema's name, the name that a lambda was called by, or `lambda`.
  std::string name;
  Origin call_site{};
};

struct EvaluationError {
  std::string message;
  Origin origin{};
  /// A way out, such as "did you mean 'replicas'?". May be empty.
  std::string hint;
  std::vector<RelatedPlace> related;
  /// Innermost first.
  std::vector<StackFrame> stack;
  /// An `assert` failed, so the program meant to stop.
  bool is_assertion = false;
};

/// The rule `kcl/replayed-statement`: the engine ran a statement again, and that changed the result.
struct ReplayFault {
  /// The statement that ran again.
  Origin origin{};
  /// Says what was repeated or lost.
  std::string message;
  /// The safe rewrite, and whether a newer version cures it.
  std::string fix;
  std::vector<RelatedPlace> related;
  /// The oldest newer version that gives the right result, if one does.
  std::optional<Version> cured_by;
};

struct Evaluation {
  /// Owns every value here. They also point into the Executable, which must outlive them.
  std::unique_ptr<Heap> heap;
  /// Set when the program failed; then only `log`, `branches` and `replay_faults` mean anything.
  std::optional<EvaluationError> error;
  /// The public variables, merged with any bare top-level values; kcl/output filters and prints it.
  Value result;
  /// Set by `manifests.yaml_stream`, and printed instead of `result`.
  std::optional<std::string> manifests_yaml;
  std::vector<Value> manifests;
  /// What `print` wrote.
  std::string log;
  /// The same, call by call.
  std::vector<RelatedPlace> prints;
  /// Uses of deprecated schemas and attributes.
  std::vector<RelatedPlace> warnings;
  /// The conditions that ran, in source order.
  std::vector<BranchCount> branches;
  std::vector<ReplayFault> replay_faults;
};

/// Runs the main package as the program's version of the official engine would. The user's errors and the limits
/// are reported in the result, not thrown.
Evaluation evaluate(const Executable& executable, const EvaluateOptions& options);

}  // namespace crosscheck::kcl
