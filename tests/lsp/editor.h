#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "base/files.h"
#include "doc/value.h"
#include "lsp/frames.h"
#include "lsp/server.h"

namespace crosscheck::test {

/// A private copy of a folder of `examples/`.
class ExampleCopy : public TemporaryFolder {
 public:
  explicit ExampleCopy(const std::string& name);
};

/// Confined and offline, as `crosscheck lsp --offline` is.
lsp::Settings offline_settings();

doc::Value position(int line, int character);

/// Plays the editor to a server in this process. Files are named from the root.
class Editor {
 public:
  explicit Editor(fs::path root, lsp::Settings settings = offline_settings());

  /// Returns the answer to `initialize`. `params` default to the root alone, with no capabilities.
  doc::Value start(doc::Value params = {});

  bool send_bytes(std::string_view bytes) { return server_.receive(bytes); }
  void notify(std::string_view method, doc::Value params);
  /// Returns its id, and does not wait.
  int send_request(std::string_view method, doc::Value params);
  /// Waits for the whole response.
  doc::Value response_to(int id);
  doc::Value request(std::string_view method, doc::Value params) {
    return response_to(send_request(method, std::move(params)));
  }
  /// The result of a request about a file, which must not be refused.
  doc::Value ask(std::string_view method, const std::string& file, doc::Value params = {});

  std::string uri(const std::string& file) const;
  void open(const std::string& file) { open(file, read_file(root_ / file)); }
  void open(const std::string& file, std::string text);
  /// Sends one change, with a range in UTF-16.
  void splice(const std::string& file, std::size_t begin, std::size_t end, std::string_view text);
  /// The same for the first `from`, which must exist.
  void replace(const std::string& file, std::string_view from, std::string_view to);
  void close(const std::string& file);
  void save(const std::string& file);
  const std::map<std::string, std::string>& buffers() const { return buffers_; }
  int version() const { return version_; }

  void settle();
  /// All that has come so far.
  std::vector<doc::Value> messages();
  void forget_messages();
  /// The parameters of those with this method.
  std::vector<doc::Value> sent(std::string_view method);
  /// Waits, without settling, for a message that fits.
  doc::Value await(const std::function<bool(const doc::Value&)>& fits);

  /// Once settled, by URI.
  std::map<std::string, doc::Value> diagnostics();
  /// Once settled: those of the file that have this code.
  std::vector<doc::Value> diagnostics(const std::string& file, std::string_view code);

  lsp::Server& server() { return server_; }

 private:
  void take(std::string_view bytes);
  doc::Value document(const std::string& file) const;

  fs::path root_;
  std::map<std::string, std::string> buffers_;
  int version_ = 0;
  int requests_ = 0;

  std::mutex mutex_;
  std::condition_variable has_news_;
  lsp::FrameReader frames_;
  std::vector<doc::Value> messages_;
  std::map<std::string, doc::Value> diagnostics_;
  lsp::Server server_;
};

}  // namespace crosscheck::test
