#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "gotemplate/cost.h"
#include "gotemplate/printf.h"
#include "gotemplate/tracer.h"
#include "gotemplate/tree.h"

namespace crosscheck::gotemplate {
namespace {

constexpr std::size_t kVariablesSearchedPerStep = 16;
constexpr std::size_t kStepsPerInvocation = 4;

std::string_view parameter_type_name(char code) {
  switch (code) {
    case 's':
      return "string";
    case 'i':
      return "int";
    case 'l':
      return "int64";
    case 'f':
      return "float64";
    case 'b':
      return "bool";
    case 'm':
      return "map[string]interface {}";
    default:
      return "time.Time";
  }
}

/// A number written in the template takes the parameter's type; any other value must have it already.
Value as_parameter(const Value& value, char code, bool is_constant) {
  if (code == 'a' || (code == 's' && value.is_string())) return value;
  if (code == 'm' && value.is_missing()) return Value::nil_map();
  if (is_constant && code == 'f' && value.is_int()) return static_cast<double>(value.as_int());
  if (is_constant && (code == 'i' || code == 'l')) {
    const IntType type = code == 'i' ? IntType::kInt : IntType::kInt64;
    const double number = value.as_float();
    if (value.is_int()) return Value::integer(value.as_int(), type);
    if (value.is_float() && number == std::trunc(number) && std::fabs(number) < 0x1p63) {
      return Value::integer(static_cast<std::int64_t>(number), type);
    }
  }
  const std::string_view wanted = parameter_type_name(code);
  if (value.type_name() == wanted) return value;
  if (value.is_absent()) {
    throw Error(fmt::format("invalid value; expected {}", wanted), {},
                "the value is absent or null: give it a `default`");
  }
  const bool is_number = value.is_int() || value.is_float();
  throw Error(fmt::format("wrong type for value; expected {}; got {}", wanted, value.type_name()), {},
              code == 'i' && is_number ? "convert it with `int`" : "");
}

class Executor : public Execution {
 public:
  Executor(const Template::Parts& parts, const Watch& watch) : parts_(parts), conditions_(watch.conditions) {
    if (doc::Trace* trace = doc::Trace::current()) tracer_ = std::make_unique<Tracer>(*trace, parts, watch);
  }

  Output run(const Value& data) {
    try {
      invoke(parts_.options.name, data);
    } catch (Error& error) {
      error.origin = origin(offset_);
      throw;
    }
    return std::move(output_);
  }

  std::string include(std::string_view name, const Value& data) override {
    Output outer = std::exchange(output_, {});
    invoke(name, data);
    if (tracer_) tracer_->included(output_, outer);
    return std::exchange(output_, std::move(outer)).text;
  }

  void spend(std::size_t steps) override {
    const std::size_t limit = parts_.options.max_steps;
    if (steps > limit - steps_) throw Error(fmt::format("the template takes more than the limit of {} steps", limit));
    steps_ += steps;
  }

 private:
  enum class Flow : std::uint8_t { kOn, kBreak, kContinue };

  struct Variable {
    std::string_view name;
    Value value;
  };

  /// Counts one level of depth while it lives.
  class Deeper {
   public:
    explicit Deeper(int& depth) : depth_(depth) {
      if (++depth_ > kMaxExecutionDepth) {
        throw Error(fmt::format("templates call each other deeper than the limit of {}", kMaxExecutionDepth));
      }
    }
    Deeper(const Deeper&) = delete;
    Deeper& operator=(const Deeper&) = delete;
    ~Deeper() { --depth_; }

   private:
    int& depth_;
  };

  Origin origin(std::uint32_t offset) const { return {parts_.file, offset}; }

  void invoke(std::string_view name, const Value& data) {
    const auto found = parts_.templates.find(name);
    if (found == parts_.templates.end()) throw Error(fmt::format("template \"{}\" not defined", name));
    const Value dot = data.is_absent() ? Value() : data;
    std::vector<Variable> outer = std::exchange(variables_, {{"$", dot}});
    ++invocations_;
    spend(kStepsPerInvocation);
    walk(found->second, dot);
    variables_ = std::move(outer);
  }

  void write(std::string_view text, Piece piece) {
    if (text.empty() && !tracer_) return;
    check_text_size(output_.text.size() + text.size());
    spend(text.size() / kBytesCopiedPerStep);
    piece.offset = static_cast<std::uint32_t>(output_.text.size());
    output_.pieces.push_back(piece);
    output_.text += text;
  }

