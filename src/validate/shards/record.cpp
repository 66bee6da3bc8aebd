#include "validate/shards/record.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file_system.h"
#include "base/text.h"
#include "doc/json.h"
#include "validate/shards/inputs.h"
#include "validate/shards/works.h"

namespace crosscheck::validate::shards {
namespace {

using doc::Value;

constexpr const char* kRunAgain = "run every shard again, on one commit and with the same arguments";

std::uint64_t number_of(Shard shard) { return shard.index == 0 ? shard.count : shard.index; }

std::string checksum_of(Value record) {
  record.erase("checksum");
  return short_digest(doc::to_json(record));
}

// What is the same in every shard's evidence.
Value write_common(const Evidence& evidence) {
  Value tools = Value::map();
  for (const policy::Gates::ToolRules& tool : evidence.gates.tools) tools.set(tool.name, tool.rule_count);
  return Value::map({{"plan", evidence.plan},
                     {"tools", tools},
                     {"gatesOnScore", evidence.gates.gates_on_score},
                     {"remarks", Value::list_of(evidence.remarks)},
                     {"skipped", evidence.skipped},
                     {"changedSince", evidence.changed_since},
                     {"examples", evidence.examples}});
}

Evidence read_common(const Value& common) {
  Evidence evidence{.plan = common["plan"].str(),
                    .gates = {.gates_on_score = common["gatesOnScore"].as_bool()},
                    .remarks = common["remarks"].strings(),
                    .skipped = common["skipped"],
                    .changed_since = common["changedSince"].str(),
                    .examples = static_cast<std::size_t>(common["examples"].as_int())};
  for (const auto& [name, count] : common["tools"].entries())
    evidence.gates.tools.push_back({name, static_cast<std::size_t>(count.as_int())});
  return evidence;
}

Value write_terms(const report::Terms& terms) {
  Value written = Value::map(
      {{"failOn", report::severity_name(terms.gate.fail_on)}, {"allowUnchecked", terms.gate.allow_unchecked}});
  if (!terms.baseline) return written;
  written.set("baseline", Value::map({{"path", normal_path(terms.baseline->path()).native()},
                                      {"directory", normal_path(".").native()},
                                      {"content", terms.baseline->document()}}));
  return written;
}

report::Terms read_terms(const Value& written) {
  report::Terms terms{{report::severity_named(written["failOn"].str()).value_or(report::Severity::kError),
                       written["allowUnchecked"].as_bool()}};
  if (const Value& baseline = written["baseline"]; baseline.is_map())
    terms.baseline.emplace(baseline["content"], baseline["path"].str(), baseline["directory"].str());
  return terms;
}

struct Part {
  std::string file;
  Value record;

  std::int64_t number() const { return record["index"].as_int(); }
  std::int64_t count() const { return record["count"].as_int(); }
};

Part read_part(const FileSystem& files, const fs::path& path, std::string_view program) {
  const std::string file = path == "-" ? "standard input" : display_path(path);
  const char* const how = "make one with `crosscheck validate --shard I/N --format json=FILE`";
  const std::optional<Value> report = doc::try_parse_json(files.read_text(path));
  if (!report) throw Error(file + " is not the report of a shard: it is not JSON, or is cut short", {}, how);
  Part part{file, (*report)["shard"]};
  if (!part.record["program"].is_string()) throw Error(file + " is not the report of a shard", {}, how);
  if (part.record["program"] != program) {
    throw Error(fmt::format("{} is from crosscheck {}, and this is {}", file, part.record["program"].str(), program),
                {}, "use one version for the shards and the merge");
  }
  if (part.record["checksum"] != checksum_of(part.record) || part.number() < 1 || part.number() > part.count())
    throw Error(file + " has been changed since its shard wrote it", {}, "run that shard again");
  return part;
}

// The first key that one map lacks or that differs.
std::optional<std::string> first_difference(const Value& a, const Value& b) {
  for (const auto& [key, value] : a.entries()) {
    if (b[key] != value) return key;
  }
  for (const doc::Entry& entry : b.entries()) {
    if (!a.has(entry.key)) return entry.key;
  }
  return std::nullopt;
}

[[noreturn]] void fail_as_different(const Part& a, const Part& b, std::string_view what) {
  throw Error(fmt::format("{} and {} are not of one run: {}", a.file, b.file, what), {}, kRunAgain);
}

void require_same_run(const Part& a, const Part& b) {
  if (a.count() != b.count())
    fail_as_different(a, b, fmt::format("one is of {} shards and the other of {}", a.count(), b.count()));
  if (const auto flag = first_difference(a.record["options"], b.record["options"]))
    fail_as_different(a, b, fmt::format("the option {} differs", *flag));
  if (const auto file = first_difference(a.record["inputs"], b.record["inputs"])) {
    const bool in_both = a.record["inputs"].has(*file) && b.record["inputs"].has(*file);
    fail_as_different(a, b,
                      fmt::format(fmt::runtime(in_both ? "the input {} differs" : "only one has the input {}"), *file));
  }
}

void require_one_run(const std::vector<Part>& parts) {
  std::map<std::string, const Part*> readers;
  for (const Part& part : parts) {
    require_same_run(parts[0], part);
    for (const auto& [file, digest] : part.record["alsoRead"].entries()) {
      const Part& first = *readers.try_emplace(file, &part).first->second;
      if (first.record["alsoRead"][file] != digest)
        fail_as_different(first, part, fmt::format("the input {} differs", file));
    }
    if (part.record["common"] != parts[0].record["common"])
      fail_as_different(parts[0], part, "they had different things to check, or different rules");
  }
}

// `parts` are in order.
void require_each_once(const std::vector<Part>& parts) {
  constexpr std::size_t kMostNamed = 10;
  const std::int64_t count = parts[0].count();
  std::set<std::int64_t> present;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (present.insert(parts[i].number()).second) continue;
    throw Error(fmt::format("shard {} of {} is given twice: {} and {}", parts[i].number(), count, parts[i - 1].file,
                            parts[i].file),
                {}, parts[i].number() == count ? "0/N and N/N are the same shard" : "");
  }
  const auto absent = static_cast<std::size_t>(count) - parts.size();
  if (absent == 0) return;
  std::vector<std::string> missing;
  for (std::int64_t number = 1; missing.size() < std::min(absent, kMostNamed); ++number) {
    if (!present.contains(number)) missing.push_back(std::to_string(number));
  }
  if (absent > kMostNamed) missing.emplace_back("...");
  throw Error(fmt::format("{} {} of {} {} missing", absent == 1 ? "shard" : "shards", join(missing, ", "), count,
                          absent == 1 ? "is" : "are"),
              {}, "give the report of every shard, those that failed too");
}

}  // namespace

