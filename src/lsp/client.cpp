#include "lsp/client.h"

#include <algorithm>
#include <utility>

#include "doc/json.h"
#include "lsp/frames.h"

namespace crosscheck::lsp {
namespace {

using doc::Value;

bool offers(const Value& choices, std::string_view choice) {
  return std::count(choices.items().begin(), choices.items().end(), Value(choice)) > 0;
}

}  // namespace

Abilities Abilities::of(const Value& capabilities) {
  const Value& edits = capabilities["workspace"]["workspaceEdit"];
  const Value& documents = capabilities["textDocument"];
  return {.encoding = choose_encoding(capabilities["general"]["positionEncodings"]),
          .shows_progress = capabilities["window"]["workDoneProgress"].as_bool(),
          .watches_files = capabilities["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"].as_bool(),
          .takes_versioned_edits = edits["documentChanges"].as_bool() || !edits["resourceOperations"].empty(),
          .creates_files = offers(edits["resourceOperations"], "create"),
          .shows_markdown_in_hover = offers(documents["hover"]["contentFormat"], "markdown"),
          .shows_markdown_in_completion =
              offers(documents["completion"]["completionItem"]["documentationFormat"], "markdown")};
}

void Client::send(Value message) {
  message.set("jsonrpc", "2.0");
  outbox_.post([this, bytes = framed(doc::to_json(message))] { write_(bytes); });
}

void Client::answer(const Value& id, Value result) { send(Value::map({{"id", id}, {"result", std::move(result)}})); }

void Client::refuse(const Value& id, const RpcError& error) {
  send(Value::map(
      {{"id", id}, {"error", Value::map({{"code", static_cast<int>(error.code)}, {"message", error.what()}})}}));
}

void Client::notify(std::string_view method, Value params) {
  send(Value::map({{"method", method}, {"params", std::move(params)}}));
}

void Client::request(std::string_view method, Value params) {
  send(Value::map({{"id", ++requests_}, {"method", method}, {"params", std::move(params)}}));
}

void Client::log(std::string_view message) {
  constexpr int kInformation = 3;
  notify("window/logMessage", Value::map({{"type", kInformation}, {"message", message}}));
}

void Client::show(std::string_view message, int severity) {
  notify("window/showMessage", Value::map({{"type", severity}, {"message", "crosscheck: " + std::string(message)}}));
}

Progress::~Progress() {
  if (has_begun_) report(Value::map({{"kind", "end"}}));
}

void Progress::report(Value value) {
  client_.notify("$/progress", Value::map({{"token", token_}, {"value", std::move(value)}}));
}

void Progress::tell(std::string_view step) {
  const std::lock_guard lock(mutex_);
  client_.log(step);
  if (!is_shown_) return;
  if (std::exchange(has_begun_, true)) return report(Value::map({{"kind", "report"}, {"message", step}}));
  client_.request("window/workDoneProgress/create", Value::map({{"token", token_}}));
  report(Value::map({{"kind", "begin"}, {"title", "crosscheck"}, {"message", step}}));
}

}  // namespace crosscheck::lsp
