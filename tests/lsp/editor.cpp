#include "lsp/editor.h"

#include <fmt/core.h>

#include <algorithm>

#include "doc/json.h"
#include "lsp/positions.h"
#include "lsp/uri.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

using doc::Value;

constexpr std::chrono::minutes kPatience{1};

}  // namespace

ExampleCopy::ExampleCopy(const std::string& name) {
  fs::copy(source_directory() / "examples" / name, path(), fs::copy_options::recursive);
}

lsp::Settings offline_settings() {
  const auto files = std::make_shared<FileSystem>();
  files->confine();
  return {files, {.offline = true}};
}

Value position(int line, int character) { return Value::map({{"line", line}, {"character", character}}); }

Editor::Editor(fs::path root, lsp::Settings settings)
    : root_(std::move(root)), server_(std::move(settings), "1.2.3", [this](std::string_view bytes) { take(bytes); }) {}

void Editor::take(std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  frames_.add(bytes);
  while (const std::optional<lsp::Frame> frame = frames_.next()) {
    const Value& message = messages_.emplace_back(doc::parse_json(frame->body));
    if (message["method"] != "textDocument/publishDiagnostics") continue;
    const Value& params = message["params"];
    diagnostics_[params["uri"].str()] = params["diagnostics"];
    if (params["diagnostics"].empty()) diagnostics_.erase(params["uri"].str());
  }
  has_news_.notify_all();
}

Value Editor::start(Value params) {
  if (!params.has("workspaceFolders") && !params.has("rootUri")) params.set("rootUri", lsp::uri_of_path(root_));
  Value result = request("initialize", params)["result"];
  notify("initialized", Value::map());
  return result;
}

void Editor::notify(std::string_view method, Value params) {
  send_bytes(
      lsp::framed(doc::to_json(Value::map({{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}}))));
}

int Editor::send_request(std::string_view method, Value params) {
  send_bytes(lsp::framed(doc::to_json(
      Value::map({{"jsonrpc", "2.0"}, {"id", ++requests_}, {"method", method}, {"params", std::move(params)}}))));
  return requests_;
}

Value Editor::await(const std::function<bool(const Value&)>& fits) {
  std::unique_lock lock(mutex_);
  const auto found = [&] { return std::find_if(messages_.rbegin(), messages_.rend(), fits); };
  if (!has_news_.wait_for(lock, kPatience, [&] { return found() != messages_.rend(); }))
    throw Error("the message did not come");
  return *found();
}

Value Editor::response_to(int id) {
  return await([id](const Value& message) { return message["id"] == id && !message.has("method"); });
}

Value Editor::document(const std::string& file) const {
  return Value::map({{"uri", uri(file)}, {"version", version_}});
}

Value Editor::ask(std::string_view method, const std::string& file, Value params) {
  params.set("textDocument", document(file));
  const Value response = request(method, params);
  if (!response.has("result")) throw Error(fmt::format("{} was refused: {}", method, doc::to_json(response)));
  return response["result"];
}

std::string Editor::uri(const std::string& file) const { return lsp::uri_of_path(root_ / file); }

void Editor::open(const std::string& file, std::string text) {
  ++version_;
  Value opened = document(file);
  opened.set("text", text);
  buffers_[file] = std::move(text);
  notify("textDocument/didOpen", Value::map({{"textDocument", opened}}));
}

void Editor::splice(const std::string& file, std::size_t begin, std::size_t end, std::string_view text) {
  std::string& buffer = buffers_.at(file);
  const Value change =
      Value::map({{"range", lsp::LineIndex(buffer, lsp::Encoding::kUtf16).range_of(begin, end)}, {"text", text}});
  buffer.replace(begin, end - begin, text);
  ++version_;
  notify("textDocument/didChange",
         Value::map({{"textDocument", document(file)}, {"contentChanges", Value::list({change})}}));
}

void Editor::replace(const std::string& file, std::string_view from, std::string_view to) {
  if (!buffers_.contains(file)) open(file);
  const std::size_t at = buffers_[file].find(from);
  if (at == std::string::npos) throw Error(fmt::format("{} has no `{}`", file, from));
  splice(file, at, at + from.size(), to);
}

void Editor::close(const std::string& file) {
  buffers_.erase(file);
  notify("textDocument/didClose", Value::map({{"textDocument", document(file)}}));
}

void Editor::save(const std::string& file) {
  write_file_atomically(root_ / file, buffers_.at(file));
  notify("textDocument/didSave", Value::map({{"textDocument", document(file)}}));
}

void Editor::settle() {
  if (!server_.wait_until_idle(kPatience)) throw Error("the server does not come to rest");
}

std::vector<Value> Editor::messages() {
  const std::lock_guard lock(mutex_);
  return messages_;
}

void Editor::forget_messages() {
  const std::lock_guard lock(mutex_);
  messages_.clear();
}

std::vector<Value> Editor::sent(std::string_view method) {
  std::vector<Value> found;
  for (const Value& message : messages()) {
    if (message["method"].str() == method) found.push_back(message["params"]);
  }
  return found;
}

std::map<std::string, Value> Editor::diagnostics() {
  settle();
  const std::lock_guard lock(mutex_);
  return diagnostics_;
}

std::vector<Value> Editor::diagnostics(const std::string& file, std::string_view code) {
  std::vector<Value> found = diagnostics()[uri(file)].items();
  std::erase_if(found, [&](const Value& diagnostic) { return diagnostic["code"].str() != code; });
  return found;
}

}  // namespace crosscheck::test
