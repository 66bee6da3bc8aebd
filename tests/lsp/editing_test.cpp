#include <fmt/core.h>

#include <random>
#include <set>

#include "lsp/editor.h"
#include "lsp/uri.h"
#include "support/check.h"
#include "support/program.h"
#include "validate/validate.h"

namespace crosscheck::lsp {
namespace {

using doc::Value;

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define CROSSCHECK_UNDER_TSAN
#endif
#endif
#ifdef CROSSCHECK_UNDER_TSAN
constexpr std::size_t kSlowdown = 10;
#else
constexpr std::size_t kSlowdown = 1;
#endif

std::vector<std::string> files_of(const fs::path& root) {
  std::vector<std::string> names;
  for (const fs::path& file : list_files(root, true)) names.push_back(file.lexically_relative(root));
  return names;
}

using Shown = std::multiset<std::string>;

// What a `validate` that starts from nothing says of the editor's text.
Shown by_validate(const test::Editor& editor, const fs::path& root) {
  std::map<fs::path, std::string> buffers;
  for (const auto& [file, text] : editor.buffers()) buffers[root / file] = text;
  Sources sources(test::offline_settings().files->over(buffer_store(buffers)));
  report::Findings findings;
  try {
    findings = validate::validate(sources, {root}, {.offline = true}).findings;
  } catch (const Error& error) {
    // An editor may well be open on a folder that has nothing for us.
    if (std::string_view(error.what()).starts_with("found no composition")) return {};
    findings = {report::finding_from(error)};
    report::Masker(sources).mask(findings[0]);
  }
  Shown shown;
  for (const report::Finding& finding : findings) {
    const Origin place = sources.outermost(finding.origin);
    if (finding.waived) continue;
    const Location at = sources.locate(place);
    const bool is_in_file = place && sources.files().is_file(sources.path(place.file));
    const std::string message =
        (finding.object && !finding.object->kind.empty() ? finding.object->label() + ": " : "") + finding.message;
    shown.insert(fmt::format(
        "{} {} {} {}",
        is_in_file ? fmt::format("{}:{}:{}", uri_of_path(sources.path(place.file)), at.line, at.column) : "?",
        finding.rules.empty() ? "" : finding.rule().text(), 3 - static_cast<int>(finding.severity),
        message.substr(0, message.find('\n'))));
  }
  return shown;
}

Shown by_server(test::Editor& editor) {
  Shown shown;
  for (const auto& [uri, diagnostics] : editor.diagnostics()) {
    for (const Value& one : diagnostics.items()) {
      const Value& start = one["range"]["start"];
      const std::string& message = one["message"].str();
      shown.insert(fmt::format("{}:{}:{} {} {} {}", uri, start["line"].as_int() + 1, start["character"].as_int() + 1,
                               one["code"].str(), one["severity"].as_int(), message.substr(0, message.find('\n'))));
    }
  }
  return shown;
}

std::string differences(const Shown& wanted, Shown got) {
  std::string text;
  for (const std::string& line : wanted) {
    // What has no file of its own is shown in some other.
    const auto same = std::find_if(got.begin(), got.end(), [&](const std::string& other) {
      return line.starts_with('?') ? other.ends_with(line.substr(1)) : other == line;
    });
    if (same == got.end()) {
      text += "missing: " + line + '\n';
    } else {
      got.erase(same);
    }
  }
  for (const std::string& line : got) text += "extra: " + line + '\n';
  return text;
}

/// Edits as people do: mostly a word or a line at a time, and mostly undone soon after.
class Typist {
 public:
  Typist(test::Editor& editor, fs::path root, std::vector<std::string> files, unsigned seed)
      : editor_(editor), root_(std::move(root)), files_(std::move(files)), random_(seed) {}

  void edit() {
    if (!editor_.buffers().empty() && below(5) < editor_.buffers().size()) {
      const std::string file =
          std::next(editor_.buffers().begin(), static_cast<int>(below(editor_.buffers().size())))->first;
      return below(3) == 0 ? change(file) : editor_.close(file);
    }
    const std::string& file = files_[below(files_.size())];
    if (below(12) == 0) {
      const fs::path copy = fs::path(file).replace_filename("copy-" + fs::path(file).filename().native());
      return editor_.open(copy, read_file(root_ / file));
    }
    editor_.open(file);
    change(file);
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }

  void change(const std::string& file) {
    const std::string text = editor_.buffers().at(file);
    const std::size_t at = below(text.size() + 1);
    const std::size_t line = text.substr(0, at).rfind('\n') + 1;
    const std::size_t next_line = std::min(text.find('\n', at), text.size() - 1) + 1;
    const std::size_t word_end = std::min(text.find_first_of(" :\n\".,]}", at), text.size());
    const std::vector<std::string> words = {"x", "7", "", "-A", "\"", "{", "?."};
    switch (below(6)) {
      case 0:
        return editor_.splice(file, line, std::max(line, next_line), "");
      case 1:
        return editor_.splice(file, line, line, text.substr(line, next_line - line));
      case 2:
        return editor_.splice(file, line, line, "# a remark\n");
      default:
        return editor_.splice(file, below(2) == 0 ? at : word_end, word_end, words[below(words.size())]);
    }
  }

