#include "doc/yaml.h"

#include "doc/load.h"
#include "doc/object.h"
#include "support/check.h"

namespace crosscheck::doc {
namespace {

using test::yaml;

// `line:column: message` of the first fault in a text.
std::string yaml_fault(const std::string& text) {
  Sources sources;
  const Documents documents = read_manifests(sources, sources.add("", text));
  if (documents.errors.empty()) return "no fault";
  return sources.describe(documents.errors[0].origin).substr(1) + ": " + documents.errors[0].what();
}

std::vector<std::string> kinds_in(const std::string& text) {
  Sources sources;
  std::vector<std::string> kinds;
  for (const Value& value : read_manifests(sources, sources.add("", text)).values) kinds.push_back(kind_of(value));
  return kinds;
}

}  // namespace

TEST_CASE("plain scalars get the types that Kubernetes gives them") {
  CHECK(to_json(yaml("[yes, Off, ~, 0644, 0x1F, 1_000, 1e3, .5, -7, 1.2.3, 1:30, '1', !!str 2, 2024-01-01, 09]")) ==
        R"([true,false,null,420,31,1000,1000,0.5,-7,"1.2.3","1:30","1","2","2024-01-01",9])");
  CHECK(to_json(parse_yaml_document("[yes, 0644]", 0, {.yaml_1_1 = false})) == R"(["yes",644])");
  CHECK(yaml("{80: a, on: b}").keys() == std::vector<std::string>{"80", "true"});
}

TEST_CASE("merge keys yield to the map's own keys, and to earlier sources") {
  CHECK(yaml("a: &a {x: 1, z: 1}\nb: &b {x: 2, w: 2}\nc: {z: 3, <<: [*a, *b]}")["c"] == yaml("{x: 1, z: 3, w: 2}"));
}

TEST_CASE("values and keys know their places, after wide characters too") {
  Sources sources;
  const FileId file = sources.add("f", "\u00e9\u00e9: \U0001F600\nlist:\n  - {name: web}\n");
  const Value root = parse_yaml_document(sources.text(file), file);
  const Value& name = root["list"].at(0)["name"];
  CHECK(sources.describe(name.slot()) == "f:3:6");
  CHECK(sources.describe(name.origin()) == "f:3:12");
}

TEST_CASE("a fault names its cause and its line") {
  CHECK(yaml_fault("a: 1\nb: 2\na: 3\n") == "3:1: duplicate key `a`");
  CHECK(yaml_fault("{\"a\": 1,\n \"a\": 2}") == "2:2: duplicate key `a`");
  CHECK(yaml_fault("kind: A\n---\na:\n\tb: 1\n") == "4:1: invalid YAML: a tab is used for indentation");
  CHECK(yaml_fault("name: {{ .Values.name }}\n") == "1:8: this is a Helm or Go template, not YAML");
  CHECK_CONTAINS(yaml_fault("{{- if .Values.on }}\nkind: A\n{{- end }}\n"), "Helm or Go template");
  CHECK_CONTAINS(yaml_fault("kind: Secret\nsops: {mac: x}\n"), "2:1: this document is encrypted with SOPS");
  CHECK_CONTAINS(yaml_fault("a: b\nc: \xFF\n"), "2:4: not UTF-8");
  CHECK_CONTAINS(yaml_fault("a: *nowhere\n"), "1:4: no anchor");
  CHECK_CONTAINS(yaml_fault("a: !!int x\n"), "not a valid `!!int`");
}

TEST_CASE("depth and alias expansion have limits") {
  CHECK_CONTAINS(yaml_fault("a: " + std::string(100'000, '[')), "nested deeper than the limit");
  CHECK_CONTAINS(yaml_fault(std::string(600, '[') + std::string(600, ']')), "nested deeper than the limit");
  std::string bomb = "a0: &a0 [x, x]\n";
  std::string tower = bomb;
  for (int i = 1; i < 600; ++i) {
    const std::string name = "a" + std::to_string(i);
    const std::string previous = "*a" + std::to_string(i - 1);
    bomb += name + ": &" + name + " [" + previous + ", " + previous + "]\n";
    tower += name + ": &" + name + " [" + previous + "]\n";
  }
  CHECK_CONTAINS(yaml_fault(bomb), "aliases expand to more than the limit");
  CHECK_CONTAINS(yaml_fault(tower), "nested deeper than the limit");
}

TEST_CASE("every document of a stream is read, whatever is around it") {
  const std::vector<std::string> both = {"A", "B"};
  CHECK(kinds_in("---\n---\nkind: A\n--- # note\nkind: B\n---") == both);
  CHECK(kinds_in("kind: A\r\n--- \r\nkind: B") == both);
  CHECK(kinds_in("%YAML 1.1\n---\nkind: A\n...\n---\nkind: B\n") == both);
  CHECK(kinds_in("kind: A\n---\nbroken: [\n---\nkind: B\n") == both);
  CHECK(kinds_in("kind: List\nitems: [{kind: A}, {kind: B}]") == both);
  CHECK(kinds_in("{\"kind\": \"A\", \"x\": \"\\ud83d\\ude00}\"}\n{\"kind\": \"B\"}") == both);
  CHECK(kinds_in("{kind: A}\n---\n{kind: B}") == both);
}

TEST_CASE("YAML is written as Kubernetes' tools write it") {
  CHECK(to_yaml(yaml("{b: [1, {d: 2.0}], a10: '', a9: {}, B: [], _: null}")) ==
        "_: null\nB: []\na9: {}\na10: \"\"\nb:\n- 1\n- d: 2\n");
  CHECK(to_yaml(yaml(R"(["yes", "1e3", "1:30", "2024-01-01T00:00:00Z", "a: b", "*", "x\ny\n", 1234567.5])")) ==
        "- \"yes\"\n- \"1e3\"\n- \"1:30\"\n- \"2024-01-01T00:00:00Z\"\n- 'a: b'\n- '*'\n- |\n  x\n  y\n- "
        "1.2345675e+06\n");
}

}  // namespace crosscheck::doc
