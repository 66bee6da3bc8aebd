#include <algorithm>

#include "assist/links.h"
#include "assist/spot.h"
#include "doc/object.h"

namespace crosscheck::assist {
namespace {

constexpr std::string_view kCrossplaneApiGroup = "apiextensions.crossplane.io";
/// The root, `spec`, `pipeline` and the item.
constexpr std::size_t kChainToStep = 4;

/// The workspace's own, which has examples and resolved aliases, unless the document does not parse.
const workspace::Document& composition_at(const Query& query, Span document, const workspace::Document& sketched) {
  for (const workspace::Document& composition : query.analysis.workspace().compositions) {
    const std::size_t start = composition.value.origin().offset;
    if (composition.path == query.path && document.begin <= start && start < document.end) return composition;
  }
  return sketched;
}

/// Empty unless `chain` ends in a step's code.
std::optional<Spot> inline_code_spot(Query& query, const Code& code, const Chain& chain,
                                     const workspace::Document& composition, const compose::BoundStep& step) {
  const std::span<const Sketch* const> inside = std::span(chain).subspan(kChainToStep);
  if (inside.size() < 3 || inside[0]->key != "input" || !touches(chain.back()->span, code.cursor()))
    return std::nullopt;
  const auto input = [&] { return to_value(code, *inside[0]); };
  if (step.code.language == &compose::kKcl && inside.size() == 3 && inside[1]->key == "spec" &&
      inside[2]->key == "source" && (inside[2]->kind == Sketch::Kind::kBlockText || step.code.is_inline()))
    return kcl_spot(query, code_in(code, *inside[2]), {&composition}, input());
  if (step.code.language != &compose::kGoTemplating || inside[1]->key != "inline") return std::nullopt;
  if (inside[2]->key == "template") return template_spot(query, code_in(code, *inside[2]), {&composition}, input());
  if (inside[2]->key != "templates" || inside.size() != 4) return std::nullopt;
  Code joined;
  for (const Sketch& item : inside[2]->children) {
    const Code part = code_in(code, item);
    joined.append(part, {0, part.text().size()}, &item == inside[3]);
    joined.append("---\n");
  }
  return template_spot(query, joined, {&composition}, input());
}

Spot composition_spot(Query& query, const Code& code, const Chain& chain, Span document) {
  query.sketched = {to_value(code, *chain.front()), query.path};
  const workspace::Document& composition = composition_at(query, code.in_file(document), query.sketched);
  compose::BoundComposition steps;
  const compose::BoundStep* step = nullptr;
  if (chain.size() >= kChainToStep && chain[1]->key == "spec" && chain[2]->key == "pipeline") {
    steps = workspace::bind_composition(query.analysis.workspace(), query.analysis.renderer().binder(), composition);
    const auto position = static_cast<std::size_t>(chain[3] - chain[2]->children.data());
    if (position < steps.size()) step = &steps[position];
  }
  std::optional<Spot> inner = step == nullptr ? std::nullopt : inline_code_spot(query, code, chain, composition, *step);
  if (!inner) inner = patch_spot(query, code, chain, composition);
  if (inner) return *std::move(inner);
  Spot spot = object_spot(query, code, chain);
  link_composition(query, chain, composition, step, spot);
  return spot;
}

/// Whether the key declares a field: a property of a schema, or a part of an environment.
bool declares_field(const Chain& chain, const doc::Value& type) {
  if (doc::is_kind(type, kCrossplaneApiGroup, "EnvironmentConfig")) return chain.size() > 2 && chain[1]->key == "data";
  return chain[chain.size() - 2]->key == "properties";
}

}  // namespace

Spot yaml_spot(Query& query, const Code& code) {
  const Span document = document_at_cursor(code);
  const Sketch root = sketch_of(code, document);
  const Chain chain = chain_to(root, code.cursor());
  if (chain.size() < 2) return {};
  const doc::Value type = type_of(root);
  if (doc::is_kind(type, kCrossplaneApiGroup, "Composition")) return composition_spot(query, code, chain, document);

  const Sketch& node = *chain.back();
  if (query.asks(Question::kReferences) && touches(node.key_span, code.cursor()) && declares_field(chain, type)) {
    Field declared{.name = std::string(node.key)};
    declared.content.set_slot(code.origin(node.key_span.begin));
    return {.span = code.in_file(node.key_span), .fields = {std::move(declared)}};
  }
  Spot spot = object_spot(query, code, chain);
  if (schema::Xrd::is_xrd(type)) {
    const bool is_own_name = chain.size() == 3 && chain[1]->key == "metadata" && node.key == "name";
    if (is_own_name || (chain.size() == 4 && node.key == "kind")) link_xrd(query, to_value(code, root), spot);
  } else if (!type.is_null()) {
    link_example(query, chain, {to_value(code, root), query.path}, spot);
  }
  return spot;
}

}  // namespace crosscheck::assist