  Flow walk(const Body& body, const Value& dot) {
    const Deeper deeper(depth_);
    spend(body.size() + 1);
    for (const Node& node : body) {
      offset_ = node.offset;
      if (const Flow flow = step(node, dot); flow != Flow::kOn) return flow;
    }
    return Flow::kOn;
  }

  Flow step(const Node& node, const Value& dot) {
    if (node.kind == Node::Kind::kText) {
      write(node.text,
            {.origin = origin(node.offset), .literal = true, .event = tracer_ ? tracer_->wrote(node, {}) : Origin{}});
    } else if (node.kind == Node::Kind::kAction) {
      const Value value = evaluate(node.pipeline, dot);
      if (!node.pipeline.variables.empty()) return Flow::kOn;
      const std::string text = value.is_missing() ? "<no value>" : go_text(value);
      if (!value.is_string()) spend(text.size() / 2);
      write(text, {.origin = origin(node.offset),
                   .value_origin = value.origin(),
                   .event = tracer_ ? tracer_->wrote(node, value) : Origin{}});
    } else if (node.kind == Node::Kind::kTemplate) {
      invoke(node.text, evaluate(node.pipeline, dot));
    } else if (node.kind == Node::Kind::kBreak || node.kind == Node::Kind::kContinue) {
      return node.kind == Node::Kind::kBreak ? Flow::kBreak : Flow::kContinue;
    } else {
      const std::size_t outer_variables = variables_.size();
      const Origin outer_guard = tracer_ ? tracer_->guard : Origin{};
      const Flow flow = node.kind == Node::Kind::kRange ? range(node, dot) : choose(node, dot);
      if (tracer_) tracer_->guard = outer_guard;
      variables_.resize(outer_variables);
      return flow;
    }
    return Flow::kOn;
  }

  Value decide(const Branch& branch, const Value& dot, doc::Event::Kind kind) {
    if (tracer_) tracer_->weigh();
    Value value = evaluate(branch.condition, dot);
    if (tracer_) tracer_->decide(kind, branch, value);
    return value;
  }

  void cover(const Branch& branch, bool held) {
    if (conditions_ == nullptr) return;
    Condition& condition = (*conditions_)[branch.index];
    (held ? condition.was_true : condition.was_false) = true;
  }

  Flow choose(const Node& node, const Value& dot) {
    for (const Branch& branch : node.branches) {
      const Value value = decide(branch, dot, doc::Event::Kind::kCondition);
      cover(branch, value.truthy());
      if (value.truthy()) return walk(branch.body, node.kind == Node::Kind::kWith ? value : dot);
    }
    return walk(node.otherwise, dot);
  }

  Flow range(const Node& node, const Value& dot) {
    const Branch& loop = node.branches.front();
    const std::vector<std::string_view>& names = loop.condition.variables;
    const Value source = decide(loop, dot, doc::Event::Kind::kLoop);
    if (source.is_int() && names.size() > 1) throw Error("can't range over a number with two variables");
    if (!source.is_missing() && !source.is_int() && !source.is_list() && !source.is_map() && !source.is_bytes()) {
      throw Error(fmt::format("range can't iterate over a {}", source.type_name()));
    }
    // The body may change the map.
    const std::vector<std::pair<std::string, Value>> entries(source.entries().begin(), source.entries().end());
    for (const auto& entry : entries) spend(2 + entry.first.size() / kBytesCopiedPerStep);
    const std::int64_t count = source.is_int() ? source.as_int() : static_cast<std::int64_t>(source.size());
    cover(loop, count > 0);
    const std::size_t loop_variables = variables_.size();
    for (std::int64_t i = 0; i < count; ++i) {
      const auto index = static_cast<std::size_t>(i);
      Value item = source.is_list()  ? source.items()[index]
                   : source.is_map() ? entries[index].second
                   : source.is_int() ? Value::integer(i, source.int_type())
                                     : Value::integer(static_cast<unsigned char>(source.str()[index]), IntType::kByte);
      if (names.size() > 1) variable(names[0]) = source.is_map() ? Value(entries[index].first) : Value::integer(i);
      if (tracer_) {
        item = tracer_->part_of(source, "", item, loop.offset);
        if (names.size() > 1) variable(names[0]) = tracer_->key_of(source, variable(names[0]), item, loop.offset);
      }
      if (!names.empty()) variable(names.back()) = item;
      const Flow flow = walk(loop.body, item);
      variables_.resize(loop_variables);
      if (flow == Flow::kBreak) break;
    }
    // As in Go, a `break` in the `else` of an inner loop ends only that loop.
    return count <= 0 && walk(node.otherwise, dot) == Flow::kContinue ? Flow::kContinue : Flow::kOn;
  }

