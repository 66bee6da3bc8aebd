// What reads source text by hand beside the parsers: the search for secrets, and the edit of a YAML string as written.

#include "fuzz/target.h"

#include "base/text.h"
#include "doc/path.h"
#include "doc/written_string.h"
#include "doc/yaml.h"
#include "secrets/mask.h"
#include "secrets/source_lines.h"

namespace crosscheck::fuzz {
namespace {

void require_parts_of(std::string_view text, const std::vector<std::string_view>& parts) {
  for (const std::string_view part : parts)
    require(part.data() >= text.data() && part.data() + part.size() <= text.data() + text.size(),
            "a secret is a part of its text");
}

/// Renames the first `old` in the string at `path`.
void try_editing(std::string_view host, const doc::Path& path, const doc::Value& string) {
  const std::size_t at = string.str().find("old");
  if (at == std::string::npos) return;
  const std::optional<Edit> edit =
      doc::edit_as_written({{1, static_cast<std::uint32_t>(at)}, "old", "newer"}, string, host);
  // An edit applies only where the file has its former text.
  if (!edit || edit->origin.offset > host.size() || !host.substr(edit->origin.offset).starts_with(edit->former)) return;
  const doc::Value edited =
      doc::parse_yaml_document(std::string(host).replace(edit->origin.offset, edit->former.size(), edit->text));
  const doc::Value* found = doc::find_at(edited, path);
  require(found != nullptr && found->str() == std::string(string.str()).replace(at, 3, "newer"),
          "an edit as written is that edit of the string");
}

}  // namespace

void try_input(std::string_view input) {
  require_parts_of(input, secrets::named_secrets(input, secrets::Syntax::kYaml));
  require_parts_of(input, secrets::named_secrets(input, secrets::Syntax::kKcl));
  for (const std::string_view line : split_lines(input)) require_parts_of(line, secrets::shaped_secrets(line));

  doc::Value document;
  if (!accepts([&] { document = doc::parse_yaml_document(input, 1); })) return;
  const secrets::Mask mask({&document});
  mask.apply(document);
  mask.scrub(input);
  doc::for_each_value(document,
                      [&](const doc::Path& path, const doc::Value& value) { try_editing(input, path, value); });
}

}  // namespace crosscheck::fuzz
