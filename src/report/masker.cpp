#include "report/masker.h"

#include <algorithm>
#include <cctype>

#include "base/carryover.h"
#include "base/text.h"
#include "base/unicode.h"
#include "doc/rename.h"
#include "doc/yaml.h"
#include "report/file_changes.h"
#include "secrets/names.h"
#include "secrets/secret_text.h"

namespace crosscheck::report {
namespace {

/// A shorter value from another line may be in a message by chance.
constexpr std::size_t kShortestCopy = 6;

bool is_word_byte(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0; }

// `parts` lie in `text`, and may overlap.
std::string without_parts(std::string_view text, std::vector<std::string_view> parts) {
  std::sort(parts.begin(), parts.end(), [](std::string_view a, std::string_view b) { return a.data() < b.data(); });
  std::string kept;
  std::size_t at = 0;
  for (const std::string_view part : parts) {
    if (part.data() >= text.data() + text.size()) break;
    const auto start = static_cast<std::size_t>(part.data() - text.data());
    if (start > at || kept.empty())
      kept.append(text.substr(at, start - std::min(at, start))).append(secrets::kRedacted);
    at = std::max(at, std::min(start + part.size(), text.size()));
  }
  return kept.append(text.substr(at));
}

void add_copies(std::string_view text, std::string_view secret, std::vector<std::string_view>& copies) {
  for (std::size_t at = secret.empty() ? text.size() : text.find(secret); at < text.size();
       at = text.find(secret, at + 1)) {
    const std::size_t end = at + secret.size();
    const bool is_whole = (at == 0 || !is_word_byte(text[at - 1])) && (end == text.size() || !is_word_byte(text[end]));
    if (is_whole || secret.size() >= 2 * kShortestCopy) copies.push_back(text.substr(at, secret.size()));
  }
}

// As in `secretKey: password`: the name of a field, which messages need to say.
bool is_field_name(std::string_view value) {
  return secrets::is_sensitive_name(value) &&
         std::all_of(value.begin(), value.end(), [](unsigned char c) { return std::isalpha(c) != 0; });
}

// As in `secretKey: endpoint`: a plain word that the document also has where it is no secret.
bool is_public_word(std::string_view value, std::string_view document, const std::vector<std::string_view>& secrets) {
  if (!std::all_of(value.begin(), value.end(), [](unsigned char c) { return std::isalpha(c) != 0; })) return false;
  std::vector<std::string_view> copies;
  add_copies(document, value, copies);
  return std::ssize(copies) > std::count(secrets.begin(), secrets.end(), value);
}

bool is_all_secret(const Finding& finding) {
  return finding.sensitive || (finding.object && finding.object->kind == "Secret");
}

std::size_t token_length(std::string_view rest) {
  if (rest.empty()) return 0;
  if (rest[0] == '"' || rest[0] == '\'') return std::min(rest.find(rest[0], 1), rest.size() - 1) + 1;
  return std::max<std::size_t>(1, std::find_if_not(rest.begin(), rest.end(), is_word_byte) - rest.begin());
}

}  // namespace

secrets::Syntax Masker::syntax_of(FileId file) const {
  return file != 0 && sources_.name(file).ends_with(".k") ? secrets::Syntax::kKcl : secrets::Syntax::kYaml;
}

const Masker::Known& Masker::secrets_around(Origin outermost) {
  const std::string_view text = sources_.text(outermost.file);
  const auto [starts, is_new_file] = document_starts_.try_emplace(outermost.file, std::vector<std::uint32_t>{0});
  if (is_new_file) {
    for (const doc::YamlChunk& chunk : doc::split_yaml_stream(text)) starts->second.push_back(chunk.offset);
  }
  const auto next = std::upper_bound(starts->second.begin(), starts->second.end(), outermost.offset);
  const std::uint32_t start = *std::prev(next);
  const auto [document, is_new] = documents_.try_emplace({outermost.file, start});
  if (is_new) {
    const std::size_t end = next == starts->second.end() ? text.size() : *next;
    const std::string_view written = text.substr(start, end - start);
    Known& known = document->second;
    const auto key = [&] {
      return Carryover::Key{"secrets " + sources_.name(outermost.file), std::to_string(outermost.file),
                            std::to_string(start)};
    };
    known.secrets = *carried<Parts>(key, [&] { return secrets::named_secrets(written, syntax_of(outermost.file)); });
    for (const std::string_view secret : known.secrets) {
      if (secret.size() >= kShortestCopy && !is_field_name(secret) && !is_public_word(secret, written, known.secrets))
        known.telling.insert(secret);
    }
  }
  return document->second;
}

Masker::Parts Masker::secrets_on(std::string_view line, Origin outermost) {
  Parts parts;
  for (const std::string_view secret : secrets_around(outermost).secrets) {
    if (secret.data() >= line.data() && secret.data() < line.data() + line.size()) parts.push_back(secret);
  }
  return parts;
}

Masker::Parts Masker::copies_in(std::string_view text, const Finding& about) {
  Parts copies = secrets::shaped_secrets(text);
  const auto add_from = [&](Origin origin, bool is_at_fault) {
    const Origin place = sources_.outermost(origin);
    if (!place || secrets_around(place).secrets.empty()) return;
    for (const std::string_view secret : secrets_around(place).telling) add_copies(text, secret, copies);
    if (!is_at_fault) return;
    // A parser may quote any piece of the value that it stumbled on.
    for (const std::string_view secret : secrets_on(sources_.locate(place).line_text, place)) {
      if (is_field_name(secret) && has_substring(about.path, secret)) continue;
      add_copies(text, secret, copies);
      const std::string_view bare = secret.substr(std::min(secret.find_first_not_of("*&!"), secret.size()));
      add_copies(text, bare.substr(0, bare.find_first_of(" :,")), copies);
    }
  };
  add_from(about.origin, true);
  add_from(about.value_origin, true);
  add_from(about.input, false);
  for (const Related& related : about.related) add_from(related.origin, false);
  for (const Origin input : inputs_) add_from(input, false);
  // A printed dict.
  if (has_substring(text, "': '") || has_substring(text, "\": \"") || has_substring(text, "\":\"")) {
    for (const std::string_view secret : secrets::named_secrets(text, secrets::Syntax::kKcl)) copies.push_back(secret);
  }
  return copies;
}

std::string Masker::masked(std::string_view text, const Finding& about) {
  return text.empty() ? std::string() : without_parts(text, copies_in(text, about));
}

std::string Masker::masked_lines(std::string_view lines, const Finding& about) {
  Parts parts = secrets::named_secrets(lines, syntax_of(sources_.outermost(about.origin).file));
  for (const std::string_view copy : copies_in(lines, about)) parts.push_back(copy);
  return without_parts(lines, std::move(parts));
}

Excerpt Masker::excerpt_of(const Finding& finding) {
  const Origin origin = sources_.outermost(finding.origin);
  if (!origin) return {};
  const std::string_view line = sources_.locate(origin).line_text;
  const auto at = std::min<std::size_t>(sources_.text(origin.file).data() + origin.offset - line.data(), line.size());
  const std::string_view rest = line.substr(at);
  Excerpt excerpt{.length = static_cast<int>(count_code_points(rest.substr(0, token_length(rest))))};
  // A secret's name that is misspelt still has the secret beside it.
  if (is_all_secret(finding) || secrets::is_secret_name(doc::name_offered_by(finding.fix))) return excerpt;
  Parts parts = secrets_on(line, origin);
  for (const std::string_view secret : secrets::shaped_secrets(line)) parts.push_back(secret);
  excerpt.line = without_parts(line, parts);
  excerpt.column = static_cast<int>(count_code_points(without_parts(line.substr(0, at), parts))) + 1;
  return excerpt;
}

void Masker::mask(Finding& finding) {
  if (finding.excerpt) return;
  finding.excerpt = excerpt_of(finding);
  finding.message = masked(finding.message, finding);
  finding.fix = masked(finding.fix, finding);
  if (finding.cause)
    finding.cause = std::make_shared<Cause>(Cause{finding.cause->rule, masked(finding.cause->message, finding)});
  // A key may be a secret too.
  if (!has_substring(finding.message, finding.path)) finding.path = masked(finding.path, finding);
  if (!finding.detail.empty()) finding.detail = masked_lines(finding.detail, finding);
  for (Related& related : finding.related) related.message = masked(related.message, finding);
  // A masked edit would write the mask, so a repair is kept whole or not at all.
  const auto shows_secret = [&](const Edit& edit) {
    if (std::none_of(edit.former.begin(), edit.former.end(), is_word_byte) &&
        std::none_of(edit.text.begin(), edit.text.end(), is_word_byte))
      return false;
    const std::string_view former = sources_.text(edit.origin.file).substr(edit.origin.offset, edit.former.size());
    const Parts& secrets = secrets_around(edit.origin).secrets;
    return is_all_secret(finding) || masked(edit.former, finding) != edit.former ||
           masked(edit.text, finding) != edit.text ||
           std::any_of(secrets.begin(), secrets.end(), [&](std::string_view secret) {
             return secret.data() < former.data() + former.size() && former.data() < secret.data() + secret.size();
           });
  };
  for (const Repair& repair : std::exchange(finding.repairs, {})) {
    std::optional<Repair> placed = in_outermost_files(repair, sources_);
    if (!placed || masked(placed->title, finding) != placed->title ||
        std::any_of(placed->edits.begin(), placed->edits.end(), shows_secret))
      continue;
    // What is only a warning may work as it is.
    placed->is_safe = placed->is_safe && finding.severity == Severity::kError;
    finding.repairs.push_back(*std::move(placed));
  }
}

}  // namespace crosscheck::report
