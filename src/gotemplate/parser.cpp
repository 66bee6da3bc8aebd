#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "gotemplate/literals.h"
#include "gotemplate/tree.h"

namespace crosscheck::gotemplate {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";
constexpr std::size_t kNowhere = std::string_view::npos;

bool is_blank_body(const Body& body) {
  return std::all_of(body.begin(), body.end(),
                     [](const Node& node) { return node.kind == Node::Kind::kText && trim(node.text).empty(); });
}

class Parser {
 public:
  explicit Parser(Template::Parts& parts)
      : parts_(parts),
        text_(parts.source),
        left_(parts.options.left_delimiter),
        right_(parts.options.right_delimiter) {}

  void parse() {
    Body body;
    if (read_body(body) != Stop::kEndOfText) refuse(action_, "this {{end}} or {{else}} has no block to belong to");
    define(parts_.options.name, std::move(body), 0);
  }

 private:
  enum class Stop : std::uint8_t { kEndOfText, kEnd, kElse };

  /// Counts one level of nesting while it lives.
  class Nested {
   public:
    explicit Nested(Parser& parser) : depth_(parser.depth_) {
      if (++depth_ > kMaxNesting)
        parser.refuse(parser.position_, fmt::format("this nests deeper than the limit of {}", kMaxNesting));
    }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --depth_; }

   private:
    int& depth_;
  };

  [[noreturn]] void refuse(std::size_t offset, const std::string& message, std::string fix = {}) const {
    throw Error(message, {parts_.file, static_cast<std::uint32_t>(offset)}, std::move(fix));
  }

  [[noreturn]] void refuse_next(std::string_view where) const {
    if (rest().empty()) refuse(action_, "unclosed action");
    std::size_t end = position_;
    next_code_point(text_, end);
    refuse(position_, fmt::format("unexpected `{}` in {}", text_.substr(position_, end - position_), where));
  }

  std::string_view rest() const { return text_.substr(position_); }
  std::uint32_t here() const { return static_cast<std::uint32_t>(position_); }
  bool at_space(std::size_t offset) const { return offset < text_.size() && kSpaces.find(text_[offset]) != kNowhere; }
  bool at_trimming_close() const {
    return at_space(position_) && rest().substr(1).starts_with('-') && rest().substr(2).starts_with(right_);
  }
  bool at_close() const { return rest().starts_with(right_) || at_trimming_close(); }

  void skip_spaces() {
    while (at_space(position_) && !at_trimming_close()) ++position_;
  }

  bool take(std::string_view token) {
    if (!rest().starts_with(token)) return false;
    position_ += token.size();
    return true;
  }

  std::string_view peek_word() const {
    std::size_t end = position_;
    for (std::size_t next = end; next < text_.size(); end = next) {
      const char32_t c = next_code_point(text_, next);
      if (c != '_' && !is_letter(c) && !is_digit(c)) break;
    }
    return text_.substr(position_, end - position_);
  }

  std::string_view take_word() {
    const std::string_view word = peek_word();
    position_ += word.size();
    return word;
  }

  bool take_keyword(std::string_view keyword) {
    skip_spaces();
    return peek_word() == keyword && take(keyword);
  }

  void close_action(std::string_view where) {
    skip_spaces();
    const bool trims = at_trimming_close();
    if (trims) position_ += 2;
    if (!take(right_)) refuse_next(where);
    while (trims && at_space(position_)) ++position_;
  }

  /// Reads the text up to the next action and the action's opening. False at the end of the template.
  bool open_action(Body& body) {
    action_ = std::min(text_.find(left_, position_), text_.size());
    const std::size_t inside = std::min(action_ + left_.size(), text_.size());
    const bool trims = text_.substr(inside).starts_with('-') && at_space(inside + 1);
    std::string_view literal = text_.substr(position_, action_ - position_);
    if (trims) literal = literal.substr(0, literal.find_last_not_of(kSpaces) + 1);
    if (!literal.empty()) body.push_back({Node::Kind::kText, here(), std::string(literal)});
    position_ = inside + (trims ? 2 : 0);
    return action_ < text_.size();
  }

