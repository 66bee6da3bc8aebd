#include "report/file_changes.h"

#include <fmt/core.h>

#include <random>

#include "base/file_system.h"
#include "doc/path.h"
#include "doc/rename.h"
#include "support/check.h"

namespace crosscheck::report {
namespace {

/// One YAML file, whose `code` is embedded as a step's is.
struct HostFile {
  explicit HostFile(const std::string& text)
      : sources(std::make_shared<FileSystem>(buffer_store({{"/repo/a.yaml", text}}))),
        file(sources.load("/repo/a.yaml")) {}

  FileId embed(FileId host, std::string_view key = "code") {
    const doc::Value string = doc::parse_yaml(sources.text(host), host).back()[key];
    return sources.add_embedded("prog.k", string.str(), string.origin());
  }

  Edit edit_in(FileId text, const std::string& former, const std::string& wanted) const {
    return {{text, static_cast<std::uint32_t>(sources.text(text).rfind(former))}, former, wanted};
  }

  std::string after(std::vector<Edit> edits) const {
    const std::vector<FileChange> changes = changes_of({.edits = std::move(edits)}, sources);
    return changes.empty() ? "dropped" : replaced(sources.text(file), changes[0].replacements);
  }

  Sources sources;
  FileId file;
};

std::string with_code_edited(const std::string& yaml, const std::string& former, const std::string& wanted) {
  HostFile host(yaml);
  return host.after({host.edit_in(host.embed(host.file), former, wanted)});
}

}  // namespace

TEST_CASE("repairs: an edit of embedded code is written in the style of its string") {
  CHECK(with_code_edited("code: | # b\n  a = b\n  é = b\n", "b", "c") == "code: | # b\n  a = b\n  é = c\n");
  CHECK(with_code_edited("code: |\r\n   a = b\r\n   c\r\n", "b", "b\nx") == "code: |\r\n   a = b\r\n   x\r\n   c\r\n");
  CHECK(with_code_edited("code: &c !!str >-\n  a\n  = b\n", "b", "c") == "code: &c !!str >-\n  a\n  = c\n");
  CHECK(with_code_edited(R"(code: "\"b\u00e9\"\n\x20a\
    \ = [\"b\"]")",
                         R"("b")", R"("c")") == R"(code: "\"b\u00e9\"\n\x20a\
    \ = [\"c\"]")");
  CHECK(with_code_edited("code: 'a = ''b'' + b'", "b", "'c'") == "code: 'a = ''b'' + ''c'''");
  CHECK(with_code_edited("code: a.b\n---\nx: a.b\ncode: a.b\n", ".b", "?.b") == "code: a.b\n---\nx: a.b\ncode: a?.b\n");
}

TEST_CASE("repairs: code in a patch is two strings deep") {
  HostFile host("patch: |\n  code: \"a = \\\"b\\\"\"\n");
  const FileId code = host.embed(host.embed(host.file, "patch"));
  CHECK(host.after({host.edit_in(code, "\"b\"", "\"c\"")}) == "patch: |\n  code: \"a = \\\"c\\\"\"\n");
}

TEST_CASE("repairs: what cannot be written as it is meant is dropped whole") {
  CHECK(with_code_edited("code: a b\n", "b", "b: c") == "dropped");
  CHECK(with_code_edited("code: 'a b'\n", "b", "b\nc") == "dropped");

  HostFile host("size: larger\n");
  const Edit sound = host.edit_in(host.file, "size", "class");
  CHECK(host.after({sound, sound}) == "class: larger\n");
  CHECK(host.after({sound, {{host.file, 6}, "small", "x"}}) == "dropped");
  CHECK(host.after({sound, {{host.file, 6}, "large", "x"}}) == "dropped");
  CHECK(host.after({sound, {{host.file, 0}, "size:", "x:"}}) == "dropped");
  CHECK(host.after({{{host.file, 99}, "", "x"}}) == "dropped");
  CHECK(host.after({{{host.sources.add("<models>", "size"), 0}, "size", "x"}}) == "dropped");
  CHECK(host.after({{{host.sources.add("/repo/a.yaml", "size: as it once was"), 0}, "size", "x"}}) == "dropped");
}

TEST_CASE("repairs: any word of any string is replaced, however the string was written") {
  const std::vector<std::string> pieces = {"word", "é",  " ",  "  ", "\n", "\n  ", "\"",
                                           "'",    "\\", "\t", "#",  ": ", "😀"};
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const auto some = [&] {
      std::string text;
      for (auto count = random() % 40; count > 0; --count) text += pieces[random() % pieces.size()];
      return text;
    };
    const std::string code = some() + " wrong " + some();
    const doc::Value document = doc::Value::map({{"a", "wrong"}, {"code", code}, {"z", "wrong"}});
    std::string yaml = round % 3 == 0 ? doc::to_json(document) : doc::to_yaml(document);
    if (round % 2 == 0) yaml = replace_all(yaml, "\n", "\r\n");
    INFO(yaml);
    doc::Value wanted = document;
    wanted.set("code", replace_all(code, "wrong", "right"));
    CHECK(test::yaml(with_code_edited(yaml, "wrong", "right")) == wanted);
  }
}

TEST_CASE("repairs: a slip is sure only if it could be no other word") {
  const auto is_sure = [](std::string_view word, const std::string& name) { return doc::is_sure_slip(word, {name}); };
  CHECK(is_sure("regoin", "region"));
  CHECK(is_sure("regon", "region"));
  CHECK(is_sure("_clases", "_classes"));
  CHECK(is_sure("reggion", "region"));
  CHECK(is_sure("storageGb", "storageGB"));
  CHECK_FALSE(is_sure("regions", "region"));
  CHECK_FALSE(is_sure("xlarge", "large"));
  CHECK_FALSE(is_sure("leaders", "readers"));
  CHECK_FALSE(is_sure("subnetAId", "subnetId"));
  CHECK_FALSE(is_sure("db.m5adn.large", "db.m5an.large"));
  CHECK_FALSE(is_sure("Id", "id"));
  CHECK_FALSE(is_sure("xxlarge", "xlarge"));
  CHECK_FALSE(is_sure("_subnetprivate", "_subnetsprivate"));
  CHECK_FALSE(doc::is_sure_slip("regoin", {"region", "regions"}));
}

}  // namespace crosscheck::report