  Value& variable(std::string_view name) {
    const auto found =
        std::find_if(variables_.rbegin(), variables_.rend(), [&](const Variable& v) { return v.name == name; });
    if (found == variables_.rend()) throw Error(fmt::format("undefined variable: {}", name));
    spend(static_cast<std::size_t>(found - variables_.rbegin()) / kVariablesSearchedPerStep);
    return found->value;
  }

  Value evaluate(const Pipeline& pipeline, const Value& dot) {
    const Deeper deeper(depth_);
    Value value;
    for (const Command& command : pipeline.commands) {
      const Value* piped = &command == pipeline.commands.data() ? nullptr : &value;
      offset_ = command.front().offset;
      if (command.front().kind == Operand::Kind::kNil) throw Error("nil is not a command");
      value = evaluate(command.front(), {std::span(command).subspan(1), piped}, dot);
      if (value.is_absent()) value = tracer_ ? Value().at(value.origin()) : Value();
    }
    for (const std::string_view name : pipeline.variables) {
      if (!pipeline.assigns) variables_.push_back({name});
      variable(name) = tracer_ ? tracer_->assigned(name, value, pipeline.commands.front().front().offset) : value;
    }
    return value;
  }

  struct Arguments {
    std::span<const Operand> written;
    /// The value of the command before, which comes last.
    const Value* piped = nullptr;

    std::size_t size() const { return written.size() + (piped != nullptr ? 1 : 0); }
  };

  Value argument(const Arguments& arguments, std::size_t index, const Value& dot) {
    return index < arguments.written.size() ? evaluate(arguments.written[index], {}, dot) : *arguments.piped;
  }

  /// The arguments belong to the last field, if there is one.
  Value evaluate(const Operand& operand, const Arguments& arguments, const Value& dot) {
    spend(operand.fields.size() + 1);
    Value value = head(operand, operand.fields.empty() ? arguments : Arguments{}, dot);
    for (const std::string_view& name : operand.fields) {
      if (tracer_) tracer_->passed(operand, static_cast<std::size_t>(&name - operand.fields.data()), value);
      List given;
      for (std::size_t i = 0; &name == &operand.fields.back() && i < arguments.size(); ++i) {
        given.push_back(argument(arguments, i, dot));
      }
      offset_ = operand.offset;
      value = tracer_ ? tracer_->part_of(value, name, field(value, name, given), operand.offset)
                      : field(value, name, given);
    }
    if (tracer_) tracer_->read(operand, value);
    return value;
  }

  Value head(const Operand& operand, const Arguments& arguments, const Value& dot) {
    offset_ = operand.offset;
    if (operand.kind == Operand::Kind::kFunction) return call(operand, arguments, dot);
    if (operand.kind == Operand::Kind::kAnd || operand.kind == Operand::Kind::kOr) {
      if (arguments.size() == 0)
        throw Error(fmt::format("wrong number of args for {}: want at least 1 got 0", operand.text));
      List passed;
      for (std::size_t i = 0;; ++i) {
        Value value = argument(arguments, i, dot);
        if (value.truthy() == (operand.kind == Operand::Kind::kOr) || i + 1 == arguments.size())
          return tracer_ ? tracer_->fell_back(operand, passed, value) : value;
        if (tracer_) passed.push_back(value);
      }
    }
    if (arguments.size() > 0) throw Error(fmt::format("can't give argument to non-function {}", operand.text));
    if (operand.kind == Operand::Kind::kPipeline) return evaluate(*operand.pipeline, dot);
    if (operand.kind == Operand::Kind::kVariable) return variable(operand.text);
    if (operand.kind == Operand::Kind::kDot) return dot;
    return tracer_ ? tracer_->constant(operand) : operand.constant;
  }

