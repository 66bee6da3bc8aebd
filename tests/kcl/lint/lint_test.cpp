#include "kcl/lint/lint.h"

#include <deque>
#include <string>
#include <vector>

#include "kcl/lint/option_paths.h"
#include "kcl/syntax/parser.h"
#include "support/check.h"

namespace crosscheck::kcl {
namespace {

class LintedPackage {
 public:
  LintedPackage(std::initializer_list<std::string> texts) {
    for (const std::string& text : texts) {
      modules_.push_back(parse_module(sources_.add("main.k", text), text, kLatestVersion));
      REQUIRE_MESSAGE(modules_.back().errors.empty(), text);
      files_.push_back(&modules_.back());
    }
  }

  [[nodiscard]] report::Findings findings() const {
    report::Findings all = lint_layout(*files_[0]);
    report::append(all, lint_code(files_));
    return all;
  }

  /// `rule:line` for each finding.
  [[nodiscard]] std::string places() const {
    std::vector<std::string> lines;
    for (const report::Finding& finding : findings()) lines.push_back(finding.rule().text() + line_of(finding.origin));
    return join(lines, " ");
  }

  /// `path:line` for each read of the XR's spec.
  [[nodiscard]] std::string reads() const {
    std::vector<std::string> lines;
    for (const doc::ReadPath& read : find_param_reads(files_).paths) {
      if (read.size() > 2 && read[0].is("oxr") && read[1].is("spec"))
        lines.push_back(doc::to_string(std::span(read).subspan(1)) + line_of(read.back().origin));
    }
    return join(lines, " ");
  }

 private:
  [[nodiscard]] std::string line_of(Origin origin) const { return ":" + std::to_string(sources_.locate(origin).line); }

