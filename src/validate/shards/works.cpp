#include "validate/shards/works.h"
#include "base/encoding.h"

namespace crosscheck::validate::shards {
namespace {

using checks::Outcome;
using checks::Work;
using doc::Value;

// A missing field reads as empty, so most need no room.
Value sparse_map(std::initializer_list<doc::Entry> entries) {
  Value map = Value::map();
  for (const auto& [key, value] : entries) {
    const bool is_set = value.is_number() || value.as_bool() || !value.str().empty() || !value.empty();
    if (is_set) map.set(key, value);
  }
  return map;
}

template <typename Enum>
Enum enum_up_to(Enum last, const Value& number) {
  if (number.as_int(-1) < 0 || number.as_int() > static_cast<int>(last))
    throw Error("a shard's report has a value out of range");
  return static_cast<Enum>(number.as_int());
}

std::size_t size_from(const Value& number) { return static_cast<std::uint32_t>(number.as_int()); }

Value write_repairs(const std::vector<Repair>& repairs, PlaceWriter& places) {
  Value rows = Value::list();
  for (const Repair& repair : repairs) {
    Value edits = Value::list();
    for (const Edit& edit : repair.edits)
      edits.push_back(Value::list({places.write(edit.origin), edit.former, edit.text}));
    rows.push_back(Value::list({repair.title, repair.is_safe, std::move(edits), repair.is_renaming}));
  }
  return rows;
}

std::vector<Repair> read_repairs(const Value& rows, const PlaceReader& places) {
  std::vector<Repair> repairs;
  for (const Value& row : rows.items()) {
    Repair& repair = repairs.emplace_back(
        Repair{.title = row.at(0).str(), .is_safe = row.at(1).as_bool(), .is_renaming = row.at(3).as_bool()});
    for (const Value& edit : row.at(2).items())
      repair.edits.push_back({places.read(edit.at(0)), edit.at(1).str(), edit.at(2).str()});
  }
  return repairs;
}

Value write_finding(const report::Finding& finding, PlaceWriter& places) {
  Value related = Value::list();
  for (const Related& other : finding.related)
    related.push_back(Value::list({other.message, places.write(other.origin), static_cast<int>(other.role)}));
  const std::optional<report::ObjectRef>& object = finding.object;
  const report::Excerpt& excerpt = *finding.excerpt;
  return sparse_map(
      {{"rules", Value::list_of(finding.rule_names())},
       {"severity", static_cast<int>(finding.severity)},
       {"message", finding.message},
       {"at", places.write(finding.origin)},
       // A line need not be UTF-8, which JSON must be.
       {"excerpt", Value::list({base64_encode(excerpt.line), excerpt.column, excerpt.length})},
       {"owner", finding.owner},
       {"fix", finding.fix},
       {"repairs", write_repairs(finding.repairs, places)},
       {"related", related},
       {"of",
        object ? Value::list_of({object->api_version, object->kind, object->namespace_name, object->name}) : Value()},
       {"path", finding.path},
       {"concern", finding.concern},
       {"cause", finding.cause ? Value::list_of({finding.cause->rule, finding.cause->message}) : Value()},
       {"detail", finding.detail},
       {"sensitive", finding.sensitive},
       {"waived", finding.waived},
       {"reason", finding.waiver_reason},
       {"examples", Value::list_of(finding.examples)}});
}

report::Finding read_finding(const Value& row, const PlaceReader& places) {
  report::Finding finding{.rules = report::rules_named(row["rules"].strings()),
                          .severity = enum_up_to(report::Severity::kError, row["severity"]),
                          .message = row["message"].str(),
                          .origin = places.read(row["at"]),
                          .fix = row["fix"].str(),
                          .repairs = read_repairs(row["repairs"], places),
                          .path = row["path"].str(),
                          .concern = row["concern"].str(),
                          .detail = row["detail"].str(),
                          .sensitive = row["sensitive"].as_bool(),
                          .owner = size_from(row["owner"]),
                          .excerpt = report::Excerpt{base64_decode(row["excerpt"].at(0).str()).value_or(""),
                                                     static_cast<int>(row["excerpt"].at(1).as_int()),
                                                     static_cast<int>(row["excerpt"].at(2).as_int())},
                          .waived = row["waived"].as_bool(),
                          .waiver_reason = row["reason"].str(),
                          .examples = row["examples"].strings()};
  if (finding.rules.empty()) throw Error("a shard's report has a finding with no rule");
  for (const Value& other : row["related"].items())
    finding.related.push_back(
        {places.read(other.at(1)), other.at(0).str(), enum_up_to(Related::Role::kUnfinishedWaiver, other.at(2))});
  if (const Value& cause = row["cause"]; !cause.is_null())
    finding.cause = std::make_shared<report::Cause>(report::Cause{cause.at(0).str(), cause.at(1).str()});
  if (const Value& object = row["of"]; !object.is_null())
    finding.object = {object.at(0).str(), object.at(1).str(), object.at(2).str(), object.at(3).str()};
  return finding;
}

Value write_outcome(const Outcome& outcome, PlaceWriter& places) {
  Value row = sparse_map({{"check", static_cast<int>(outcome.criterion)},
                          {"unchecked", !outcome.checked},
                          {"failed", outcome.failed},
                          {"accepted", outcome.is_accepted},
                          {"skipped", outcome.is_skipped},
                          {"restsOnInput", outcome.rests_on_input},
                          {"passesIf", outcome.passes_if}});
  for (const report::Finding& finding : outcome.findings)
    row.edit("findings").push_back(write_finding(finding, places));
  if (!outcome.polaris) return row;
  row.set("successes", outcome.polaris->successes);
  return row;
}

Outcome read_outcome(const Value& row, const PlaceReader& places) {
  Outcome outcome{.criterion = enum_up_to(report::CriterionId::kNone, row["check"]),
                  .checked = !row["unchecked"].as_bool(),
                  .failed = row["failed"].as_bool(),
                  .passes_if = row["passesIf"].str(),
                  .is_accepted = row["accepted"].as_bool(),
                  .is_skipped = row["skipped"].as_bool(),
                  .rests_on_input = row["restsOnInput"].as_bool()};
  for (const Value& finding : row["findings"].items()) outcome.findings.push_back(read_finding(finding, places));
  if (!row.has("successes")) return outcome;
  outcome.polaris = {.successes = size_from(row["successes"])};
  return outcome;
}

Value write_target(const report::Target& target) {
  Value row = Value::map({{"example", target.example},
                          {"composition", target.composition},
                          {"extra", target.extra},
                          {"madeUp", target.is_made_up}});
  for (const auto& [kind, count] : target.kinds) row.edit("kinds").set(kind, count);
  return row;
}

report::Target read_target(const Value& row) {
  report::Target target{.example = row["example"].str(),
                        .composition = row["composition"].str(),
                        .extra = row["extra"],
                        .is_made_up = row["madeUp"].as_bool()};
  for (const auto& [kind, count] : row["kinds"].entries()) target.kinds[kind] = static_cast<int>(count.as_int());
  return target;
}

}  // namespace

doc::Value write_work(const Work& work, PlaceWriter& places) {
  Value row = sparse_map({{"position", work.position},
                          {"target", work.target ? write_target(*work.target) : Value()},
                          {"unless", work.unless},
                          {"withSchema", work.with_schema},
                          {"onlyNew", work.only_new},
                          {"unaffected", work.is_unaffected}});
  for (const auto& [version, kind] : work.without_schema)
    row.edit("withoutSchema").push_back(Value::list_of({version, kind}));
  for (const auto& [composition, is_rendered] : work.compositions)
    row.edit("compositions").set(composition, is_rendered);
  for (const auto& [how, count] : work.ways_to_ready) row.edit("ready").set(how, count);
  for (const kcl::Version version : work.kcl_versions) row.edit("kcl").push_back(static_cast<int>(version));
  for (const checks::Claim& claim : work.claims)
    row.edit("claims").push_back(
        Value::list({claim.object, claim.owner, claim.example, write_finding(claim.finding, places)}));
  for (const Outcome& outcome : work.outcomes) row.edit("outcomes").push_back(write_outcome(outcome, places));
  return row;
}

Work read_work(const doc::Value& row, const PlaceReader& places) {
  Work work{.with_schema = size_from(row["withSchema"]),
            .unless = row["unless"].str(),
            .only_new = row["onlyNew"].as_bool(),
            .is_unaffected = row["unaffected"].as_bool(),
            .position = size_from(row["position"])};
  for (const Value& type : row["withoutSchema"].items())
    work.without_schema.emplace_back(type.at(0).str(), type.at(1).str());
  for (const auto& [how, count] : row["ready"].entries()) work.ways_to_ready[how] = static_cast<int>(count.as_int());
  for (const auto& [composition, is_rendered] : row["compositions"].entries())
    work.compositions[composition] = is_rendered.as_bool();
  if (row.has("target")) work.target = read_target(row["target"]);
  for (const Value& version : row["kcl"].items()) work.kcl_versions.insert(enum_up_to(kcl::kLatestVersion, version));
  for (const Value& claim : row["claims"].items())
    work.claims.push_back({claim.at(0).str(), claim.at(1).str(), claim.at(2).str(), read_finding(claim.at(3), places)});
  for (const Value& outcome : row["outcomes"].items()) work.outcomes.push_back(read_outcome(outcome, places));
  return work;
}

}  // namespace crosscheck::validate::shards