  /// After an `else`, the rest of its action is still to be read.
  Stop read_body(Body& body) {
    while (open_action(body)) {
      if (take("/*")) {
        skip_comment();
      } else if (take_keyword("end")) {
        close_action("end");
        return Stop::kEnd;
      } else if (take_keyword("else")) {
        return Stop::kElse;
      } else if (take_keyword("define")) {
        if (depth_ > 0) refuse(action_, "{{define}} must be at the top level of a template");
        const std::string name = template_name();
        close_action("define");
        read_definition(name);
      } else {
        body.push_back(action());
      }
    }
    return Stop::kEndOfText;
  }

  void skip_comment() {
    const std::size_t end = text_.find("*/", position_);
    if (end == kNowhere) refuse(action_, "unclosed comment");
    position_ = end + 2;
    if (!at_close()) refuse(position_, "comment ends before closing delimiter");
    close_action("comment");
  }

  Node action() {
    Node node{Node::Kind::kAction, static_cast<std::uint32_t>(action_)};
    const std::string_view word = peek_word();
    if (word == "if" || word == "with" || word == "range") {
      control(node, take_word());
    } else if (word == "template" || word == "block") {
      take(word);
      node.kind = Node::Kind::kTemplate;
      node.text = template_name();
      skip_spaces();
      if (word == "block" || !at_close()) node.pipeline = pipeline(word);
      close_action(word);
      if (word == "block") read_definition(node.text);
    } else if (word == "break" || word == "continue") {
      if (loops_ == 0) refuse(action_, fmt::format("{{{{{}}}}} outside {{{{range}}}}", word));
      node.kind = word == "break" ? Node::Kind::kBreak : Node::Kind::kContinue;
      close_action(take_word());
    } else {
      node.pipeline = pipeline("command");
      close_action("command");
    }
    return node;
  }

  void control(Node& node, std::string_view keyword) {
    const Nested nested(*this);
    const int loop = keyword == "range" ? 1 : 0;
    node.kind = loop != 0 ? Node::Kind::kRange : keyword == "if" ? Node::Kind::kIf : Node::Kind::kWith;
    const std::size_t outer_variables = variables_.size();
    Stop stop = Stop::kElse;
    while (stop == Stop::kElse && (node.branches.empty() || (loop == 0 && take_keyword(keyword)))) {
      Branch& branch = node.branches.emplace_back(Branch{pipeline(keyword)});
      branch.offset = branch.condition.commands.front().front().offset;
      branch.index = static_cast<std::uint32_t>(parts_.conditions.size());
      parts_.conditions.push_back(branch.offset);
      close_action(keyword);
      loops_ += loop;
      stop = read_body(branch.body);
      loops_ -= loop;
    }
    if (stop == Stop::kElse) {
      close_action("else");
      stop = read_body(node.otherwise);
    }
    expect_end(stop, node.offset, keyword);
    variables_.resize(outer_variables);
  }

  void expect_end(Stop stop, std::size_t opening, std::string_view keyword) const {
    if (stop == Stop::kElse) refuse(action_, "expected {{end}}, found {{else}}");
    if (stop == Stop::kEndOfText) refuse(opening, fmt::format("this {{{{{}}}}} has no {{{{end}}}}", keyword));
  }

  std::string template_name() {
    skip_spaces();
    if (!rest().starts_with('"') && !rest().starts_with('`')) refuse_next("a template's name, which must be in quotes");
    return quoted();
  }

  void read_definition(const std::string& name) {
    const Nested nested(*this);
    const std::size_t opening = action_;
    std::vector<std::string_view> outer_variables = std::exchange(variables_, {});
    const int outer_loops = std::exchange(loops_, 0);
    Body body;
    expect_end(read_body(body), opening, "define");
    variables_ = std::move(outer_variables);
    loops_ = outer_loops;
    define(name, std::move(body), opening);
  }

