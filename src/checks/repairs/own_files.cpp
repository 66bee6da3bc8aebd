#include "checks/repairs/own_files.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/unicode.h"

namespace crosscheck::checks {
namespace {

std::string in_utf16(std::string_view text, bool is_big_endian) {
  std::string bytes;
  const auto add = [&](char32_t unit) {
    bytes += static_cast<char>(is_big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(is_big_endian ? unit : unit >> 8);
  };
  add(0xFEFF);
  for (std::size_t at = 0; at < text.size();) {
    const char32_t c = next_code_point(text, at);
    if (c > 0xFFFF) add(0xD800 + ((c - 0x10000) >> 10));
    add(c > 0xFFFF ? 0xDC00 + (c & 0x3FF) : c);
  }
  return bytes;
}

std::string encoded_like(std::string_view bytes, std::string_view text) {
  constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return in_utf16(text, bytes[0] == '\xFE');
  return std::string(bytes.starts_with(kUtf8Mark) ? kUtf8Mark : "").append(text);
}

// Package managers keep what they fetch in hidden folders, or in these.
bool holds_fetched_files(const FileSystem& files, const fs::path& folder) {
  const fs::path name = folder.filename();
  return name.native().starts_with('.') || name == "node_modules" ||
         (name == "vendor" && files.has_marker(folder.parent_path() / "kcl.mod"));
}

}  // namespace

std::string_view why_not_editable(const FileSystem& files, const fs::path& root, const fs::path& file) {
  if (files.is_behind_link(file)) return "behind a link";
  const fs::path real = files.real_path(file);
  const fs::path real_root = files.real_path(root);
  if (!is_under(real, files.real_path(files.git_top(root).value_or(root)))) return "outside the checkout";
  const fs::path cache = files.real_path(cache_directory());
  bool is_fetched = is_under(real, cache) && !is_under(real_root, cache);
  for (fs::path folder = real.parent_path(); !is_under(real_root, folder); folder = folder.parent_path())
    is_fetched = is_fetched || holds_fetched_files(files, folder);
  return is_fetched ? "in a folder of fetched or hidden files" : "";
}

void rewrite_text(const FileSystem& files, const fs::path& file, std::string_view text) {
  const std::string bytes = files.read(file);
  if (encoded_like(bytes, decode_text(bytes)) != bytes)
    throw Error(fmt::format("{} is not written, because it is not valid UTF-16", display_path(file)));
  files.write(file, encoded_like(bytes, text));
}

}  // namespace crosscheck::checks