  Value field(const Value& receiver, std::string_view name, const List& arguments) {
    const MissingKey missing_key = parts_.options.missing_key;
    if (receiver.is_missing()) {
      if (missing_key == MissingKey::kError) throw Error(fmt::format("nil data; no entry for key \"{}\"", name));
      return {};
    }
    if (receiver.is_absent()) throw Error(fmt::format("nil pointer evaluating interface {{}}.{}", name));
    if (!receiver.is_map()) {
      spend(CallCost(name, arguments).of_arguments());
      std::optional<Value> member = receiver.is_object() ? receiver.as_object()->member(name, arguments) : std::nullopt;
      if (!member) throw Error(fmt::format("can't evaluate field {} in type {}", name, receiver.type_name()));
      return std::move(*member);
    }
    if (!arguments.empty()) throw Error(fmt::format("{} is not a method but has arguments", name));
    Value value = receiver.get(name);
    if (!value.is_missing() || missing_key == MissingKey::kNoValue) return value;
    if (missing_key == MissingKey::kError) throw Error(fmt::format("map has no entry for key \"{}\"", name));
    return receiver.element() == Element::kString ? Value("") : Value::nil();
  }

  Value call(const Operand& callee, const Arguments& arguments, const Value& dot) {
    const std::string& parameters = callee.function->parameters;
    const bool variadic = parameters.ends_with('*');
    const std::size_t fixed = parameters.size() - (variadic ? 2 : 0);
    if (variadic ? arguments.size() < fixed : arguments.size() != fixed) {
      throw Error(fmt::format("wrong number of args for {}: want {}{} got {}", callee.text, variadic ? "at least " : "",
                              fixed, arguments.size()));
    }
    List values;
    values.reserve(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Value value = argument(arguments, i, dot);
      const bool written = i < arguments.written.size();
      offset_ = written ? arguments.written[i].offset : callee.offset;
      values.push_back(as_parameter(value, parameters[std::min(i, fixed)],
                                    written && arguments.written[i].kind == Operand::Kind::kConstant));
      if (tracer_) values.back() = values.back().at(value.origin());
    }
    offset_ = callee.offset;
    const CallCost cost(callee.text, values);
    spend(cost.of_arguments());
    Value result = run_function(callee, values);
    offset_ = callee.offset;
    spend(cost.of_result(result));
    if (tracer_) result = tracer_->called(callee, values, result, output_);
    return result;
  }

  Value run_function(const Operand& callee, const List& values) {
    const std::size_t invocations = invocations_;
    Call call{*this, values};
    try {
      return callee.function->run(call);
    } catch (const UnsupportedError&) {
      throw;
    } catch (const Error& error) {
      // An error inside an included template speaks for itself.
      if (invocations_ != invocations) throw;
      throw Error(fmt::format("error calling {}: {}", callee.text, error.what()), {}, error.fix);
    }
  }

  const Template::Parts& parts_;
  std::vector<Condition>* conditions_;
  /// Null unless a trace is being recorded.
  std::unique_ptr<Tracer> tracer_;
  Output output_;
  std::vector<Variable> variables_;
  /// What is being evaluated, and so where an error is.
  std::uint32_t offset_ = 0;
  std::size_t steps_ = 0;
  std::size_t invocations_ = 0;
  int depth_ = 0;
};

}  // namespace

const Piece* Output::piece_at(std::size_t offset) const {
  const auto after = std::upper_bound(pieces.begin(), pieces.end(), offset,
                                      [](std::size_t wanted, const Piece& piece) { return wanted < piece.offset; });
  return after == pieces.begin() ? nullptr : &*(after - 1);
}

Origin Output::origin_at(std::size_t offset) const {
  const Piece* piece = piece_at(offset);
  if (piece == nullptr) return {};
  Origin origin = piece->origin;
  if (piece->literal) origin.offset += static_cast<std::uint32_t>(std::min(offset, text.size() - 1)) - piece->offset;
  return origin;
}

Output Template::execute(const doc::Value& data, const Watch& watch) const {
  if (watch.conditions != nullptr) {
    watch.conditions->clear();
    for (const std::uint32_t offset : parts_->conditions) {
      const Origin origin{parts_->file, offset};
      watch.conditions->push_back({watch.locate ? watch.locate(origin) : origin});
    }
  }
  return Executor(*parts_, watch).run(data);
}

}  // namespace crosscheck::gotemplate
