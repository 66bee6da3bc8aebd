#include "lsp/server.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

#include "assist/assist.h"
#include "base/text.h"
#include "doc/json.h"
#include "lsp/answers.h"
#include "lsp/checker.h"
#include "lsp/desk.h"
#include "lsp/frames.h"
#include "lsp/uri.h"
#include "lsp/waiting_requests.h"

namespace crosscheck::lsp {
namespace {

using doc::Value;

/// Each has a thread, so that what renders nothing never waits for what does.
enum class Lane : std::uint8_t { kReading, kRendering, kAfterCheck };

struct Method {
  std::string_view name;
  Value (*answer)(const Question&);
  Lane lane;
};

constexpr Method kMethods[] = {
    {"textDocument/completion", answer_completion, Lane::kReading},
    {"textDocument/definition", answer_definition, Lane::kReading},
    {"textDocument/formatting", answer_formatting, Lane::kReading},
    {"textDocument/codeLens", answer_code_lenses, Lane::kRendering},
    {"textDocument/hover", answer_hover, Lane::kRendering},
    {"textDocument/references", answer_references, Lane::kRendering},
    {"crosscheck/render", answer_render, Lane::kRendering},
    {"textDocument/codeAction", answer_code_actions, Lane::kAfterCheck},
};

Value server_capabilities(Encoding encoding) {
  constexpr int kIncremental = 2;
  Value triggers = Value::list();
  for (const char trigger : assist::kCompletionTriggers) triggers.push_back(std::string(1, trigger));
  const Value folders = Value::map({{"supported", true}, {"changeNotifications", true}});
  return Value::map({{"positionEncoding", name_of(encoding)},
                     {"textDocumentSync", Value::map({{"openClose", true}, {"change", kIncremental}, {"save", true}})},
                     {"completionProvider", Value::map({{"triggerCharacters", triggers}})},
                     {"hoverProvider", true},
                     {"definitionProvider", true},
                     {"referencesProvider", true},
                     {"documentFormattingProvider", true},
                     {"codeActionProvider", Value::map({{"codeActionKinds", Value::list({"quickfix"})}})},
                     {"codeLensProvider", Value::map()},
                     {"workspace", Value::map({{"workspaceFolders", folders}})}});
}

// Templates and the inputs of tests may have any name.
Value watch_of_all_files() {
  const Value watchers = Value::list({Value::map({{"globPattern", "**/*"}})});
  return Value::map(
      {{"registrations", Value::list({Value::map({{"id", "files"},
                                                  {"method", "workspace/didChangeWatchedFiles"},
                                                  {"registerOptions", Value::map({{"watchers", watchers}})}})})}});
}

bool is_outside_git_folder(const Value& event) { return !has_substring(event["uri"].str(), "/.git/"); }

Value answer_from(const Snapshot& snapshot, const Method& method, const fs::path& path, const Value& params) {
  const Revision* revision = snapshot.revision_for(path);
  if (revision == nullptr) return {};
  const Revision::Visit visit(*revision);
  if (revision->analysis() == nullptr) return {};
  Locator locator(snapshot, revision->sources());
  const Locator::File* file = locator.file(path);
  return file == nullptr ? Value()
                         : method.answer({snapshot, *revision, *revision->analysis(), locator, path, *file, params});
}

Deadline after(std::chrono::milliseconds time) { return std::chrono::steady_clock::now() + time; }

}  // namespace

class Server::State {
 public:
  State(Settings settings, std::string_view version, Client::Write write)
      : settings_(std::move(settings)), version_(version), client_(std::move(write)) {}

  bool receive(std::string_view bytes) {
    frames_.add(bytes);
    while (!has_exited_) {
      const std::optional<Frame> frame = frames_.next();
      if (!frame) break;
      take(*frame);
    }
    return !has_exited_;
  }

  bool wait_until_idle(Deadline deadline) {
    return (!checker_ || checker_->wait_for_full_check(deadline)) && wait_for_answers(deadline);
  }

  bool finish() {
    constexpr std::chrono::seconds kPatience{1};
    if (!is_shut_down_) wind_up();
    client_.wait_until_sent(after(kPatience));
    return wait_until_idle(after(kPatience));
  }

  bool is_shut_down() const { return is_shut_down_; }

 private:
  bool wait_for_answers(Deadline deadline) {
    return reading_.wait_until_idle(deadline) && rendering_.wait_until_idle(deadline) &&
           (!checker_ || checker_->wait_for_quick_check(deadline)) && client_.wait_until_sent(deadline);
  }

  void wind_up() {
    constexpr std::chrono::seconds kPatience{3};
    wait_for_answers(after(kPatience));
    if (checker_) checker_->stop();
  }

  void take(const Frame& frame) {
    const std::optional<Value> message = frame.fault.empty() ? doc::try_parse_json(frame.body) : std::nullopt;
    if (!message)
      return client_.refuse({}, {RpcError::kParseError, frame.fault.empty() ? "this is not JSON" : frame.fault});
    const Value& id = (*message)["id"];
    const Value& method = (*message)["method"];
    const Value& params = (*message)["params"];
    const bool has_id = id.is_number() || id.is_string();
    if (!message->has("method") && (message->has("result") || message->has("error"))) return;
    if (!method.is_string() || (message->has("id") && !has_id)) {
      return client_.refuse(has_id ? id : Value(), {RpcError::kInvalidRequest,
                                                    "a message needs a `method`, and an `id` is a number or a string"});
    }
    if (has_id) return refusing_faults(id, [&] { take_request(id, method.str(), params); });
    try {
      take_notification(method.str(), params);
    } catch (const std::exception& error) {
      client_.show(fmt::format("{} was malformed: {}", method.str(), error.what()), 1);
      if (checker_) note_change();
    }
  }

