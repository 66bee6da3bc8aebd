#include <algorithm>
#include <set>

#include "assist/describe.h"
#include "assist/spot.h"
#include "doc/object.h"
#include "schema/definition.h"

namespace crosscheck::assist {
namespace {

/// The fields of the map or the list at `chain[last]`, or those that the scalar there is.
Fields fields_along(Query& query, const Chain& chain, std::size_t last) {
  Fields fields;
  for (std::size_t i = 0; i <= last; ++i) {
    if (i > 0)
      fields =
          query.fields.part(fields, chain[i - 1]->kind == Sketch::Kind::kMap ? key_step(chain[i]->key) : any_step());
    const doc::Value type = type_of(*chain[i]);
    // A function's input is no object of a cluster, so no schema need be sought.
    if (compose::builtin_for_input(type) == nullptr) fields = query.fields.map_at(std::move(fields), type);
  }
  return fields;
}

std::vector<Candidate> key_candidates(Query& query, const Fields& holders, const Sketch& map, const Sketch& entry) {
  Fields fields = query.fields.parts(holders);
  std::erase_if(fields, [&](const Field& field) {
    return std::any_of(map.children.begin(), map.children.end(),
                       [&](const Sketch& other) { return &other != &entry && other.key == field.name; });
  });
  std::vector<Candidate> candidates = field_candidates(query.sources(), fields);
  if (entry.has_colon || entry.is_quoted) return candidates;
  for (Candidate& candidate : candidates) {
    const auto has_parts = [&](const Field& field) { return field.name == candidate.label && field.has_parts(); };
    candidate.insertion += std::any_of(fields.begin(), fields.end(), has_parts) ? ":" : ": ";
  }
  return candidates;
}

/// The `apiVersion`s or the `kind`s of the repository's XRDs that fit the other one, if `map` has it.
std::vector<Candidate> type_candidates(const Query& query, const Sketch& map, bool wants_kind) {
  const std::string_view other = map[wants_kind ? "apiVersion" : "kind"].text;
  std::set<std::string> names;
  for (const workspace::XrdDocument& document : query.analysis.workspace().xrds) {
    for (const auto& definition : document.xrd.definitions()) {
      const std::string api_version = definition->group + "/" + definition->version;
      if (definition->served && (other.empty() || other == (wants_kind ? api_version : definition->kind)))
        names.insert(wants_kind ? definition->kind : api_version);
    }
  }
  std::vector<Candidate> candidates;
  candidates.reserve(names.size());
  for (const std::string& name : names) candidates.push_back({name, Candidate::Kind::kValue, name});
  return candidates;
}

Spot type_spot(Query& query, const Code& code, const Sketch& map, const Sketch& entry) {
  Spot spot{.span = code.in_file(entry.span)};
  if (query.asks(Question::kCompletion)) {
    spot.candidates = type_candidates(query, map, entry.key == "kind");
  } else if (const doc::Value type = type_of(map); compose::builtin_for_input(type) == nullptr) {
    spot.fields = query.fields.object(type);
    if (const schema::Xrd* xrd = query.analysis.xrd_of(type, query.path)) {
      const doc::Value& kind =
          xrd->document()["spec"][xrd->kind() == doc::kind_of(type) ? "names" : "claimNames"]["kind"];
      add_place(spot.definitions, query.sources(), kind.origin(), kind.str());
    }
  }
  return spot;
}

}  // namespace

Spot object_spot(Query& query, const Code& code, const Chain& chain) {
  if (chain.size() < 2) return {};
  const Sketch& node = *chain.back();
  const Sketch& holder = *chain[chain.size() - 2];
  const bool completes = query.asks(Question::kCompletion);
  if (node.key.empty() || !touches(node.key_span, code.cursor())) {
    if (node.kind != Sketch::Kind::kScalar) return {};
    if (node.key == "kind" || node.key == "apiVersion") {
      // A reference may have a `kind` whose values the schema lists.
      const bool is_object = chain.size() == 2 || !holder["apiVersion"].text.empty();
      if (is_object) return type_spot(query, code, holder, node);
    }
    Spot spot{.span = code.in_file(node.span), .fields = fields_along(query, chain, chain.size() - 1)};
    if (completes)
      spot.candidates = value_candidates(spot.fields, node.is_quoted ? Spelling::kInQuotes : Spelling::kYaml);
    return spot;
  }
  const Fields holders = fields_along(query, chain, chain.size() - 2);
  Spot spot{.span = code.in_file(node.key_span), .fields = query.fields.part(holders, key_step(node.key))};
  if (holder.is_lone_word() && std::none_of(holders.begin(), holders.end(), std::mem_fn(&Field::has_parts))) {
    spot.fields = holders;
    if (completes) spot.candidates = value_candidates(holders, node.is_quoted ? Spelling::kInQuotes : Spelling::kYaml);
  } else if (completes) {
    spot.candidates = key_candidates(query, holders, holder, node);
  }
  return spot;
}

}  // namespace crosscheck::assist
