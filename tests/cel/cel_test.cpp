#include "cel/cel.h"

#include <fmt/core.h>

#include <random>

#include "cel/facts.h"
#include "cel/formats/ip.h"
#include "doc/json.h"
#include "support/check.h"

namespace crosscheck::cel {
namespace {

Result evaluate(const std::string& source, Dialect dialect = Dialect::kStandard, uint64_t limit = kDefaultCostLimit) {
  Result result = Program::compile(source, {.dialect = dialect}).evaluate({}, limit);
  return result;
}

std::string compile_error(const std::string& source,
                          const Environment& environment = {.dialect = Dialect::kKubernetes}) {
  return test::error_of([&] { Program::compile(source, environment); }).what();
}

bool holds_for(const std::string& source, const doc::Value& document, const TypePtr& type) {
  const Program program = Program::compile(source, {.dialect = Dialect::kKubernetes, .variables = {{"self", type}}});
  return program.evaluate({from_document(document, *type)}).value.is_true();
}

std::string repeated(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

TEST_CASE("expressions give what they give in Kubernetes") {
  for (const test::CelFact& fact : test::kubernetes_cel_facts()) {
    const Result result = evaluate(fact.expression, Dialect::kKubernetes);
    CHECK_MESSAGE((fact.fails ? result.outcome == Outcome::kError : result.value.is_true()), fact.expression, " ",
                  result.message);
  }
}

TEST_CASE("the list extension and the standard dialect's own functions") {
  for (const char* source : {
           "[3, 1, 2].sort() == [1, 2, 3] && ['bb', 'a'].sortBy(x, size(x)) == ['a', 'bb'] && [1, 2].reverse() == [2, "
           "1]",
           "[[1], [2, 3]].flatten() == [1, 2, 3] && [1, 1, 2].distinct() == [1, 2] && lists.range(4).slice(1, 3) == "
           "[1, 2]",
           "math.greatest(1, 2.5, 2u) == 2.5 && math.least([3, 1]) == 1 && math.abs(-2) == 2 && math.bitAnd(6, 3) == 2",
           "cel.bind(x, 2, x * x) == 4 && base64.decode(base64.encode(b'hi')) == b'hi' && [1, 'a'][1] == 'a'",
           "['a', 'b'].join('-') == 'a-b' && ['a', 'b'].max() == 'b'",
           "{'a-b': 1}.`a-b` == 1 && 'héllo'.reverse() == 'olléh'",
       }) {
    CHECK_MESSAGE(evaluate(source).value.is_true(), source);
  }
}

TEST_CASE("named time zones follow summer time, also after their last listed change") {
  const Result result = evaluate(
      "timestamp('2024-07-01T12:00:00Z').getHours('Europe/Paris') == 14 && "
      "timestamp('2124-01-01T12:00:00Z').getHours('Europe/Paris') == 13 &&"
      "timestamp('2124-01-01T12:00:00Z').getHours('Australia/Sydney') == 23 && "
      "timestamp('2124-07-01T12:00:00Z').getHours('Europe/Paris') == 14");
  if (!fs::exists("/usr/share/zoneinfo")) {
    CHECK(result.outcome == Outcome::kUnsupported);
    return;
  }
  CHECK(result.value.is_true());
  CHECK(evaluate("timestamp(0).getHours('../../../etc/localtime')").outcome == Outcome::kError);
}

TEST_CASE("faults of syntax, names and types are found when compiling, with their place") {
  CHECK_CONTAINS(compile_error("1 +\n  * 2"), "expected a value, found '*' (at 2:3 of the expression)");
  CHECK_CONTAINS(compile_error("a = 1"), "equality is '=='");
  CHECK_CONTAINS(compile_error("'open"), "unterminated string");
  CHECK_CONTAINS(compile_error("9223372036854775808"), "out of range");
  CHECK_CONTAINS(compile_error("nope"), "undeclared reference to 'nope'");
  CHECK_CONTAINS(compile_error("1 + 'a'"), "no matching overload for '_+_' applied to '(int, string)'");
  CHECK_CONTAINS(compile_error("1 == 1.0"), "no matching overload");
  CHECK_CONTAINS(compile_error("[1, 'a']"), "expected type 'int' but found 'string'");
  CHECK_CONTAINS(compile_error("has(a)"), "invalid argument to has()");
  CHECK_CONTAINS(compile_error("'a'.matches('(')"), "invalid regular expression");
  CHECK_CONTAINS(compile_error("duration('soon')"), "invalid duration");
  CHECK_CONTAINS(compile_error("math.abs(1)"), "undeclared reference");
  CHECK_CONTAINS(compile_error("self.b", {.variables = {{"self", object_type({{"a", simple_type(TypeKind::kInt)}})}}}),
                 "undefined field 'b'");
}

TEST_CASE("a document is read as its type says") {
  const TypePtr& text = simple_type(TypeKind::kString);
  const TypePtr port = object_type({{"name", text}, {"number", simple_type(TypeKind::kInt)}});
  const TypePtr type = object_type({{"ratio", simple_type(TypeKind::kDouble)},
                                    {"at", simple_type(TypeKind::kTimestamp)},
                                    {"every", simple_type(TypeKind::kDuration)},
                                    {"x-y", text},
                                    {"namespace", text},
                                    {"gone", text},
                                    {"set", list_type(text, ListKind::kSet)},
                                    {"a", list_type(port, ListKind::kKeyed, {"name"})},
                                    {"b", list_type(port, ListKind::kKeyed, {"name"})}});
  const doc::Value document = test::yaml(
      "{ratio: 1, at: '2024-01-02', every: 2 days, x-y: dash, namespace: ns, gone: null, set: [p, q],"
      " a: [{name: p, number: 1}, {name: q, number: 2}], b: [{name: q, number: 2}, {name: p, number: 1}]}");
  CHECK(
      holds_for("self.ratio / 2.0 == 0.5 && self.at.getDate() == 2 && self.every == duration('48h')", document, type));
  CHECK(holds_for("self.x__dash__y == 'dash' && self.__namespace__ == self.namespace && !has(self.gone)", document,
                  type));
  CHECK(holds_for("self.set == ['q', 'p'] && ['q', 'p'] != self.set && size(self.set + ['q', 'r']) == 3", document,
                  type));
  CHECK(holds_for("self.a == self.b && size(self.a + self.b) == 2", document, type));
  CHECK(holds_for("self.a[1].number == 2 && self.gone == null && self.exists(k, k == 'x-y')", document,
                  simple_type(TypeKind::kDyn)));
}

TEST_CASE("a program says which variables it uses") {
  const Program program = Program::compile("[1].all(a, a == b)", {.variables = {{"a"}, {"b"}}});
  CHECK_FALSE(program.uses_variable(0));
  CHECK(program.uses_variable(1));
  CHECK(to_string(program.result_type()) == "bool");
}

TEST_CASE("every limit is reached, and none is a pass") {
  CHECK_CONTAINS(compile_error(repeated("(", 300) + "1" + repeated(")", 300)), "nested more than 250 deep");
  CHECK_CONTAINS(compile_error("1" + repeated(" + 1", 300)), "nested more than 250 deep");
  CHECK_CONTAINS(compile_error(repeated(" ", kMaxExpressionBytes) + "1"), "longer than");
  CHECK_CONTAINS(compile_error("[1]" + repeated(".map(x, {x: x})", 30)), "too complex");
  CHECK(evaluate("lists.range(100).all(a, a >= 0)", Dialect::kStandard, 100).outcome == Outcome::kCostExceeded);
  const auto unsupported = [](const std::string& source) {
    const Result result = evaluate(source, Dialect::kStandard, UINT64_MAX);
    CHECK(result.outcome == Outcome::kUnsupported);
    return result.message;
  };
  CHECK_CONTAINS(unsupported("[1]" + repeated(".map(x, dyn([x, x]))", 40)), "too large");
  CHECK_CONTAINS(unsupported("[1]" + repeated(".map(x, dyn([[[[[[[[x]]]]]]]]))", 70)), "too deeply");
  CHECK_CONTAINS(unsupported("cel.bind(s, '" + repeated("a", 5000) + "', s.replace('a', s))"), "16 MiB");
  CHECK_CONTAINS(unsupported("[1]" + repeated(".map(x, dyn([x, x]))", 18) +
                             ".all(big, lists.range(1000).all(i, type(big) == list))"),
                 "too many steps");
}

TEST_CASE("finding all matches meets a limit only if each search reads far beyond its match") {
  const Program program = Program::compile("self.findAll('a*b|a').size() > 0", {.variables = {{"self"}}});
  const doc::Value unbroken = repeated("a", 300'000);
  const doc::Value words = repeated("aaa ", 20'000);
  CHECK_CONTAINS(program.evaluate({from_document(unbroken)}).message, "too many steps");
  CHECK(program.evaluate({from_document(words)}).value.is_true());
}

TEST_CASE("work that the cost model does not count still meets the limit on steps") {
  const doc::Value document = doc::parse_json(R"({"text": ")" + repeated("a", 4'000'000) + R"(", "nested": [[")" +
                                              repeated("a", 4'000'000) + R"("]], "map": {}})");
  for (const std::string work : {"size(self.text) > 0", "self.text.charAt(0) == 'a'", "self.nested == self.nested",
                                 "!self.map[?self.text].hasValue()", "!self.text.matches('[ab].{900}x')",
                                 "!'a'.matches('.{999}' + string(i))"}) {
    CAPTURE(work);
    const Program program = Program::compile("lists.range(1000).all(i, " + work + ")", {.variables = {{"self"}}});
    CHECK_CONTAINS(program.evaluate({from_document(document)}).message, "too many steps");
  }
}

TEST_CASE("integer arithmetic is exact or an error") {
  std::mt19937_64 random(1);
  for (int i = 0; i < 300; ++i) {
    const int64_t a = static_cast<int64_t>(random()) >> (random() % 64);
    const int64_t b = static_cast<int64_t>(random()) >> (random() % 64);
    __extension__ const __int128 product = static_cast<__int128>(a) * b;
    const Result result = evaluate(fmt::format("({}) * ({})", a, b));
    CHECK((product >= INT64_MIN && product <= INT64_MAX ? result.value.as_int() == product
                                                        : result.outcome == Outcome::kError));
  }
}

TEST_CASE("times and addresses read back as they print") {
  std::mt19937_64 random(2);
  for (int i = 0; i < 1000; ++i) {
    const Timestamp time{static_cast<int64_t>(random() % 315'000'000'000) - 62'135'596'800,
                         static_cast<int32_t>(random() % 1'000'000'000)};
    CHECK((parse_timestamp(format_timestamp(time)) == time));
    IpAddress address{.v6 = true};
    for (uint8_t& byte : address.bytes) byte = random() % 4 == 0 ? static_cast<uint8_t>(random()) : 0;
    CHECK((parse_ip(address.text()) == address));
  }
}

TEST_CASE("any run of tokens is refused or evaluated") {
  const std::vector<std::string_view> tokens = split(
      "x x x 1 2u 0.5 'a' b'\\xff' null true [ ] [ ] ( ) ( ) { } , , : ? . .? [? + - * / % ! < == && || in .all(y, "
      ".map(y, y has( size( "
      "dyn( int( .a .split( .format( .sum() .sort() .orValue( optional.of( timestamp( cel.bind( math.least( .matches(",
      ' ');
  const doc::Value document = test::yaml("{a: [1, {a: text}, null]}");
  std::mt19937 random(3);
  int evaluated = 0;
  for (int i = 0; i < 6000; ++i) {
    std::string source;
    for (size_t count = 1 + random() % 6; count > 0; --count)
      source.append(tokens[random() % tokens.size()]).append(" ");
    try {
      const Program program = Program::compile(source, {.variables = {{"x"}}, .check_types = i % 2 == 0});
      const Result result = program.evaluate({from_document(document)});
      CHECK(result.message.empty() == (result.outcome == Outcome::kValue));
      ++evaluated;
    } catch (const Error& error) {
      CHECK_CONTAINS(error.what(), "of the expression");
    }
  }
  CHECK(evaluated > 100);
}

}  // namespace
}  // namespace crosscheck::cel