  void define(const std::string& name, Body body, std::size_t offset) {
    Body& known = parts_.templates[name];
    if (is_blank_body(known)) {
      known = std::move(body);
    } else if (!is_blank_body(body)) {
      refuse(offset, fmt::format("multiple definition of template \"{}\"", name));
    }
  }

  // pipeline: [$a [, $b] (:= | =)] command {| command}
  Pipeline pipeline(std::string_view where) {
    Pipeline result;
    declarations(result, where == "range" ? 2 : 1);
    do {
      Command command = operands();
      if (command.empty()) break;
      const Operand& head = command.front();
      if (!result.commands.empty() && head.kind <= Operand::Kind::kDot && head.fields.empty()) {
        refuse(head.offset, fmt::format("non executable command in pipeline stage {}", result.commands.size() + 1));
      }
      result.commands.push_back(std::move(command));
    } while (take("|"));
    if (result.commands.empty()) refuse(position_, fmt::format("missing value for {}", where));
    return result;
  }

  void declarations(Pipeline& pipeline, std::size_t most) {
    const std::size_t start = position_;
    std::vector<std::string_view> names;
    do {
      skip_spaces();
      const std::size_t dollar = position_;
      if (!take("$")) break;
      names.push_back(text_.substr(dollar, take_word().size() + 1));
      skip_spaces();
    } while (take(","));
    pipeline.assigns = !names.empty() && take("=");
    if (names.empty() || (!pipeline.assigns && !take(":="))) {
      position_ = start;
      return;
    }
    if (names.size() > most) refuse(start, "too many declarations");
    variables_.insert(variables_.end(), names.begin(), names.end());
    pipeline.variables = std::move(names);
  }

  bool at_end_of_command() const { return at_close() || rest().starts_with('|') || rest().starts_with(')'); }

  Command operands() {
    Command command;
    for (skip_spaces(); !at_end_of_command(); skip_spaces()) {
      command.push_back(operand());
      if (!at_space(position_) && !at_end_of_command()) refuse_next("operand");
    }
    return command;
  }

  bool at_number() const {
    const std::string_view next = rest().substr(rest().starts_with('.') ? 1 : 0, 1);
    return !next.empty() && has_substring(rest().starts_with('.') ? "0123456789" : "+-0123456789", next);
  }

  // operand: (constant | nil | . | $variable | function | "(" pipeline ")") {.field}
  Operand operand() {
    Operand result{Operand::Kind::kConstant, here()};
    if (at_number()) {
      result.constant = number();
    } else if (rest().starts_with('"') || rest().starts_with('`')) {
      result.constant = quoted();
    } else if (rest().starts_with('\'')) {
      result.constant = character();
    } else if (take(".")) {
      result.kind = Operand::Kind::kDot;
      if (!peek_word().empty()) --position_;
    } else if (take("$")) {
      result.kind = Operand::Kind::kVariable;
      check_declared(result.offset, text_.substr(result.offset, take_word().size() + 1));
    } else if (take("(")) {
      const Nested nested(*this);
      result.kind = Operand::Kind::kPipeline;
      result.pipeline = std::make_unique<Pipeline>(pipeline("parenthesized pipeline"));
      if (!take(")")) refuse(result.offset, "unclosed left paren");
    } else {
      identifier(result);
    }
    result.text = text_.substr(result.offset, position_ - result.offset);
    while (result.kind > Operand::Kind::kNil && !at_number() && take(".")) {
      if (peek_word().empty()) refuse_next("a field's name");
      result.fields.push_back(take_word());
    }
    return result;
  }

  void check_declared(std::size_t offset, std::string_view name) const {
    if (name == "$" || std::find(variables_.rbegin(), variables_.rend(), name) != variables_.rend()) return;
    refuse(offset, fmt::format("undefined variable \"{}\"", name),
           did_you_mean(name, std::vector<std::string>(variables_.begin(), variables_.end())));
  }

