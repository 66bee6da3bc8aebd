#include "base/parallel.h"
#include "cli/docs/checks.h"
#include "support/check.h"
#include "support/cluster.h"
#include "support/open_crd.h"
#include "support/program.h"

namespace crosscheck::test::docs {
namespace {

std::string problems_of(const Page& page) {
  return check_links(page, source_directory()) + check_flags(page) + check_samples(page) + check_commands(page);
}

std::string problems_in(std::string_view text) { return problems_of(parse_page("docs/page.md", text)); }

TEST_CASE("docs: the commands and samples and links of every page are right") {
  const std::vector<Page> pages = manual();
  REQUIRE(pages.size() > 1);
  for (const std::string& problems : parallel_map(pages, problems_of)) CHECK_MESSAGE(problems.empty(), problems);
}

TEST_CASE("docs: the code that contributing.md quotes is in the source") {
  const auto squeezed = [](std::string text) {
    std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
    return text;
  };
  std::string source;
  for (const fs::path& file : list_files(source_directory() / "src", true)) source += squeezed(read_file(file));
  for (const Block& block : parse_page({}, read_file(source_directory() / "docs/contributing.md")).blocks) {
    const bool is_current = block.language != "cpp" || has_substring(source, squeezed(join(block.lines, "")));
    CHECK_MESSAGE(is_current, "docs/contributing.md:", block.line);
  }
}

TEST_CASE("docs: the help of every command has an example") {
  const std::string usage = run_crosscheck({"--help"}).out;
  int commands = 0;
  for (const std::string_view line : split_lines(usage)) {
    if (!line.starts_with("  ")) continue;
    const std::string_view command = trim(line.substr(2, 16));
    std::vector<std::string> words{"help"};
    for (const std::string_view word : split(command, ' ')) words.emplace_back(word);
    const std::string problems = check_help_examples(command, run_crosscheck(words).out);
    CHECK_MESSAGE(problems.empty(), problems);
    ++commands;
  }
  CHECK(commands > 20);
}

TEST_CASE("docs: a missing or wrong example in the help is noticed") {
  CHECK_CONTAINS(check_help_examples("lint", "Usage: crosscheck lint FILES\n"), "no example");
  CHECK_CONTAINS(check_help_examples("lint", "\nExamples:\n  crosscheck validate\n"), "no example");
  CHECK_CONTAINS(check_help_examples("lint", "\nExamples:\n  crosscheck lint --olny a\n"), "has no flag --olny");
}

TEST_CASE("docs: a wrong command or output is noticed") {
  CHECK(problems_in("```console\n$ echo 'a = 1' | \\\n crosscheck kcl run -\na: ...\n\n$ false  # exit 1\n```") == "");
  CHECK_CONTAINS(problems_in("```console\n$ echo 'a = 1' | crosscheck kcl run -\na: 2\n```"),
                 ":2: the output is:\na: 1");
  CHECK_CONTAINS(problems_in("```sh\ncd examples\ncrosscheck lint absent.yaml | cat\n```"), ":3: exit status 2");
  CHECK_CONTAINS(problems_in("```sh\ncrosscheck explain  # exit 1\n```"), "exit status 0");
  CHECK_CONTAINS(problems_in("<!-- not run: slow -->\n```sh\ncrosscheck kcl fmt --chek\n```"), "has no flag --chek");
  CHECK_CONTAINS(problems_in("<!-- not run -->\n```sh\ncrosscheck lint\n```"), "not run: REASON");
  CHECK_CONTAINS(problems_in("Run `crosscheck kcl vet`."), "no command `kcl vet`");
}

TEST_CASE("docs: the files that a page writes and edits are what its commands see") {
  const std::string written = "<!-- write: new/a.k -->\n```kcl\na = 1\nb = 2\n```\n<!-- edit: new/a.k -->\n```diff\n";
  const std::string shown = "```\n```console\n$ crosscheck kcl run new/a.k\na: 1\nb: 3\n```";
  CHECK(problems_in(written + " a = 1\n-b = 2\n+b = 3\n" + shown) == "");
  CHECK_CONTAINS(problems_in(written + "-b = 9\n+b = 3\n" + shown), ":7: the file does not have these lines");
}

TEST_CASE("docs: shown lines must be in order and gaps must be marked") {
  CHECK(shows({"a", "...", "d...f"}, "a\nb\nc\ndef\n"));
  CHECK(!shows({"a", "c"}, "a\nb\nc\n"));
  CHECK(!shows({"...", "b", "...", "a", "..."}, "a\nb\n"));
  CHECK(!shows({}, "a\n"));
}

TEST_CASE("docs: a wrong sample or link is noticed") {
  CHECK_CONTAINS(problems_in("```yaml\nversion: 1\nwavers: []\n```"), "wavers");
  CHECK_CONTAINS(problems_in("```yaml\nversion: 1\nrules: [{id: a, expression: '1 +'}]\n```"), "page.md:1:");
  CHECK_CONTAINS(problems_in("```yaml\nversion: 1\ndrift: {ignored: []}\n```"), "ignored");
  CHECK_CONTAINS(problems_in("```yaml\nversion: 1\ncluster_groups: [a]\n```"), "cluster_groups");
  CHECK_CONTAINS(problems_in("```yaml\nversion: 1\nkustomizations: [{name: a}]\n```"), "namespace_name");
  CHECK(problems_in("## `kcl run`, at last\n[a](#kcl-run-at-last) [b](../README.md#crosscheck)") == "");
  CHECK_CONTAINS(problems_in("[a](absent.md)"), "no file absent.md");
  CHECK_CONTAINS(problems_in("[a](../README.md#absent)"), "no heading");
}

TEST_SUITE("cluster") {
  TEST_CASE("docs: every command that needs a cluster is right") {
    Cluster cluster("prod-eu");
    for (const OpenKind& kind : std::vector<OpenKind>{
             {"kustomize.toolkit.fluxcd.io", "v1", "Kustomization", "kustomizations", "Namespaced", "", true},
             {"source.toolkit.fluxcd.io", "v1", "GitRepository", "gitrepositories"},
             {"platform.example.org", "v1alpha1", "Database", "databases", "Namespaced", "composite"},
             {"rds.aws.m.upbound.io", "v1beta1", "Instance", "instances", "Namespaced", "managed"},
             {"s3.aws.upbound.io", "v1beta2", "Bucket", "buckets", "Cluster", "managed"}}) {
      cluster.apply_yaml(open_crd(kind));
    }
    cluster.apply_yaml(R"(
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: flux-system}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: platform, namespace: flux-system}}
)");
    cluster.apply_yaml(read_file(source_directory() / "examples/drift/resources.yaml"));
    for (const Page& page : manual()) {
      const std::string problems = check_commands(page, cluster.kubeconfig());
      CHECK_MESSAGE(problems.empty(), problems);
    }
  }
}

}  // namespace
}  // namespace crosscheck::test::docs
