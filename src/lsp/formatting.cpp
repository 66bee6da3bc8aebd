#include <algorithm>

#include "base/text.h"
#include "checks/reformat.h"
#include "lsp/answers.h"

namespace crosscheck::lsp {
namespace {

// The whole lines from the first that differs to the last, so that the cursor and the marks elsewhere stay.
doc::Value edit_between(const Locator::File& file, std::string_view after) {
  const std::string_view before = file.text;
  const auto same = std::mismatch(before.begin(), before.end(), after.begin(), after.end()).first - before.begin();
  const std::size_t begin = before.substr(0, same).rfind('\n') + 1;
  const std::string_view removed = before.substr(begin);
  const std::string_view added = after.substr(begin);
  const auto alike =
      std::mismatch(removed.rbegin(), removed.rend(), added.rbegin(), added.rend()).first - removed.rbegin();
  const std::size_t line_end = removed.find('\n', removed.size() - alike);
  const std::size_t kept = line_end == std::string_view::npos ? 0 : removed.size() - line_end - 1;
  return doc::Value::map(
      {{"range", file.lines.range_of(begin, before.size() - kept)}, {"newText", added.substr(0, added.size() - kept)}});
}

}  // namespace

doc::Value answer_formatting(const Question& question) {
  if (question.path.extension() != ".k") return {};
  // `kcl fmt` trusts each `.editorconfig` above the file, which the checks must not come to do. And what it parses has
  // no place among the revision's results.
  const Carryover::Use apart(nullptr);
  Sources sources(question.analysis.files().over(question.snapshot.store));
  const std::optional<kcl::Version> version = question.analysis.named_kcl_version();
  const checks::Reformatted result =
      checks::reformat(sources, {question.path}, version ? std::string(kcl::to_string(*version)) : "").at(0);
  // The diagnostics say why.
  if (!result.faults.empty()) return {};
  if (!result.fails_check) return doc::Value::list();
  const bool has_crlf = has_substring(question.file.text, "\r\n");
  return doc::Value::list(
      {edit_between(question.file, has_crlf ? replace_all(result.text, "\n", "\r\n") : result.text)});
}

}  // namespace crosscheck::lsp
