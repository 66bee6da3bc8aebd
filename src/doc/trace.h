#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "base/source.h"
#include "doc/value.h"

namespace crosscheck::doc {

/// How much one trace may hold.
inline constexpr std::size_t kMaxTraceBytes = std::size_t{1} << 30U;

/// What a trace keeps of a value: a scalar whole, and of a list or map only its size.
struct Glimpse {
  Glimpse() = default;
  Glimpse(const Value& whole);
  static Glimpse of_list(std::size_t size);
  static Glimpse of_map(std::size_t size);

  /// A scalar, or an empty list or map.
  Value value;
  std::size_t size = 0;
  bool is_absent = true;
};

/// One thing that happened to a value.
struct Event {
  enum class Kind : std::uint8_t {
    // Where values start.
    kLiteral,
    kText,        ///< A stretch of a template between two actions.
    kCollection,  ///< A list or map was put together. Its parts have events of their own.
    kAbsent,      ///< `name` was looked for, and is not there.
    kSupplied,    ///< A part of a function's request that no file holds.
    // What a render is given. `name` says which part.
    kXr,
    kDefault,
    kEnvironment,
    kRequired,
    kObserved,
    kCrossplane,
    // These make a new value of all that they are `from`.
    kComputation,
    kKey,  ///< The key or the position under which a loop found it.
    kTransform,
    kAction,
    kPatch,
    // These pass on the one value that they are `from`.
    kAssignment,
    kEntry,
    kItem,
    kCall,
    kChoice,
    kLookup,
    kRead,  ///< An operand of a condition, as `name` spells it.
    // These decide, and are what others are `because` of.
    kCondition,
    kFallback,  ///< An operand of `or` or `and` that let the next one through.
    kLoop,
    kSkippedPatch,
    /// A program starts. Runs of one program have one `name`.
    kRun,
  };

  Kind kind = Kind::kLiteral;
  /// In a real file.
  Origin place;
  std::string name;
  Glimpse result;
  /// The values that went into it.
  std::vector<Origin> from;
  /// The conditions, loops and keys that chose it.
  std::vector<Origin> because;

  bool passes_on() const { return kind >= Kind::kAssignment && kind <= Kind::kRead; }
  /// Of a condition, whether it held; of a loop, whether it ran.
  bool held() const { return result.value.as_bool() || result.size > 0; }
};

/// The history of the values of some renders. A traced value's origin names its latest event, so the history travels
/// wherever origins do, and code that only copies values needs no hook.
class Trace {
 public:
  /// While it lives, the engines record what they do on this thread.
  class Recording {
   public:
    explicit Recording(Trace& trace);
    ~Recording();
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

   private:
    Trace* outer_;
  };

  explicit Trace(Sources& sources) : file_(sources.add("trace", "")) {}

  /// Null unless this thread is recording. An engine asks once for each run.
  static Trace* current();

  /// Drops the empty origins among its causes. Throws `Error` past kMaxTraceBytes.
  Origin add(Event event);
  /// Null for an origin in a real file.
  const Event* find(Origin origin) const { return origin.file == file_ ? &events_[origin.offset] : nullptr; }
  std::size_t size() const { return events_.size(); }
  Origin origin_at(std::size_t index) const { return {file_, static_cast<std::uint32_t>(index)}; }
  bool is_full() const { return bytes_ > kMaxTraceBytes; }

  /// The place in a real file.
  Origin place_of(Origin origin) const;
  /// The origin as an event: a value from a real file becomes a literal there. Empty if it is empty.
  Origin event_for(Origin origin, const Glimpse& value);
  /// Whether the value is a literal, and so decides nothing.
  bool is_constant(Origin origin) const;
  /// What chose this list or map on its way here, and so chose all that it holds.
  std::vector<Origin> choosers_of(Origin collection) const;

 private:
  FileId file_;
  std::deque<Event> events_;
  std::size_t bytes_ = 0;
};

}  // namespace crosscheck::doc
