#include "kcl/syntax/parser.h"

#include <algorithm>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "kcl/syntax/walk.h"
#include "support/check.h"

namespace crosscheck::kcl {
namespace {

std::vector<long> error_lines(std::string_view text, Version version = kLatestVersion) {
  std::vector<long> lines;
  for (const ast::SyntaxError& error : parse_module(1, text, version).errors) {
    lines.push_back(std::count(text.begin(), text.begin() + error.begin, '\n') + 1);
  }
  return lines;
}

std::string first_error(std::string_view text) {
  const ast::Module module = parse_module(1, text, kLatestVersion);
  return module.errors.empty() ? "(no error)" : module.errors[0].message;
}

/// The source of a node with brackets around every part that has parts of its own.
std::string grouped(const ast::Module& module, const ast::Node& node) {
  std::string text;
  std::uint32_t at = node.begin;
  for_each_child(node, [&](const ast::Node& child) {
    text += module.text.substr(at, child.begin - at);
    text += grouped(module, child);
    at = child.end;
  });
  return text.empty() ? std::string(module.source(node))
                      : "<" + text.append(module.text.substr(at, node.end - at)) + ">";
}

struct Parsed {
  explicit Parsed(std::string_view text, Version version = kLatestVersion)
      : module(parse_expression(1, text, version)) {
    REQUIRE_MESSAGE(module.errors.empty(), text);
  }
  [[nodiscard]] const ast::Expr& expr() const { return *module.body[0]->as<ast::ExprStmt>().exprs[0]; }

