#include "lsp/buffers.h"

#include <utility>

#include "base/once_cache.h"
#include "lsp/frames.h"
#include "lsp/rpc_error.h"

namespace crosscheck::lsp {
namespace {

class SteadyStore : public FileStore {
 public:
  explicit SteadyStore(std::shared_ptr<const FileStore> under) : under_(std::move(under)) {}

  FileKind kind(const fs::path& path) const override { return first_answer(kinds_, path, &FileStore::kind); }
  std::string read(const fs::path& path) const override { return first_answer(texts_, path, &FileStore::read); }
  fs::path link_target(const fs::path& path) const override {
    return first_answer(targets_, path, &FileStore::link_target);
  }
  std::map<std::string, FileKind> list(const fs::path& folder) const override {
    return first_answer(lists_, folder, &FileStore::list);
  }

 private:
  template <typename Answer>
  Answer first_answer(const OnceCache<Answer>& answers, const fs::path& path,
                      Answer (FileStore::*ask)(const fs::path&) const) const {
    const Recording::Pause pause;
    return answers.get(path.native(), [&] { return (*under_.*ask)(path); });
  }

  std::shared_ptr<const FileStore> under_;
  OnceCache<FileKind> kinds_;
  OnceCache<std::string> texts_;
  OnceCache<fs::path> targets_;
  OnceCache<std::map<std::string, FileKind>> lists_;
};

}  // namespace

std::string with_changes(std::string text, const doc::Value& changes, Encoding encoding) {
  if (!changes.is_list()) throw RpcError(RpcError::kInvalidParams, "`contentChanges` must be a list");
  for (const doc::Value& change : changes.items()) {
    if (!change["text"].is_string()) throw RpcError(RpcError::kInvalidParams, "a change needs a `text`");
    std::size_t begin = 0;
    std::size_t end = text.size();
    if (const doc::Value& range = change["range"]; !range.is_null()) {
      const LineIndex lines(text, encoding);
      begin = lines.offset_of(range["start"]);
      end = lines.offset_of(range["end"]);
    }
    if (end < begin) throw RpcError(RpcError::kInvalidParams, "a change ends before it starts");
    text.replace(begin, end - begin, change["text"].str());
    if (text.size() > kMaxMessageBytes) throw RpcError(RpcError::kInvalidParams, "the text has grown too long");
  }
  return text;
}

std::shared_ptr<const FileStore> snapshot_store(const Buffers& buffers) {
  std::map<fs::path, std::string> texts;
  for (const auto& [path, buffer] : buffers) texts.emplace(path, *buffer.text);
  return std::make_shared<SteadyStore>(buffer_store(std::move(texts)));
}

}  // namespace crosscheck::lsp