  template <typename Work>
  void refusing_faults(const Value& id, const Work& work) {
    try {
      work();
    } catch (const RpcError& error) {
      client_.refuse(id, error);
    } catch (const std::exception& error) {
      client_.refuse(id, {RpcError::kInternalError, error.what()});
    }
  }

  void take_request(const Value& id, const std::string& name, const Value& params) {
    if (is_shut_down_) throw RpcError(RpcError::kInvalidRequest, "the server has been shut down");
    if (name == "initialize") return initialize(id, params);
    if (!checker_) throw RpcError(RpcError::kNotInitialized, "`initialize` must come first");
    if (name == "shutdown") {
      wind_up();
      is_shut_down_ = true;
      return client_.answer(id, {});
    }
    const Method* method =
        std::find_if(std::begin(kMethods), std::end(kMethods), [&](const Method& known) { return known.name == name; });
    if (method == std::end(kMethods)) throw RpcError(RpcError::kMethodNotFound, "there is no such method");
    const std::optional<fs::path> path = desk_->path_in(params);
    if (!path) return client_.answer(id, {});
    ask(id, *method, *path, params);
  }

  void ask(const Value& id, const Method& method, const fs::path& path, const Value& params) {
    waiting_.add(id);
    auto task = [this, id, &method, path, params, snapshot = checker_->snapshot()] {
      refusing_faults(id, [&] {
        waiting_.start(id);
        const auto source = method.lane == Lane::kAfterCheck ? checker_->checked(*snapshot) : snapshot;
        client_.answer(id, answer_from(*source, method, path, params));
      });
    };
    if (method.lane == Lane::kAfterCheck) return checker_->after_check(std::move(task));
    (method.lane == Lane::kReading ? reading_ : rendering_).post(std::move(task));
  }

  void initialize(const Value& id, const Value& params) {
    if (checker_) throw RpcError(RpcError::kInvalidRequest, "the server is initialized already");
    abilities_ = Abilities::of(params["capabilities"]);
    desk_.emplace(settings_, abilities_.encoding);
    checker_.emplace(settings_, abilities_, client_);
    for (const Value& folder : params["workspaceFolders"].items()) desk_->add_folder(folder["uri"].str());
    if (desk_->folders().empty()) desk_->add_folder(params["rootUri"].str());
    if (desk_->folders().empty()) desk_->add_folder(uri_of_path(params["rootPath"].str()));
    client_.answer(id, Value::map({{"capabilities", server_capabilities(abilities_.encoding)},
                                   {"serverInfo", Value::map({{"name", "crosscheck"}, {"version", version_}})}}));
  }

  void take_notification(const std::string& name, const Value& params) {
    has_exited_ = name == "exit";
    if (!checker_ || is_shut_down_) return;
    if (name == "$/cancelRequest") return waiting_.cancel(params["id"]);
    if (name == "textDocument/didSave") return checker_->check_fully(true);
    if (name == "initialized") {
      if (abilities_.watches_files) client_.request("client/registerCapability", watch_of_all_files());
    } else if (name == "textDocument/didOpen") {
      desk_->open(params);
    } else if (name == "textDocument/didChange") {
      desk_->change(params);
    } else if (name == "textDocument/didClose") {
      desk_->close(params);
    } else if (name == "workspace/didChangeWorkspaceFolders") {
      for (const Value& folder : params["event"]["removed"].items()) desk_->remove_folder(folder["uri"].str());
      for (const Value& folder : params["event"]["added"].items()) desk_->add_folder(folder["uri"].str());
    } else if (const doc::List& events = params["changes"].items();
               name != "workspace/didChangeWatchedFiles" ||
               std::none_of(events.begin(), events.end(), is_outside_git_folder)) {
      return;
    }
    note_change();
  }

  void note_change() {
    std::vector<Folder> folders = desk_->folders();
    bool has_new_folder = false;
    for (const Folder& folder : folders) has_new_folder |= seen_folders_.insert(folder.real).second;
    checker_->change(std::move(folders), desk_->buffers());
    if (has_new_folder && !settings_.options.offline) checker_->check_fully(false);
  }

  const Settings settings_;
  const std::string version_;
  Client client_;
  FrameReader frames_;
  Abilities abilities_;
  std::optional<Desk> desk_;
  std::set<fs::path> seen_folders_;
  bool is_shut_down_ = false;
  bool has_exited_ = false;

  // The tasks of each use what stands above it.
  WaitingRequests waiting_;
  std::optional<Checker> checker_;
  Worker reading_;
  Worker rendering_;
};

Server::Server(Settings settings, std::string_view version, std::function<void(std::string_view)> write)
    : state_(std::make_unique<State>(std::move(settings), version, std::move(write))) {}

Server::~Server() = default;

bool Server::receive(std::string_view bytes) { return state_->receive(bytes); }

bool Server::wait_until_idle(std::chrono::milliseconds patience) { return state_->wait_until_idle(after(patience)); }

bool Server::finish() { return state_->finish(); }

int Server::exit_status() const { return state_->is_shut_down() ? 0 : 1; }

}  // namespace crosscheck::lsp