std::string name_of(Shard shard) { return fmt::format("shard {} of {}", number_of(shard), shard.count); }

doc::Value make_record(const ShardRun& run, const report::Terms& terms, const Evidence& evidence,
                       const workspace::Workspace& workspace) {
  Value options = Value::map();
  for (const auto& [flag, value] : run.flags) {
    if (!value.empty()) options.set(flag, short_digest(value));
  }
  PlaceWriter places(*workspace.sources);
  Value works = Value::list();
  for (const checks::Work& work : evidence.works) works.push_back(write_work(work, places));
  const Inputs inputs = digest_inputs(workspace);
  Value record =
      Value::map({{"index", std::size_t{number_of(run.shard)}},
                  {"count", std::size_t{run.shard.count}},
                  {"program", run.program},
                  {"options", options},
                  {"terms", write_terms(terms)},
                  {"inputs", inputs.listed},
                  {"alsoRead", inputs.read},
                  {"common", write_common(evidence)},
                  {"facts", Value::list_of({evidence.facts.begin(), evidence.facts.end()})},
                  {"formerFacts", Value::list_of({evidence.former_facts.begin(), evidence.former_facts.end()})},
                  {"works", works},
                  {"lines", places.lines()}});
  // Summed as it will be read: writing mends text that is not UTF-8.
  record.set("checksum", checksum_of(doc::parse_json(doc::to_json(record))));
  return record;
}

Whole join_reports(const std::vector<std::filesystem::path>& reports, std::string_view program, Sources& sources) {
  if (reports.empty()) throw Error("found no report to merge");
  std::vector<Part> parts;
  parts.reserve(reports.size());
  for (const fs::path& report : reports) parts.push_back(read_part(sources.files(), report, program));
  std::stable_sort(parts.begin(), parts.end(), [](const Part& a, const Part& b) { return a.number() < b.number(); });
  require_one_run(parts);
  require_each_once(parts);

  std::vector<Value> lines;
  for (const Part& part : parts)
    lines.insert(lines.end(), part.record["lines"].items().begin(), part.record["lines"].items().end());
  const PlaceReader places(lines, sources);
  Evidence evidence = read_common(parts[0].record["common"]);
  for (const Part& part : parts) {
    for (std::string& fact : part.record["facts"].strings()) evidence.facts.insert(std::move(fact));
    for (std::string& fact : part.record["formerFacts"].strings()) evidence.former_facts.insert(std::move(fact));
    for (const Value& row : part.record["works"].items()) evidence.works.push_back(read_work(row, places));
  }
  std::stable_sort(evidence.works.begin(), evidence.works.end(),
                   [](const checks::Work& a, const checks::Work& b) { return a.position < b.position; });
  return {std::move(evidence), read_terms(parts[0].record["terms"])};
}

}  // namespace crosscheck::validate::shards