  void identifier(Operand& result) {
    const std::string name(take_word());
    if (name.empty()) refuse_next("command");
    if (name == "true" || name == "false") {
      result.constant = name == "true";
      return;
    }
    result.kind = Operand::Kind::kFunction;
    std::vector<const Functions*> tables = {&builtin_functions()};
    if (parts_.options.functions != nullptr) tables.push_back(parts_.options.functions.get());
    for (const Functions* table : tables) {
      if (const auto found = table->find(name); found != table->end()) result.function = &found->second;
    }
    if (result.function != nullptr) return;
    if (name != "nil" && name != "and" && name != "or") {
      std::vector<std::string> known;
      for (const Functions* table : tables) {
        for (const auto& function : *table) known.push_back(function.first);
      }
      std::sort(known.begin(), known.end());
      UnknownFunction error(fmt::format("function \"{}\" not defined", name), {parts_.file, result.offset},
                            did_you_mean(name, known));
      error.name = name;
      throw error;
    }
    result.kind = name == "nil" ? Operand::Kind::kNil : name == "and" ? Operand::Kind::kAnd : Operand::Kind::kOr;
  }

  Value number() {
    const std::size_t start = position_++;
    const auto continues = [&] {
      const bool after_exponent = has_substring("eEpP", text_.substr(position_ - 1, 1));
      return !take_word().empty() || take(".") || (after_exponent && (take("+") || take("-")));
    };
    while (continues()) {
    }
    const std::string_view literal = text_.substr(start, position_ - start);
    if (const std::optional<std::int64_t> integer = parse_go_int(literal)) return Value::integer(*integer);
    const std::optional<double> floating = parse_go_float(replace_all(literal, "_", ""));
    if (!floating || literal.find_first_of(".eEpP") == kNowhere) refuse(start, fmt::format("bad number: {}", literal));
    return *floating;
  }

  Value character() {
    const std::size_t start = position_;
    const std::string text = quoted();
    if (text.size() == 1) return Value::integer(static_cast<unsigned char>(text[0]));
    if (count_code_points(text) != 1) refuse(start, "malformed character constant", "put strings in double quotes");
    return Value::integer(to_runes(text)[0]);
  }

  std::string quoted() {
    const std::size_t start = position_;
    const char quote = text_[position_++];
    for (; position_ < text_.size() && text_[position_] != quote; ++position_) {
      if (quote != '`' && text_[position_] == '\n') break;
      if (quote != '`' && text_[position_] == '\\' && position_ + 1 < text_.size()) ++position_;
    }
    const std::string_view body = text_.substr(start + 1, position_ - start - 1);
    if (!take({&quote, 1})) refuse(start, "unterminated quoted string");
    const std::optional<std::string> text = quote == '`' ? replace_all(body, "\r", "") : unescape_go(body, quote);
    if (!text) refuse(start, "this string has an invalid escape", "write \\\\ for a backslash, or use `backquotes`");
    return *text;
  }

  Template::Parts& parts_;
  std::string_view text_;
  std::string_view left_;
  std::string_view right_;
  std::size_t position_ = 0;
  /// Where the latest action opened.
  std::size_t action_ = 0;
  std::vector<std::string_view> variables_;
  int depth_ = 0;
  int loops_ = 0;
};

}  // namespace

MissingKey parse_option(std::string_view option) {
  if (option == "missingkey=default" || option == "missingkey=invalid") return MissingKey::kNoValue;
  if (option == "missingkey=zero") return MissingKey::kZero;
  if (option == "missingkey=error") return MissingKey::kError;
  throw Error(fmt::format("unrecognized option: {}", option), {}, "use missingkey=default, invalid, zero or error");
}

Template Template::parse(std::string_view text, FileId file, Options options) {
  if (text.size() > kMaxTextBytes) {
    throw Error(fmt::format("the template is larger than the limit of {} MiB", kMaxTextBytes >> 20U), {file, 0});
  }
  if (options.left_delimiter.empty()) options.left_delimiter = "{{";
  if (options.right_delimiter.empty()) options.right_delimiter = "}}";
  auto parts = std::make_shared<Parts>(Parts{std::string(text), file, std::move(options)});
  Parser(*parts).parse();
  return Template(std::move(parts));
}

}  // namespace crosscheck::gotemplate