  ast::Module module;
};

std::string grouping(std::string_view text) {
  const Parsed parsed(text);
  return grouped(parsed.module, parsed.expr());
}

std::string string_value(std::string_view text, Version version = kLatestVersion) {
  return std::string(Parsed(text, version).expr().as<ast::StringLit>().value);
}

std::string repeated(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

int height(const ast::Node& node) {
  int tallest = 0;
  for_each_child(node, [&](const ast::Node& child) { tallest = std::max(tallest, height(child)); });
  return tallest + 1;
}

}  // namespace

TEST_CASE("operators group as in the official parser") {
  CHECK(grouping("a + b * c") == "<a + <b * c>>");
  CHECK(grouping("a ** b ** c") == "<<a ** b> ** c>");
  CHECK(grouping("-a ** b") == "<<-a> ** b>");
  CHECK(grouping("not a == b") == "<<not a> == b>");
  CHECK(grouping("a < b <= c and d") == "<<a < b <= c> and d>");
  CHECK(grouping("a == b < c") == "<a == <b < c>>");
  CHECK(grouping("a not in b or c is not d") == "<<a not in b> or <c is not d>>");
  CHECK(grouping("a | b as T") == "<<a | b> as T>");
  CHECK(grouping("a if b else c if d else e") == "<a if b else <c if d else e>>");
  CHECK(grouping("a.b?.c.d[0](e)") == "<<<a.b?.c.d>[0]>(e)>");
}

TEST_CASE("each operator gets its own symbol") {
  for (const std::string op : {"+", "-", "*", "/", "%", "**", "//", "<<", ">>", "^", "&", "|"}) {
    CHECK(symbol(Parsed("a " + op + " b").expr().as<ast::BinaryExpr>().op) == op);
    CHECK(symbol(parse_module(1, "a " + op + "= b", kLatestVersion).body[0]->as<ast::AugAssignStmt>().op) == op);
  }
  for (const std::string op : {"==", "!=", "<", "<=", ">", ">=", "is", "is not", "in", "not in"}) {
    CHECK(symbol(Parsed("a " + op + " b").expr().as<ast::CompareExpr>().ops[0]) == op);
  }
  for (const std::string op : {"all", "any", "filter", "map"}) {
    CHECK(symbol(Parsed(op + " a in b {a}").expr().as<ast::QuantExpr>().op) == op);
  }
  for (const std::string word : {"True", "False", "None", "Undefined"}) {
    CHECK(symbol(Parsed(word).expr().as<ast::NameConstantLit>().value) == word);
  }
}

TEST_CASE("numbers are read in every base, with units") {
  const auto integer = [](std::string_view text) { return Parsed(text).expr().as<ast::NumberLit>().int_value; };
  CHECK(integer("1_000") == 1000);
  CHECK(integer("0xFf") == 255);
  CHECK(integer("0o17") == 15);
  CHECK(integer("017") == 15);
  CHECK(integer("0b101") == 5);
  CHECK(Parsed("2Ki").expr().as<ast::NumberLit>().suffix == "Ki");
  CHECK(Parsed("1.5e3").expr().as<ast::NumberLit>().float_value == 1500);
  for (const std::string bad :
       {"0x", "0b2", "07", "1_", "1__0", "1e", "1_0.5", "0x1.5", "1mi", "99999999999999999999"}) {
    CHECK_MESSAGE(error_lines("a = " + bad).size() == 1, bad);
  }
}

TEST_CASE("string escapes are resolved unless the string is raw") {
  CHECK(string_value(R"("a\n\t\"\\\x41\101\u00e9\q")") == "a\n\t\"\\AA\xC3\xA9\\q");
  CHECK(string_value(R"(r"a\n\"${b}")") == R"(a\n\"${b})");
  CHECK(string_value(R"("")").empty());
  CHECK_CONTAINS(first_error(R"(a = "\x4")"), "2 hexadecimal digits");
  CHECK_CONTAINS(first_error(R"(a = "\N{DIGIT ONE}")"), "not supported");
}

TEST_CASE("triple-quoted strings are dedented from 0.12.5 on") {
  const std::string text = "'''\n    a\n      b\n    '''";
  CHECK(string_value(text, Version::k0_12_3) == "\n    a\n      b\n    ");
  CHECK(string_value(text, Version::k0_12_5) == "a\n  b\n");
  CHECK(string_value("''' --rev '''") == "--rev ");
}

TEST_CASE("interpolations are parsed in place") {
  const Parsed parsed(R"("a\n${b.c}\${d}${e: #json}")");
  const ast::List<ast::Expr> parts = parsed.expr().as<ast::JoinedString>().values;
  REQUIRE(parts.size() == 4);
  CHECK(parts[0]->as<ast::StringLit>().value == "a\n");
  CHECK(parsed.module.source(*parts[1]->as<ast::FormattedValue>().value) == "b.c");
  CHECK(parts[2]->as<ast::StringLit>().value == "${d}");
  CHECK(parts[3]->as<ast::FormattedValue>().format_spec == "#json");
  CHECK_CONTAINS(first_error("a = '${b'"), "not closed");
  CHECK_CONTAINS(first_error("a = '${}'"), "the end of the interpolation");
  CHECK(error_lines("a = '''\n\n${b c}'''") == std::vector<long>{3});
}

TEST_CASE("a byte order mark and CRLF line ends change nothing") {
  const ast::Module module =
      parse_module(1, "\xEF\xBB\xBF# c\r\nif a:\r\n\r\n  b = 1 + \\\r\n 2\r\nc = '''x\r\ny'''\r\n", kLatestVersion);
  REQUIRE(module.errors.empty());
  CHECK(module.comments[0].text == "# c");
  CHECK(module.body[1]->as<ast::AssignStmt>().value->as<ast::StringLit>().value == "x\ny");
  CHECK(error_lines("a = 1\nb = '\xFF'\n") == std::vector<long>{2});
}

TEST_CASE("schemas keep their parts apart") {
  const ast::Module module = parse_module(1, R"(@info
schema A[n: int = 1](p.B):
    """Doc."""
    mixin [M]
    [k: ...str]: any
    $type?: "a" | 1Ki | 2.0 = "a"
    "x-y": {str:[int]} |= {}
    f: (int, p.T) -> bool
    _g = 1
    check:
        n > 0 if f, "message"
)",
                                          kLatestVersion);
  REQUIRE(module.errors.empty());
  const auto& schema = module.body[0]->as<ast::SchemaStmt>();
  CHECK(to_string(*schema.parent) == "p.B");
  CHECK(schema.decorators.size() == 1);
  CHECK(schema.mixins.size() == 1);
  CHECK(schema.index_signature->any_other);
  CHECK(schema.checks[0]->if_cond != nullptr);
  REQUIRE(schema.body.size() == 4);
  CHECK(schema.body[0]->as<ast::SchemaAttr>().name.text == "type");
  CHECK(to_string(*schema.body[0]->as<ast::SchemaAttr>().type) == R"("a" | 1Ki | 2.0)");
  CHECK(schema.body[1]->as<ast::SchemaAttr>().name.text == "x-y");
  CHECK(schema.body[1]->as<ast::SchemaAttr>().op == ast::BinaryOp::kBitOr);
  CHECK(to_string(*schema.body[2]->as<ast::SchemaAttr>().type) == "(int, p.T) -> bool");
  CHECK(schema.body[3]->is<ast::AssignStmt>());
}

TEST_CASE("newer syntax is an error for the versions that lack it") {
  for (const std::string_view text : {"a = any v in b?.c {v}", "a = [1,\n2]", "f = lambda {\n  a,\n} -> int { a }"}) {
    CHECK(!error_lines(text, Version::k0_12_3).empty());
    CHECK(error_lines(text, Version::k0_12_5).empty());
  }
  CHECK(!error_lines("a = {b}", Version::k0_12_5).empty());
  CHECK(Parsed("{b}").expr().as<ast::ConfigExpr>().items[0]->op == ast::EntryOp::kOverride);
  CHECK(!error_lines("a = {\n  if c:\n    b\n}").empty());
}

TEST_CASE("one run finds each syntax error once") {
  CHECK(error_lines(R"(a = = 1
b = {
    c = 1 +
    d = [
        1
        2 +
    ]
    if e:
        f = ,
    g = {
        h = "open
    }
}
schema S:
    i:
    j: int
    check:
        j >
k = 1;
l = 2
)") == std::vector<long>{1, 3, 6, 9, 11, 15, 18, 19});
  CHECK(error_lines(repeated("a = =\n", 500)).size() == kMaxSyntaxErrors);
}

TEST_CASE("syntax errors say what to write") {
  CHECK(first_error("a = {\n  b = 1\n") == "expected '}' to close the '{' of line 1, found the end of the file");
  CHECK_CONTAINS(first_error("a = [1)"), "')' does not match the open '['");
  CHECK_CONTAINS(first_error("a = !b"), "write 'not'");
  CHECK_CONTAINS(first_error("if a:\n  b = 1\nelse if c:\n  b = 2\n"), "write 'elif'");
  CHECK_CONTAINS(first_error("a = {filter = 1}"), "$filter");
  CHECK_CONTAINS(first_error("if a:\n    b = 1\n  c = 2\n"), "matches no enclosing block");
  CHECK_CONTAINS(first_error("if a:\n    b = 1\n\tc = 2\n"), "tabs and spaces");
  CHECK_CONTAINS(first_error("a?.b = 1"), "can be assigned to");
  CHECK_CONTAINS(first_error("f(a=1, 2)"), "positional argument");
  CHECK(!parse_expression(1, "1 2", kLatestVersion).errors.empty());
}

TEST_CASE("nesting and chains meet a stated limit") {
  constexpr int kFar = 20000;
  for (const std::string_view opener : {"(", "[", "{a = ", "f(", "a[", "lambda {", "[if a: ", "all a in b {"}) {
    CHECK_CONTAINS(first_error("a = " + repeated(opener, kFar)), "nested more than 200");
  }
  CHECK_CONTAINS(first_error("a: " + repeated("[", kFar)), "nested more than 200");
  CHECK_CONTAINS(first_error("a = {" + repeated("if a: ", kFar)), "nested more than 200");
  CHECK_CONTAINS(first_error("a = " + repeated("all a in [", kFar)), "nested more than 200");
  for (const std::string_view link : {" + a", "?.a", "[0]", " if a else a"}) {
    CHECK_CONTAINS(first_error("a = a" + repeated(link, kFar)), "more than 1000");
  }
  CHECK_CONTAINS(first_error("if a: b\n" + repeated("elif a: b\n", kFar)), "more than 1000");
  CHECK_CONTAINS(first_error("a = ((a" + repeated(repeated(" + a", 600) + ")", 2)), "more than 1000");

  const int levels = kMaxSyntaxNesting - 1;
  const Parsed tallest(repeated("-S {a = ", levels) + "a" + repeated(" + a", kMaxSyntaxChain) + repeated("}", levels));
  CHECK(height(tallest.expr()) <= kMaxSyntaxTreeHeight);
}

TEST_CASE("any sequence of tokens gives a sound tree or errors within the file") {
  const std::vector<std::string_view> pieces = split(
      "a|$if|1|1.5|'s'|'${a}'|'''|(|)|[|]|{|}|,|:|=|+=|.|?|*|**|-|->|@|...|if |elif |else|for | in |lambda |all |"
      "schema |rule |check|mixin |import |type |assert |\n|\n|\n  |\n    |\t|\\|#|\r|\xC3\xA9",
      '|');
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (auto count = random() % 12; count > 0; --count) text += pieces[random() % pieces.size()];
    const ast::Module module = parse_module(1, text, kAllVersions[random() % kAllVersions.size()]);
    accepted += module.errors.empty() ? 1 : 0;
    bool sound = std::all_of(module.errors.begin(), module.errors.end(),
                             [&](const ast::SyntaxError& error) { return error.begin <= text.size(); });
    std::set<std::uint32_t> ids;
    walk(module, [&](const ast::Node& node) {
      sound = sound && node.begin <= node.end && node.end <= text.size() && node.id < module.node_count &&
              ids.insert(node.id).second;
      return true;
    });
    REQUIRE_MESSAGE(sound, text);
  }
  CHECK(accepted > 300);
}

TEST_CASE("a module joined from several files maps offsets back to them") {
  ast::Module module = parse_module(1, "a = 1\nb = 2\n", kLatestVersion);
  CHECK(module.origin(*module.body[1]) == Origin{1, 6});
  module.parts = {{0, {7, 0}}, {6, {8, 100}}};
  CHECK(module.origin_at(4) == Origin{7, 4});
  CHECK(module.origin_at(10) == Origin{8, 104});
}

TEST_CASE("KCL version names") {
  CHECK(parse_version("v0.12.3") == Version::k0_12_3);
  CHECK(parse_version("0.13.2") == Version::k0_13);
  CHECK(!parse_version("0.13."));
  CHECK(!parse_version("0.11.0"));
}

}  // namespace crosscheck::kcl
