#include "lsp/desk.h"

#include <algorithm>

#include "lsp/uri.h"
#include "workspace/layout.h"

namespace crosscheck::lsp {
namespace {

const std::string& uri_in(const doc::Value& params) {
  const doc::Value& uri = params["textDocument"]["uri"];
  if (!uri.is_string()) throw RpcError(RpcError::kInvalidParams, "`textDocument.uri` is missing");
  return uri.str();
}

void add_once(std::vector<Folder>& folders, Folder folder) {
  if (std::none_of(folders.begin(), folders.end(), [&](const Folder& known) { return known.real == folder.real; }))
    folders.push_back(std::move(folder));
}

}  // namespace

// A file system remembers where links lead, so each question has a new one.
fs::path Desk::real_path(const fs::path& path) const { return settings_.files->over(disk_store())->real_path(path); }

fs::path Desk::repository_of(const fs::path& file) const {
  Sources sources(settings_.files->over(disk_store()));
  const fs::path folder = file.parent_path();
  sources.files().admit(folder);
  try {
    const workspace::Config config = workspace::load_config(sources, folder, settings_.options.config_file);
    // Not the working directory, which for an editor may be all of a home.
    const bool is_marked = config.file != 0 || sources.files().git_top(folder);
    return is_marked ? workspace::repository_root(sources.files(), config, folder) : folder;
  } catch (const Error& error) {
    return error.origin ? sources.path(error.origin.file).parent_path() : folder;
  }
}

void Desk::add_folder(const std::string& uri) {
  if (const std::optional<fs::path> path = path_of_uri(uri)) add_once(folders_, {real_path(*path), *path});
}

void Desk::remove_folder(const std::string& uri) {
  std::erase_if(folders_, [path = path_of_uri(uri)](const Folder& folder) { return folder.named == path; });
}

std::optional<fs::path> Desk::path_in(const doc::Value& params) const {
  if (const auto open = documents_.find(uri_in(params)); open != documents_.end()) return open->second.real;
  const std::optional<fs::path> path = path_of_uri(uri_in(params));
  return path ? std::optional(real_path(*path)) : std::nullopt;
}

void Desk::open(const doc::Value& params) {
  const doc::Value& document = params["textDocument"];
  const std::optional<fs::path> path = path_in(params);
  if (!document["text"].is_string()) throw RpcError(RpcError::kInvalidParams, "`textDocument.text` is missing");
  if (!path || disk_store()->kind(*path) == FileKind::kFolder) return;
  documents_[uri_in(params)] = {
      *path,
      {uri_in(params), document["version"].as_int(), std::make_shared<const std::string>(document["text"].str())},
      folders_.empty() ? repository_of(*path) : fs::path(),
      ++changes_};
}

void Desk::change(const doc::Value& params) {
  auto open = documents_.extract(uri_in(params));
  if (!open) return;
  Buffer& buffer = open.mapped().buffer;
  buffer.text = std::make_shared<const std::string>(with_changes(*buffer.text, params["contentChanges"], encoding_));
  buffer.version = params["textDocument"]["version"].as_int(buffer.version);
  open.mapped().changed_at = ++changes_;
  documents_.insert(std::move(open));
}

void Desk::close(const doc::Value& params) { documents_.erase(uri_in(params)); }

std::vector<Folder> Desk::folders() const {
  if (!folders_.empty()) return folders_;
  std::vector<Folder> found;
  for (const auto& [uri, document] : documents_) {
    if (!document.repository.empty()) add_once(found, {document.repository, document.repository});
  }
  return found;
}

Buffers Desk::buffers() const {
  std::map<std::size_t, const Document*> in_order;
  for (const auto& [uri, document] : documents_) in_order[document.changed_at] = &document;
  Buffers buffers;
  for (const auto& [changed_at, document] : in_order) buffers[document->real] = document->buffer;
  return buffers;
}

}  // namespace crosscheck::lsp
