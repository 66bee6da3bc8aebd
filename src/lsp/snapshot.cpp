#include "lsp/snapshot.h"

#include <algorithm>

#include "base/file_system.h"
#include "lsp/uri.h"

namespace crosscheck::lsp {

const Revision* Snapshot::revision_for(const fs::path& file) const {
  const auto nearness = [&](const std::unique_ptr<Revision>& revision) {
    return std::pair(is_under(file, revision->folder()), shared_depth(file, revision->folder()));
  };
  const auto nearest = std::max_element(revisions.begin(), revisions.end(),
                                        [&](const auto& a, const auto& b) { return nearness(a) < nearness(b); });
  return nearest == revisions.end() ? nullptr : nearest->get();
}

std::string Locator::uri_of(const fs::path& path) const {
  for (const Folder& folder : snapshot_.folders) {
    if (is_under(path, folder.real))
      return uri_of_path(normal_path(folder.named / path.lexically_relative(folder.real)));
  }
  return uri_of_path(path);
}

const Locator::File* Locator::file(const fs::path& path) {
  try {
    return file(sources_.load(path));
  } catch (const Error&) {
    return nullptr;
  }
}

const Locator::File* Locator::file(FileId id) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (id == 0) return nullptr;
  if (const auto known = files_.find(id); known != files_.end()) return &known->second;
  const fs::path path = sources_.path(id);
  if (sources_.files().kind(path) != FileKind::kFile) return nullptr;
  const fs::path real = sources_.files().real_path(path);
  const auto open = snapshot_.buffers.find(real);
  const Buffer* buffer = open == snapshot_.buffers.end() ? nullptr : &open->second;
  const std::string_view text = sources_.text(id);
  const Encoding encoding = snapshot_.abilities.encoding;
  // Most editors hide the mark. One that sends it counts it too.
  const bool has_mark = buffer != nullptr && buffer->text->starts_with(kByteOrderMark);
  File made{buffer != nullptr ? buffer->uri : uri_of(path), buffer, text,
            has_mark ? LineIndex(*buffer->text, encoding, kByteOrderMark.size()) : LineIndex(text, encoding)};
  return &files_.emplace(id, std::move(made)).first->second;
}

}  // namespace crosscheck::lsp
