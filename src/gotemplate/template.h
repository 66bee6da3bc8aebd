#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/source.h"
#include "doc/value.h"
#include "gotemplate/function.h"

namespace crosscheck::gotemplate {

/// How deep blocks and parentheses may nest in a template's text.
inline constexpr int kMaxNesting = 100;
/// How deep blocks, parentheses and calls of named templates may nest while it runs.
inline constexpr int kMaxExecutionDepth = 1000;
/// How many actions, calls and loop turns one run may take. Work on a long text or list counts as several.
inline constexpr std::size_t kMaxSteps = 4'000'000;

/// What reading an absent map key gives: Go's `missingkey` option.
enum class MissingKey : std::uint8_t { kNoValue, kZero, kError };

/// Reads `missingkey=default|invalid|zero|error`. Throws `Error` for anything else.
MissingKey parse_option(std::string_view option);

struct Options {
  /// What `template` and `include` call the text itself.
  std::string name = "template";
  std::string left_delimiter = "{{";
  std::string right_delimiter = "}}";
  MissingKey missing_key = MissingKey::kNoValue;
  /// Null for Go's own functions only. See also sprig/sprig.h.
  std::shared_ptr<const Functions> functions;
  std::size_t max_steps = kMaxSteps;
};

/// Thrown for a function that exists upstream but that we cannot run: the template is unchecked, not wrong.
class UnsupportedError : public Error {
 public:
  using Error::Error;
};

/// Thrown by the parser for the name of a function that it was not given.
class UnknownFunction : public Error {
 public:
  using Error::Error;

  std::string name;
};

/// A stretch of output. It ends where the next begins.
struct Piece {
  std::uint32_t offset = 0;
  /// The text or action that wrote it.
  Origin origin;
  /// Copied from the template, so its offsets map one to one.
  bool literal = false;
  /// Where the input has the value that an action printed unchanged, if it did.
  Origin value_origin;
  /// While a `doc::Trace` is recorded: the event of its writing.
  Origin event;
};

struct Output {
  std::string text;
  std::vector<Piece> pieces;
  /// While a `doc::Trace` is recorded: each event that made text of a list or map, with that list or map.
  std::vector<std::pair<Origin, doc::Value>> encoded;

  /// The place in the template that wrote the byte at `offset`.
  Origin origin_at(std::size_t offset) const;
  /// Null when there is no output.
  const Piece* piece_at(std::size_t offset) const;
};

/// The condition of an `if`, a `with` or a `range`, and the ways that a run left it. A `range` is true if it has items.
struct Condition {
  Origin origin;
  bool was_true = false;
  bool was_false = false;
};

/// What a caller wants to know of a run besides its output.
struct Watch {
  /// If not null, it is given every condition of the template in the order of the text, even when the run fails.
  std::vector<Condition>* conditions = nullptr;
  /// If not null, maps the origins of those conditions and of a trace's events.
  std::function<Origin(Origin)> locate;
};

/// Go's text/template. Immutable: any number of threads may run one at once.
class Template {
 public:
  /// Origins name `file`, whose text is `text`. Throws `Error` for bad syntax or an unknown function.
  static Template parse(std::string_view text, FileId file = 0, Options options = {});

  /// Integers in `data` are Go's int64. Throws `Error` at the action that failed.
  Output execute(const doc::Value& data, const Watch& watch = {}) const;

  struct Parts;
  const Parts& parts() const { return *parts_; }

 private:
  explicit Template(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

  std::shared_ptr<const Parts> parts_;
};

}  // namespace crosscheck::gotemplate
