#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "doc/trace.h"
#include "gotemplate/tree.h"

namespace crosscheck::gotemplate {

/// Records a run of a template in a `doc::Trace`. It changes only the origins of values.
class Tracer {
 public:
  Tracer(doc::Trace& trace, const Template::Parts& parts, const Watch& watch);

  /// Each gives back the value with its new origin.
  Value constant(const Operand& operand);
  Value part_of(const Value& holder, std::string_view key, const Value& part, std::uint32_t offset);
  Value key_of(const Value& holder, const Value& key, const Value& part, std::uint32_t offset);
  Value called(const Operand& callee, const List& arguments, const Value& result, Output& output);
  Value fell_back(const Operand& callee, const List& passed, const Value& result);
  Value assigned(std::string_view name, const Value& value, std::uint32_t offset);

  /// Shows a `doc::Probe` the value of the operand up to and with its first `fields`.
  void passed(const Operand& operand, std::size_t fields, const Value& value);
  /// Notes a variable or a field for the condition that it may be a part of.
  void read(const Operand& operand, const Value& value);
  /// Starts a condition or a loop, and then ends it with its value. That guards what follows.
  void weigh() { reads_.clear(); }
  void decide(doc::Event::Kind kind, const Branch& branch, const Value& value);

  /// The event for a piece of output.
  Origin wrote(const Node& node, const Value& value);
  /// Says that the call in progress gives this output.
  void included(const Output& output, Output& outer);

  /// The innermost condition or loop in force.
  Origin guard;

 private:
  using Kind = doc::Event::Kind;

  Origin place(std::uint32_t offset) const;
  Origin event_of(const Value& value);
  Value noted(const Value& value, doc::Event event);
  void add_leaves(const Value& value, Origin holder, std::vector<Origin>& leaves, int depth);

  doc::Trace& trace_;
  FileId file_;
  const Watch& watch_;
  std::vector<std::pair<const Operand*, Value>> reads_;
  std::vector<Origin> included_;
};

/// Gives each value of `documents` an event that says which text and actions wrote it. `parsed` are the same documents
/// as they were read, with offsets in `output` for origins.
void trace_documents(doc::Trace& trace, const Output& output, std::span<const doc::Value> parsed,
                     std::span<doc::Value> documents);

}  // namespace crosscheck::gotemplate
