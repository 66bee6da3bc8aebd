#include <fmt/core.h>

#include <random>

#include "base/unicode.h"
#include "lsp/buffers.h"
#include "lsp/editor.h"
#include "lsp/rpc_error.h"
#include "lsp/uri.h"
#include "support/check.h"

namespace crosscheck::lsp {
namespace {

using doc::Value;
using test::position;

std::vector<std::string> frames_in(std::string_view stream, std::size_t piece) {
  FrameReader reader;
  std::vector<std::string> found;
  for (std::size_t at = 0; at < stream.size(); at += piece) {
    reader.add(stream.substr(at, piece));
    while (const std::optional<Frame> frame = reader.next())
      found.push_back(frame->fault.empty() ? frame->body : "fault");
  }
  return found;
}

TEST_CASE("frames: messages are the same however the bytes arrive, and a fault costs no later one") {
  const std::string stream =
      framed("one") + "content-length:  3\r\nContent-Type: x\r\n\r\ntwo" + "Content-Length: 5\n\nthree" +
      "Content-Length: -1\r\n\r\n" + framed("") + "Content-Length: 99999999999999999999\r\n\r\n" + "Other: 1\r\n\r\n" +
      "Content-Length: 2\r\n\r\nshort" + framed("four") + std::string(3 * kMaxHeaderBytes, 'x') + framed("five");
  for (const std::size_t piece : {1, 2, 7, 5000, 100000}) {
    CHECK(join(frames_in(stream, piece), " ") == "one two three fault  fault fault sh four fault five");
  }
}

TEST_CASE("frames: a message past the limit is passed over") {
  const std::string stream = framed(std::string(kMaxMessageBytes + 1, ' ')) + framed("next");
  CHECK(join(frames_in(stream, 1 << 16), " ") == "fault next");
}

TEST_CASE("positions: each encoding counts its own units, and every kind of line end ends a line") {
  const std::string text = "é😀x\r\nb\rc\n";
  const std::size_t x = text.find('x');
  CHECK(LineIndex(text, Encoding::kUtf16).position_of(x) == position(0, 3));
  CHECK(LineIndex(text, Encoding::kUtf8).position_of(x) == position(0, 6));
  CHECK(LineIndex(text, Encoding::kUtf32).position_of(x) == position(0, 2));
  const LineIndex lines(text, Encoding::kUtf16);
  CHECK(lines.position_of(text.find('c')) == position(2, 0));
  CHECK(lines.position_of(text.size() + 9) == position(3, 0));
  CHECK(lines.offset_of(position(0, 99)) == text.find('\r'));
  CHECK(lines.offset_of(position(0, 2)) == 2);
  CHECK(lines.offset_of(position(99, 0)) == text.size());
  CHECK_THROWS_AS(lines.offset_of(position(0, -1)), RpcError);
  CHECK(LineIndex("\xEF\xBB\xBFxy", Encoding::kUtf16, 3).position_of(1) == position(0, 2));
  CHECK(choose_encoding(test::yaml("[latin-1, utf-8, utf-16]")) == Encoding::kUtf8);
}

TEST_CASE("positions: the place of every character reads back") {
  const std::vector<std::string> pieces = {"a", "é", "€", "😀", "\n", "\r\n", "\rz", "\xFF"};
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::string text;
    std::vector<std::size_t> places(20);
    for (std::size_t& place : places) place = (text += pieces[random() % pieces.size()]).size();
    const LineIndex lines(text, static_cast<Encoding>(round % 3));
    for (const std::size_t place : places) REQUIRE(lines.offset_of(lines.position_of(place)) == place);
  }
}

TEST_CASE("changes: each applies to the text that the one before left") {
  const Value changes = test::yaml(R"(
    - {text: "😀 one\r\ntwo"}
    - {range: {start: {line: 0, character: 3}, end: {line: 1, character: 1}}, text: "é\nt"}
    - {range: {start: {line: 1, character: 3}, end: {line: 7, character: 0}}, text: "!"})");
  CHECK(with_changes("gone", changes, Encoding::kUtf16) == "😀 é\ntwo!");
}

TEST_CASE("uri: any name survives, and only files of this machine have a path") {
  const fs::path odd = "/a b/ü#?%2F+.k";
  CHECK(uri_of_path(odd) == "file:///a%20b/%C3%BC%23%3F%252F%2B.k");
  CHECK(path_of_uri(uri_of_path(odd)) == odd);
  for (const char* uri : {"file:/a/b", "FILE:///a/x/../b/", "file://localhost/a/b"}) CHECK(path_of_uri(uri) == "/a/b");
  for (const char* uri : {"untitled:a", "file://host/a", "file:a", "file:///a%00", "file:///%z", ""})
    CHECK_FALSE(path_of_uri(uri));
}

TEST_CASE("server: it starts, shuts down and exits in the protocol's order") {
  const TemporaryFolder folder;
  test::Editor editor(folder.path());
  CHECK(editor.request("shutdown", {})["error"]["code"] == -32002);
  const Value result = editor.start();
  CHECK(result["capabilities"]["positionEncoding"] == "utf-16");
  CHECK(result["serverInfo"]["version"] == "1.2.3");
  CHECK(editor.request("initialize", {})["error"]["code"] == -32600);
  CHECK(editor.request("textDocument/rename", {})["error"]["code"] == -32601);
  CHECK(editor.server().exit_status() == 1);
  CHECK(editor.request("shutdown", {}).has("result"));
  CHECK(editor.request("shutdown", {})["error"]["code"] == -32600);
  CHECK_FALSE(editor.send_bytes(framed(R"({"method": "exit"})")));
  CHECK(editor.server().finish());
  CHECK(editor.server().exit_status() == 0);
  CHECK_MESSAGE(editor.messages().size() == 6, "a folder with nothing to check is no fault");
}

TEST_CASE("server: a malformed message gets an error, and the next is served") {
  const TemporaryFolder folder;
  test::Editor editor(folder.path());
  editor.start();
  const std::vector<std::pair<std::string, int>> cases = {
      {framed(""), -32700},
      {framed("{\"id\": 1,"), -32700},
      {framed(std::string(100000, '[')), -32700},
      {"Content-Length: ten\r\n\r\n", -32700},
      {framed("[]"), -32600},
      {framed("7"), -32600},
      {framed(R"({"id": 1, "method": 5})"), -32600},
      {framed(R"({"id": {}, "method": "shutdown"})"), -32600},
      {framed(R"({"id": "a", "method": "crosscheck/render", "params": []})"), -32602}};
  for (const auto& [bytes, code] : cases) {
    editor.forget_messages();
    editor.send_bytes(bytes);
    editor.settle();
    REQUIRE(editor.messages().size() == 1);
    CHECK(editor.messages()[0]["error"]["code"] == code);
  }
  CHECK(editor.request("shutdown", {}).has("result"));
}

// `value` with one part, however deep, dropped or replaced.
Value spoilt(Value value, std::mt19937& random) {
  static const Value kOdd = test::yaml("[null, -1, 1e300, 9223372036854775807, '', 'file:///', [], {}, [[]], true]");
  if (value.empty() || random() % 4 == 0) return kOdd.at(random() % kOdd.size());
  const std::size_t index = random() % value.size();
  Value& part = value.is_list() ? value.mutable_items()[index] : value.mutable_value_at(index);
  part = spoilt(part, random);
  return value;
}

TEST_CASE("server: a request with spoilt parameters is answered, and not with an internal error") {
  const test::ExampleCopy testing("testing");
  test::Editor editor(testing.path());
  editor.start();
  const Value sound = test::yaml(fmt::format(R"(
    textDocument: {{uri: "{}", version: 1, text: "kind: Site"}}
    position: &p {{line: 0, character: 3}}
    range: &r {{start: *p, end: *p}}
    context: {{only: [quickfix], includeDeclaration: true}}
    contentChanges: [{{range: *r, text: x}}]
    example: examples/site.yaml)",
                                             editor.uri("examples/site.yaml")));
  const std::vector<std::string> notices = {"didOpen", "didChange", "didChange", "didClose"};
  const std::vector<std::string> requests = {
      "textDocument/completion", "textDocument/hover",      "textDocument/definition", "textDocument/references",
      "textDocument/codeLens",   "textDocument/formatting", "textDocument/codeAction", "crosscheck/render"};
  std::mt19937 random(2);
  for (int round = 0; round < 200; ++round) {
    editor.notify("textDocument/" + notices[random() % notices.size()], spoilt(sound, random));
    const Value response = editor.request(requests[random() % requests.size()], spoilt(sound, random));
    CHECK_MESSAGE((response.has("result") || response["error"]["code"] == -32602), doc::to_json(response));
  }
}

}  // namespace
}  // namespace crosscheck::lsp
