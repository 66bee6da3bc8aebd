#include "gotemplate/tracer.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "doc/probe.h"

namespace crosscheck::gotemplate {
namespace {

/// No value that a template can print has more.
constexpr std::size_t kMostLeavesTraced = 100'000;

doc::Glimpse glimpse_of(const Value& value) {
  if (value.is_missing()) return {};
  if (value.is_list()) return doc::Glimpse::of_list(value.size());
  if (value.is_map()) return doc::Glimpse::of_map(value.size());
  return value.to_document();
}

bool is_collection(const Value& value) { return value.is_list() || value.is_map(); }

/// Whether an argument has a say in which of the others a function gives back.
bool steers(std::string_view function, const List& arguments, std::size_t index) {
  if (function == "ternary") return index + 1 == arguments.size();
  if (function == "default") return index > 0 && !arguments[index].truthy();
  if (function == "coalesce") return !arguments[index].truthy();
  return function != "required" && !is_collection(arguments[index]);
}

}  // namespace

Tracer::Tracer(doc::Trace& trace, const Template::Parts& parts, const Watch& watch)
    : trace_(trace), file_(parts.file), watch_(watch) {
  trace.add({.kind = Kind::kRun, .name = fmt::format("{}", static_cast<const void*>(&parts))});
}

Origin Tracer::place(std::uint32_t offset) const {
  return watch_.locate ? watch_.locate({file_, offset}) : Origin{file_, offset};
}

Origin Tracer::event_of(const Value& value) { return trace_.event_for(value.origin(), glimpse_of(value)); }

Value Tracer::noted(const Value& value, doc::Event event) {
  event.result = glimpse_of(value);
  return value.at(trace_.add(std::move(event)));
}

Value Tracer::constant(const Operand& operand) {
  return noted(operand.constant, {.kind = Kind::kLiteral, .place = place(operand.offset)});
}

Value Tracer::part_of(const Value& holder, std::string_view key, const Value& part, std::uint32_t offset) {
  doc::Event event{Kind::kLookup, place(offset), std::string(key), {}, {event_of(part)}};
  event.because = trace_.choosers_of(holder.origin());
  if (part.origin()) return event.because.empty() ? part.at(event.from.front()) : noted(part, std::move(event));
  const doc::Event* whole = trace_.find(holder.origin());
  const bool is_supplied = whole == nullptr || whole->kind == Kind::kSupplied;
  event.kind = part.is_absent() ? Kind::kAbsent : is_supplied ? Kind::kSupplied : Kind::kItem;
  if (!is_supplied) event.from = {holder.origin()};
  return noted(part, std::move(event));
}

Value Tracer::key_of(const Value& holder, const Value& key, const Value& part, std::uint32_t offset) {
  // A template's maps do not know where their keys are written, but the value beside a key is on its line.
  const Origin beside = holder.is_map() && !is_collection(part) ? part.origin() : holder.origin();
  return noted(key, {Kind::kKey, place(offset), "", {}, {beside}});
}

void Tracer::add_leaves(const Value& value, Origin holder, std::vector<Origin>& leaves, int depth) {
  if (depth > kMaxValueDepth || leaves.size() >= kMostLeavesTraced) return;
  const Origin own = value.origin() ? event_of(value) : holder;
  if (!is_collection(value) || value.size() == 0) leaves.push_back(own);
  for (const Value& item : value.items()) add_leaves(item, own, leaves, depth + 1);
  for (const auto& entry : value.entries()) add_leaves(entry.second, own, leaves, depth + 1);
}

Value Tracer::called(const Operand& callee, const List& arguments, const Value& result, Output& output) {
  doc::Event event{.kind = Kind::kComputation, .place = place(callee.offset), .name = std::string(callee.text)};
  if (callee.text == "include") {
    event.from = std::exchange(included_, {});
    return noted(result, std::move(event));
  }
  const bool passes_on = static_cast<bool>(result.origin());
  const bool looks_inside = callee.text != "len" && callee.text != "not" && callee.text != "empty" &&
                            callee.text != "hasKey" && callee.text != "keys" && callee.text != "kindIs" &&
                            !result.is_absent();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Value& argument = arguments[i];
    if (passes_on && argument.origin() == result.origin()) continue;
    if (passes_on && steers(callee.text, arguments, i)) {
      if (!trace_.is_constant(argument.origin())) event.because.push_back(argument.origin());
    } else if (is_collection(argument) && (passes_on || looks_inside)) {
      for (const Origin chooser : trace_.choosers_of(argument.origin())) event.because.push_back(chooser);
      if (!passes_on) add_leaves(argument, {}, event.from, 0);
    } else if (!passes_on) {
      event.from.push_back(event_of(argument));
    }
  }
  if (passes_on) {
    event.kind = Kind::kChoice;
    event.from = {event_of(result)};
  }
  event.from.erase(std::unique(event.from.begin(), event.from.end()), event.from.end());
  Value traced = noted(result, std::move(event));
  const bool encodes = callee.text.ends_with("Yaml") || callee.text.ends_with("Json");
  if (encodes && result.is_string() && arguments.size() == 1 && is_collection(arguments.front()))
    output.encoded.emplace_back(traced.origin(), arguments.front().to_document());
  return traced;
}

