// The editor's readers of unfinished YAML and KCL. `@` marks the cursor.

#include "fuzz/target.h"

#include "assist/kcl_repair.h"
#include "assist/sketch.h"

namespace crosscheck::fuzz {
namespace {

void require_inside(const assist::Sketch& sketch, const assist::Code& code) {
  for (const assist::Span span : {sketch.span, sketch.key_span})
    require(span.begin <= span.end && span.end <= code.text().size(), "a node lies inside its text");
  for (const assist::Sketch& child : sketch.children) require_inside(child, code);
}

void try_repairing(const assist::Code& code, std::size_t file_size) {
  const assist::RepairedKcl repaired = assist::parse_around_cursor(code, kcl::kLatestVersion);
  require(repaired.code.origin(repaired.code.cursor()).offset <= file_size, "the cursor stays inside the file");
}

}  // namespace

void try_input(std::string_view input) {
  const std::size_t cursor = input.find('@');
  if (cursor == std::string_view::npos) return;
  Sources sources;
  assist::Code code(sources, sources.add("input", std::string(input).erase(cursor, 1)));
  code.set_cursor(cursor);
  try_repairing(code, input.size());
  const assist::Sketch sketch = assist::sketch_of(code, assist::document_at_cursor(code));
  require_inside(sketch, code);
  assist::to_value(code, sketch);
  const assist::Chain chain = assist::chain_to(sketch, cursor);
  if (!chain.empty()) try_repairing(assist::code_in(code, *chain.back()), input.size());
}

}  // namespace crosscheck::fuzz