  test::Editor& editor_;
  fs::path root_;
  std::vector<std::string> files_;
  std::mt19937 random_;
};

// `CROSSCHECK_TEST_REPOSITORY` names one more to try.
TEST_CASE("editing: after each of a seeded sequence of edits, the diagnostics are those of `validate`") {
  std::vector<fs::path> roots = {environment_variable("CROSSCHECK_TEST_REPOSITORY")};
  if (roots[0].empty()) roots.clear();
  for (const char* name : {"platform", "broken", "testing", "delivery"})
    roots.push_back(test::source_directory() / "examples" / name);
  unsigned seed = doctest::getContextOptions()->rand_seed;
  std::set<Shown> states;
  for (const fs::path& root : roots) {
    test::Editor editor(root);
    editor.start();
    Typist typist(editor, root, files_of(root), ++seed);
    for (std::size_t step = 0; step < 100 / kSlowdown; ++step) {
      // Some come so soon after another that they cut its check short.
      if (step % 3 == 0) typist.edit();
      typist.edit();
      const Shown wanted = *states.insert(by_validate(editor, root)).first;
      const std::string wrong = differences(wanted, by_server(editor));
      REQUIRE_MESSAGE(wrong.empty(), fmt::format("{}, seed {}, step {}:\n{}", root.native(), seed, step, wrong));
    }
  }
  CHECK(states.size() > roots.size());
}

// A cluster whose parent patches and substitutes into an XR.
void add_flux_tree(const TemporaryFolder& platform) {
  const auto kustomization = [](std::string_view name, std::string_view more) {
    return fmt::format(
        "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata:\n  name: {0}\n"
        "  namespace: flux-system\nspec:\n  interval: 10m\n  prune: true\n  path: ./fleet/{0}\n  sourceRef:\n"
        "    kind: GitRepository\n    name: flux-system\n{1}",
        name, more);
  };
  platform.write(
      "fleet/flux-system/sync.yaml",
      kustomization("flux-system", "") + kustomization("shop", "  postBuild:\n    substitute:\n      size: large\n"));
  platform.write("fleet/shop/kustomization.yaml",
                 "resources:\n- live.yaml\npatches:\n- path: storage.yaml\n  target:\n    kind: Database\n");
  platform.write("fleet/shop/storage.yaml", "- op: replace\n  path: /spec/storageGB\n  value: 200\n");
  const std::string orders = read_file(platform.path() / "examples/orders-db.yaml");
  platform.write("fleet/shop/live.yaml", replace_all(replace_all(orders, "medium", "${size}"), "orders", "live"));
}

TEST_CASE("editing: the same holds in a Flux tree, and for files that go and come on disk") {
  const test::ExampleCopy platform("platform");
  add_flux_tree(platform);
  const fs::path& root = platform.path();
  test::Editor editor(root);
  editor.start();
  editor.replace("fleet/shop/storage.yaml", "200", "much");
  CHECK_FALSE(editor.diagnostics("fleet/shop/storage.yaml", "schema/type").empty());
  editor.close("fleet/shop/storage.yaml");

  const unsigned seed = doctest::getContextOptions()->rand_seed;
  const std::vector<std::string> files = files_of(root);
  std::vector<std::string> typed_in = files;
  std::erase_if(typed_in, [](const std::string& file) { return !file.starts_with("fleet/"); });
  Typist typist(editor, root, typed_in, seed);
  std::mt19937 random(seed);
  const auto require_agreement = [&](const std::string& file, std::size_t step) {
    editor.notify("workspace/didChangeWatchedFiles",
                  Value::map({{"changes", Value::list({Value::map({{"uri", editor.uri(file)}, {"type", 2}})})}}));
    const std::string wrong = differences(by_validate(editor, root), by_server(editor));
    REQUIRE_MESSAGE(wrong.empty(), fmt::format("seed {}, step {}, {}:\n{}", seed, step, file, wrong));
  };
  for (std::size_t step = 0; step < 20 / kSlowdown; ++step) {
    typist.edit();
    const std::string& file = files[random() % files.size()];
    const std::string text = read_file(root / file);
    fs::remove(root / file);
    require_agreement(file, step);
    platform.write(file, text);
    require_agreement(file, step);
  }
}

// All prefixes take minutes, so it strides over them unless `CROSSCHECK_TEST_EVERY_PREFIX` is set. The tests of
// `assist` complete at every one.
void type_out(test::Editor& editor, const std::string& file, const std::string& text) {
  static const std::vector<std::string> kMethods = {
      "textDocument/completion", "textDocument/definition", "textDocument/hover", "textDocument/references",
      "textDocument/codeAction", "textDocument/formatting", "crosscheck/render"};
  const std::size_t stride = environment_variable("CROSSCHECK_TEST_EVERY_PREFIX").empty() ? 37 * kSlowdown : 1;
  const Value end = test::position(1 << 20, 0);
  const Value params =
      Value::map({{"position", end}, {"range", Value::map({{"start", test::position(0, 0)}, {"end", end}})}});
  for (std::size_t length = text.size() % stride; length <= text.size(); length += stride) {
    editor.open(file, text.substr(0, length));
    editor.ask(kMethods[length % kMethods.size()], file, params);
    editor.settle();
    const std::vector<Value> published = editor.sent("textDocument/publishDiagnostics");
    REQUIRE((!published.empty() && published.back()["version"] == editor.version()));
    editor.forget_messages();
  }
  editor.close(file);
}

TEST_CASE("editing: the prefixes of each example file get diagnostics and answers") {
  std::set<std::string> seen;
  for (const auto& folder : fs::directory_iterator(test::source_directory() / "examples")) {
    test::Editor editor(folder.path());
    editor.start();
    for (const std::string& file : files_of(folder.path())) {
      const bool is_ours = is_yaml_path(file) || file.ends_with(".k") || file.ends_with(".mod");
      const std::string text = read_file(folder.path() / file);
      INFO((folder.path() / file).native());
      if (is_ours && seen.insert(text).second) type_out(editor, file, text);
    }
  }
  CHECK(seen.size() > 40);
}

}  // namespace
}  // namespace crosscheck::lsp
