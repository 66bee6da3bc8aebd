#include "checks/testing/xprin_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file_system.h"
#include "base/paths.h"
#include "base/text.h"
#include "doc/load.h"
#include "doc/yaml.h"
#include "gotemplate/template.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

// Around the number of a hidden action. It is a plain character to YAML.
constexpr std::string_view kActionMark = "\u00a7";

}  // namespace

XprinText::XprinText(Sources& sources, const fs::path& file) {
  const FileId id = sources.load(file);
  std::string text(sources.text(id));
  for (std::size_t at = text.find("{{"); at != std::string::npos; at = text.find("{{", at + 1)) {
    const std::size_t end = text.find("}}", at);
    if (end == std::string::npos || end > text.find('\n', at)) continue;
    // The stand-in is as long as the action, so that every value keeps its place.
    const std::size_t length = end + 2 - at;
    const std::string number = std::to_string(actions_.size());
    if (length < number.size() + 2 * kActionMark.size()) continue;
    actions_.push_back(replace_all(text.substr(at, length), "\\\"", "\""));
    text.replace(at, length, fmt::format("{0}{1:0>{2}}{0}", kActionMark, number, length - 2 * kActionMark.size()));
  }
  suite_ = doc::parse_yaml_document(text, id);
}

std::string XprinText::written(const Value& text) const {
  std::string result = text.str();
  for (std::size_t at = result.find(kActionMark); at != std::string::npos; at = result.find(kActionMark, at + 1)) {
    const std::size_t start = at + kActionMark.size();
    const std::size_t end = result.find(kActionMark, start);
    if (end == std::string::npos) break;
    const auto number = static_cast<std::size_t>(parse_int(result.substr(start, end - start)).value_or(-1));
    if (number < actions_.size()) result.replace(at, end + kActionMark.size() - at, actions_[number]);
  }
  return result;
}

Value XprinText::expanded(const Value& text, const Value& variables) const {
  if (!has_substring(text.str(), kActionMark)) return text;
  try {
    Value result = gotemplate::Template::parse(written(text), 0, {.missing_key = gotemplate::MissingKey::kError})
                       .execute(variables)
                       .text;
    result.set_origin(text.place());
    return result;
  } catch (const Error& error) {
    throw Error(error.what(), text.place());
  }
}

XprinFiles::XprinFiles(const analysis::Analysis& analysis, const fs::path& suite, bool allow_hooks)
    : analysis_(analysis), inputs_(analysis, suite, suite.parent_path()) {
  if (allow_hooks) analysis.files().admit(folder_.emplace().path());
}

std::string XprinFiles::keep(const std::string& name, const doc::List& objects, const std::string& text) {
  std::string path = folder_ ? folder_->write(name, text).string() : "output of " + name;
  outputs_[path] = objects;
  return path;
}

std::string XprinFiles::copy(const Value& path, const std::string& into) {
  if (!folder_) return path.str();
  const FileSystem& files = analysis_.files();
  const fs::path from = normal_path(inputs_.folder() / path.str());
  fs::path to = fs::path(into) / from.filename();
  for (int twin = 1; copies_.contains((folder_->path() / to).string()); ++twin)
    to = fs::path(into) / fmt::format("{}_{}{}", from.stem().native(), twin, from.extension().native());
  Copy copy{.original = path};
  try {
    for (const fs::path& file : files.is_folder(from) ? files.files_under(from) : std::vector{from}) {
      const std::string text = files.read(file);
      copy.texts[folder_->write(file == from ? to : to / file.lexically_relative(from), text)] = text;
    }
  } catch (const Error& error) {
    throw Error(error.what(), path.place(), error.fix);
  }
  return copies_.emplace((folder_->path() / to).string(), std::move(copy)).first->first;
}

Value XprinFiles::source_of(const Value& path) const {
  const auto found = copies_.find(path.str());
  if (found == copies_.end()) return path;
  const FileSystem& files = analysis_.files();
  const auto& texts = found->second.texts;
  const bool has_other_files = files.is_folder(path.str()) && files.files_under(path.str()).size() != texts.size();
  const auto is_changed = [&](const auto& file) {
    return !files.exists(file.first) || files.read(file.first) != file.second;
  };
  return has_other_files || std::any_of(texts.begin(), texts.end(), is_changed) ? path : found->second.original;
}

doc::List XprinFiles::objects_at(const Value& path) const {
  const Value source = source_of(path);
  const auto output = outputs_.find(source.str());
  return output != outputs_.end() ? output->second : inputs_.all(source, "an input");
}

Value XprinFiles::document_at(const Value& path) const {
  return doc::load_document(analysis_.sources(), normal_path(inputs_.folder() / source_of(path).str()));
}

}  // namespace crosscheck::checks