Value Tracer::fell_back(const Operand& callee, const List& passed, const Value& result) {
  if (passed.empty()) return result;
  doc::Event event{Kind::kChoice, place(callee.offset), std::string(callee.text), {}, {event_of(result)}};
  for (const Value& value : passed) event.because.push_back(event_of(value));
  return noted(result, std::move(event));
}

Value Tracer::assigned(std::string_view name, const Value& value, std::uint32_t offset) {
  return noted(value, {Kind::kAssignment, place(offset), std::string(name), {}, {event_of(value)}, {guard}});
}

void Tracer::passed(const Operand& operand, std::size_t fields, const Value& value) {
  doc::Probe* probe = doc::Probe::current();
  if (probe == nullptr || !probe->watches(place(operand.offset), fields)) return;
  try {
    probe->note(trace_, value.is_missing() ? std::nullopt : std::optional(value.to_document()), value.origin());
  } catch (const Error&) {
    return;  // A map that holds itself cannot be shown, but the template may go on.
  }
}

void Tracer::read(const Operand& operand, const Value& value) {
  passed(operand, operand.fields.size(), value);
  const bool is_named = operand.kind == Operand::Kind::kDot || operand.kind == Operand::Kind::kVariable;
  if (is_named || !operand.fields.empty()) reads_.emplace_back(&operand, value);
}

void Tracer::decide(Kind kind, const Branch& branch, const Value& value) {
  doc::Event event{.kind = kind, .place = place(branch.offset), .result = doc::Value(value.truthy())};
  if (kind == Kind::kLoop) {
    event.result = value.is_int()
                       ? doc::Glimpse::of_list(static_cast<std::size_t>(std::max<std::int64_t>(value.as_int(), 0)))
                       : glimpse_of(value);
  }
  event.because = {guard};
  std::vector<std::string> names;
  for (const auto& [operand, seen] : reads_) {
    std::string name(operand->kind == Operand::Kind::kPipeline ? "(...)" : operand->text);
    for (const std::string_view field : operand->fields) name += fmt::format(".{}", field);
    if (std::find(names.begin(), names.end(), name) != names.end()) continue;
    names.push_back(name);
    event.from.push_back(noted(seen, {Kind::kRead, place(operand->offset), name, {}, {event_of(seen)}}).origin());
  }
  if (event.from.empty()) event.from = {event_of(value)};
  guard = trace_.add(std::move(event));
}

Origin Tracer::wrote(const Node& node, const Value& value) {
  if (node.kind == Node::Kind::kText)
    return trace_.add({Kind::kText, place(node.offset), "", doc::Value(node.text), {}, {guard}});
  doc::Event event{Kind::kAction, place(node.offset), "", {}, {}, {guard}};
  add_leaves(value, {}, event.from, 0);
  return noted(value, std::move(event)).origin();
}

void Tracer::included(const Output& output, Output& outer) {
  outer.encoded.insert(outer.encoded.end(), output.encoded.begin(), output.encoded.end());
  included_.clear();
  for (const Piece& piece : output.pieces) included_.push_back(piece.event);
}

}  // namespace crosscheck::gotemplate
