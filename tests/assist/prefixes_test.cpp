#include <random>

#include "assist/editing.h"
#include "base/file_system.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

/// The disk, where `N~NAME` is also the first N bytes of `NAME`. No folder lists those, so one analysis serves all.
class Prefixes : public FileStore {
 public:
  FileKind kind(const fs::path& path) const override { return disk_->kind(whole(path)); }
  std::string read(const fs::path& path) const override {
    const std::string text = disk_->read(whole(path));
    return path == whole(path) ? text : text.substr(0, std::stoul(path.filename()));
  }
  fs::path link_target(const fs::path& path) const override { return disk_->link_target(path); }
  std::map<std::string, FileKind> list(const fs::path& folder) const override { return disk_->list(folder); }

 private:
  static fs::path whole(const fs::path& path) {
    const std::string name = path.filename();
    return has_substring(name, "~") ? path.parent_path() / name.substr(name.find('~') + 1) : path;
  }

  std::shared_ptr<const FileStore> disk_ = disk_store();
};

std::vector<fs::path> example_files(const fs::path& root) {
  std::vector<fs::path> files = list_files(root, true);
  std::erase_if(files, [](const fs::path& file) {
    // With broken settings there is no analysis to ask.
    return (file.extension() != ".k" && !is_yaml_path(file)) || file.filename() == "crosscheck.yaml";
  });
  return files;
}

/// Whether an editor can apply them: the span is on the cursor's line, around it, and between characters.
bool can_apply(const assist::Completions& offered, std::string_view text, std::size_t offset) {
  const auto [begin, end] = offered.replaced;
  return begin <= offset && offset <= end && end <= text.size() &&
         !has_substring(text.substr(begin, end - begin), "\n");
}

TEST_CASE("prefixes: typing each example file from its start gets an answer at every byte") {
  std::size_t offers = 0;
  for (const char* name : {"platform", "testing"}) {
    const fs::path root = source_directory() / "examples" / name;
    Sources sources(std::make_shared<FileSystem>(std::make_shared<Prefixes>()));
    const analysis::Analysis analysis(sources, workspace::Request{root}, {.offline = true});
    for (const fs::path& file : example_files(root)) {
      const std::string text = read_file(file);
      for (std::size_t size = 0; size <= text.size(); ++size) {
        const fs::path prefix = file.parent_path() / (std::to_string(size) + "~" + file.filename().string());
        const assist::Completions offered = assist::complete(analysis, prefix, size);
        if (!can_apply(offered, std::string_view(text).substr(0, size), size)) FAIL_CHECK(prefix);
        offers += offered.candidates.empty() ? 0 : 1;
      }
    }
  }
  CHECK(offers > 5000);
}

TEST_CASE("prefixes: each question gets an answer anywhere in a file that is cut short or damaged") {
  static constexpr std::array<std::string_view, 12> kSlips = {"\"",   "{{", "}}", "(", "]",  "{",
                                                              "\r\n", "é",  "- ", ".", "${", "\\"};
  std::mt19937 random(21);
  std::size_t answers = 0;
  for (const char* name : {"platform", "testing", "broken"}) {
    const fs::path root = source_directory() / "examples" / name;
    for (const fs::path& file : example_files(root)) {
      for (int round = 0; round < 3; ++round) {
        std::string text = read_file(file);
        if (round == 1) text.resize(random() % text.size());
        for (int i = 0; round == 2 && i < 4; ++i) text.insert(random() % text.size(), kSlips[random() % kSlips.size()]);
        Sources sources(std::make_shared<FileSystem>(buffer_store({{file, text}})));
        const analysis::Analysis analysis(sources, workspace::Request{root}, {.offline = true});
        for (int i = 0; i < 6; ++i) {
          const std::size_t offset = random() % (text.size() + 1);
          CAPTURE(file);
          CAPTURE(round);
          CAPTURE(offset);
          CHECK(assist::complete(analysis, file, offset).replaced.end <= text.size());
          const std::optional<assist::Hover> hover = assist::hover(analysis, file, offset);
          if (hover) CHECK((hover->span.begin <= offset && hover->span.end <= text.size()));
          for (const auto& places :
               {assist::definitions(analysis, file, offset), assist::references(analysis, file, offset)}) {
            for (const assist::Place& place : places)
              CHECK((place.span.begin <= place.span.end &&
                     place.span.end <= sources.text(sources.load(place.file)).size()));
            answers += places.empty() ? 0 : 1;
          }
        }
      }
    }
  }
  CHECK(answers > 100);
}

TEST_CASE("prefixes: deep, long and circular input gets an answer") {
  Editing editor;
  std::string aliases = "a0 = option(\"params\").oxr\n";
  for (int i = 1; i < 300; ++i)
    aliases += "a" + std::to_string(i) + " = a" + std::to_string(i - 1) + " or a" + std::to_string(i - 1) + "\n";
  CHECK(editor.kcl(aliases + "b = a3.spec.‸").labels() == kSpecLabels);
  CHECK(editor.kcl(aliases + "b = a299.spec.‸").labels().empty());
  CHECK(editor.kcl("schema A(B):\n    a: B\nschema B(A):\n    b: A\nx = A {‸}").labels() == "a b");
  CHECK(editor.kcl("a = " + std::string(5000, '[') + "b.‸").labels().empty());
  CHECK(editor.write("new.yaml", "a: " + std::string(100'000, '[') + "‸").labels().empty());
  CHECK(editor.write("new.yaml", replace_all(std::string(5000, '-'), "-", "- ") + "‸").labels().empty());
  CHECK(editor.inline_template("{{ " + std::string(5000, '(') + ".‸").labels().empty());
  CHECK(editor.write("notes.txt", "spec.‸").labels().empty());
  fs::remove(editor.folder.path() / "notes.txt");
  CHECK(editor.write("other.txt", "").hover().empty());
}

}  // namespace
}  // namespace crosscheck::test