  Sources sources_;
  std::deque<ast::Module> modules_;
  std::vector<const ast::Module*> files_;
};

std::string places(const std::string& text) { return LintedPackage{text}.places(); }
std::string fix_for(const std::string& text) { return LintedPackage{text}.findings().at(0).fix; }
std::string reads(const std::string& text) { return LintedPackage{"oxr = option('params').oxr", text}.reads(); }
std::string with_resource(const std::string& text) { return "_d = {apiVersion = 'v1', kind = 'Pod'}\n" + text; }

}  // namespace

TEST_CASE("blank lines at the end of a file are found") {
  CHECK(places("a = 1\n\n  \n") == "kcl/trailing-blank-lines:2");
  CHECK(places("a = 1\r\n\r\n") == "kcl/trailing-blank-lines:2");
  CHECK(places("\n") == "kcl/trailing-blank-lines:1");
  for (const std::string text : {"", "a = 1", "a = 1 \n", "a = 1\r\n"}) CHECK(places(text).empty());
}

TEST_CASE("a comprehension is found only if its `for` starts a line") {
  CHECK(places("a = [\n  x\n  for x in y\n  for z in y\n]") == "kcl/multiline-comprehension:3");
  CHECK(places("a = [{\n  b = x\n} for x in y]").empty());
}

TEST_CASE("a field assigned after a resource is created is found") {
  const std::string rule = "kcl/mutated-resource";
  CHECK(places(with_resource("_d.spec = {}\n_d.a.b['c'] += [1]\n_d['e'] = 1")) ==
        rule + ":2 " + rule + ":3 " + rule + ":4");
  CHECK(places(with_resource("_l = []\n_l += [_d]\n_l[0].a = 1")) == rule + ":4");
  CHECK(places(with_resource("f = lambda r {\n  r.a = 1\n  r\n}\nx = [f(i) for i in [_d]]")) == rule + ":3");
  CHECK(places("f = lambda { k8s.Pod {metadata.name = 'a'} }\n_p = f() | {}\n_p.a = 1") == rule + ":3");
}

TEST_CASE("other assignments to fields are left alone") {
  CHECK(places("_labels = {kind = 'a'}\n_labels.b = 1").empty());
  CHECK(places("_dxr = {**option('params').dxr}\n_dxr.status = {}").empty());
  CHECK(places(with_resource("_l = [_d]\n_l[0] = _d")).empty());
  CHECK(places(with_resource("f = lambda _d {\n  _d.a = 1\n}\nx = f({})")).empty());
}

TEST_CASE("the fix for a mutation is the inline conditional") {
  CHECK_CONTAINS(fix_for(with_resource("if a > 1:\n  _d.spec.replicas = a")), "`if a > 1: spec.replicas = a`");
  CHECK_CONTAINS(fix_for(with_resource("if a or b:\n  _c = 1\nelif c:\n  _d.l += [1]")),
                 "`if not (a or b) and c: l += [1]`");
  CHECK_CONTAINS(fix_for("if a:\n  " + with_resource("  _d.b = 1")), "`b = 1`");
}

TEST_CASE("`get` on a dict is found, with the lookup to write") {
  CHECK(places("import k8s\nok = [c.get('type') == 'Ready' for c in option('l')]") == "kcl/dict-get:2");
  CHECK(places("f = lambda c: any {\n  c?.status.get('a')\n}") == "kcl/dict-get:2");
  CHECK(places("import json\na = json.decode('{}').get('a')") == "kcl/dict-get:2");
  CHECK(places("get = 1\na = option('a').get('b')") == "kcl/dict-get:2");
  CHECK(fix_for("d = {}\na = d.get('k', 3)") == "write `d?['k'] or 3`");
}

TEST_CASE("a `get` that the program or a package may define is left alone") {
  CHECK(places("import catalog as c\na = c.get('a')\nb = c.make()\nd = b.get('a')").empty());
  CHECK(places("import c\nf = lambda s: c.Store {\n  s.get('a')\n}").empty());
  CHECK(places("d = {get = lambda k { k }}\na = d.get('a')").empty());
  CHECK(places("schema A(B):\n  a = store.get('a')").empty());
}

TEST_CASE("reads of the composite's spec are listed through aliases") {
  CHECK(reads("a = oxr.spec.a.b\nb = \"${oxr?.spec?['c-d']}\"\nc = oxr.metadata.name") == "spec.a.b:1 spec.c-d:2");
  CHECK(reads("_s = oxr?.spec or {}\n_b = _s.b if _s else None\nc = _b\nd = (_b).c") == "spec.b:2 spec.b.c:4");
  CHECK(reads("a = [r.name for r in oxr.spec.roles or []]") == "spec.roles[].name:1 spec.roles:1");
  CHECK(reads("a = oxr.spec.m[oxr.spec.k].v") == "spec.m[].v:1 spec.k:1");
  CHECK(reads("f = lambda x, s {\n  s.a\n}\nb = f(1, s=oxr.spec)") == "spec.a:2");
  CHECK(reads("a = oxr.spec.name.lower()\nb = oxr.spec?.x?.split('.')[0]") == "spec.name:1 spec.x:2");
}

TEST_CASE("names that may stand for something else give no reads") {
  for (const std::string text : {
           "_s = oxr.spec\n_s = other\na = _s.a",
           "_s = oxr.spec\n_s.a = 1\na = _s.a",
           "_s = oxr.spec | {a = 1}\na = _s.a",
           "_s: {str:Spec} = oxr.spec\na = _s.a",
           "f = lambda oxr {\n  oxr.spec.a\n}",
           "f = lambda s {\n  s.a\n}\na = f(oxr.spec)\nb = f(other)",
           "a = [oxr.spec.a for oxr in others]",
           "a = {oxr = other, b = oxr.spec.a}",
           "a = {oxr.spec.a = 1}\nb = other?.oxr.spec.a",
           "schema A:\n  oxr: any\n  a = oxr.spec.a",
           "a = option('other').oxr.spec.a",
           "_a = _b\n_b = _a\nc = _a.spec.a",
       }) {
    CHECK_MESSAGE(reads(text).empty(), text);
  }
}

TEST_CASE("a read is guarded if the package allows for its absence anywhere") {
  const ast::Module module = parse_module(1, R"(_s = option("params").oxr.spec
a = _s.plain
b = _s.fallback or 1
if b and _s.tested:
    c = _s.tested.inner
d = _s.chained?.last
e = _s.listed if "listed" in _s else 0
f = _s.compared != None
)",
                                          kLatestVersion);
  std::vector<std::string> guarded;
  for (const doc::ReadPath& read : find_param_reads(std::vector{&module}).paths) {
    for (const doc::ReadStep& step : read) {
      if (step.is_guarded) guarded.push_back(step.name);
    }
  }
  CHECK(join(guarded, " ") == "fallback tested tested chained listed compared");
}

TEST_CASE("a chain of aliases is followed only so far") {
  std::string text = "a = _0.a\n";
  const int length = 50 * lint::kMaxAliasDepth;
  for (int i = 0; i < length; ++i) text += "_" + std::to_string(i) + " = _" + std::to_string(i + 1) + "\n";
  CHECK(reads(text + "_" + std::to_string(length) + " = oxr.spec").empty());
}

}  // namespace crosscheck::kcl
