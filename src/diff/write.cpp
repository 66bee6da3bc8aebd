#include "diff/write.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/line_diff.h"
#include "base/text.h"
#include "doc/json.h"
#include "report/write.h"

namespace crosscheck::diff {
namespace {

constexpr std::size_t kMostMembersShown = 10;

std::string object_title(const doc::Value& object) {
  const std::string& space = object["namespace"].str();
  return fmt::format("{}/{}{}", object["kind"].str(), space.empty() ? "" : space + '/', object["name"].str());
}

// Empty where Flux has no part.
std::string cluster_summary(const doc::Value& document) {
  if (document["clusters"].empty()) return {};
  const doc::Value& counts = document["summary"]["objects"];
  std::string text =
      fmt::format("Objects in {}: {} added, {} changed, {} pruned", count_of(document["clusters"].size(), "cluster"),
                  counts["added"].as_int(), counts["changed"].as_int(), counts["pruned"].as_int());
  for (const char* rare : {"moved", "held", "orphaned"}) {
    if (counts[rare] != 0) text += fmt::format(", {} {}", counts[rare].as_int(), rare);
  }
  return text + ".\n";
}

std::string summary_line(const doc::Value& document) {
  const doc::Value& summary = document["summary"];
  return fmt::format(
      "{} of {} changed since {}. Resources: {} added, {} changed, {} removed. {} destructive, {} unchecked.",
      summary["changedXrs"].as_int(), count_of(document["targets"].size(), "XR"), document["base"].str(),
      summary["added"].as_int(), summary["changed"].as_int(), summary["removed"].as_int(),
      summary["destructive"].as_int(), summary["unchecked"].as_int());
}

std::string group_title(const doc::Value& group) {
  const std::size_t count = group["resources"].size();
  return fmt::format("{} {}{}", group["kind"].str(), group["action"].str(),
                     count == 1 ? "" : fmt::format(" in {} XRs", count));
}

std::string field_lines(const doc::Value& field) {
  const std::string path = field["path"].str() + (field.has("atCreation") ? " (at creation)" : "");
  const std::string& before = field["before"].str();
  const std::string& after = field["after"].str();
  if (before != after && has_substring(before, "\n") && has_substring(after, "\n")) {
    const std::string lines = unified_line_diff(before, after, "before", "after");
    return fmt::format("  {}:\n{}", path, lines.substr(lines.find("\n@@") + 1));
  }
  std::string lines;
  if (field.has("before")) lines += fmt::format("- {}: {}\n", path, doc::to_json(field["before"]));
  if (field.has("after")) lines += fmt::format("+ {}: {}\n", path, doc::to_json(field["after"]));
  return lines;
}

// In the notation of a unified diff.
std::string group_lines(const doc::Value& group) {
  const std::string& action = group["action"].str();
  const char presence = action == "added" ? '+' : '-';
  const char sign = action == "changed" ? '#' : presence;
  const doc::Value& members = group["resources"];
  std::string lines;
  for (std::size_t i = 0; i < members.size() && i < kMostMembersShown; ++i) {
    const doc::Value& member = members.at(i);
    lines += fmt::format("{} {} (key {}) of {} in {}\n", sign, member["object"]["name"].str(), member["key"].str(),
                         object_title(member["xr"]), member["source"].str());
  }
  if (members.size() > kMostMembersShown)
    lines += fmt::format("{} and {} more\n", sign, members.size() - kMostMembersShown);
  for (const doc::Value& field : group["fields"].items()) lines += field_lines(field);
  return lines;
}

/// A heading, and lines in the notation of a unified diff.
struct Section {
  std::string title;
  std::string lines;
  bool deletes = false;
};

std::string object_lines(const doc::Value& change) {
  static const std::map<std::string, char> kSigns = {{"pruned", '-'}, {"added", '+'}, {"changed", '#'}};
  const auto sign = kSigns.find(change["action"].str());
  std::string lines =
      fmt::format("{} {}{}\n", sign == kSigns.end() ? '!' : sign->second, object_title(change["object"]),
                  change.has("cause") ? ": " + change["cause"].str() : "");
  for (const doc::Value& field : change["fields"].items()) lines += field_lines(field);
  return lines;
}

// What is deleted comes first.
std::vector<Section> sections_of(const doc::Value& document) {
  std::vector<Section> sections;
  for (const doc::Value& cluster : document["clusters"].items()) {
    for (const doc::Value& change : cluster["objects"].items()) {
      const std::string& action = change["action"].str();
      const std::string title =
          fmt::format("In {}, {} {} {}", cluster_title(cluster["name"].str()), action,
                      action == "added" || action == "changed" ? "by" : "from", change["unit"].str());
      if (sections.empty() || sections.back().title != title) sections.push_back({title, "", action == "pruned"});
      sections.back().lines += object_lines(change);
    }
  }
  for (const doc::Value& group : document["changes"].items())
    sections.push_back({group_title(group), group_lines(group), group["action"] == "removed"});
  std::stable_partition(sections.begin(), sections.end(), [](const Section& section) { return section.deletes; });
  return sections;
}

std::string finding_level(const doc::Value& finding) {
  if (finding["waived"].as_bool()) return "waived";
  if (finding["rules"].at(0) == kUncheckedRule.page().id) return "unchecked";
  return finding["destructive"].as_bool() ? "destructive" : finding["severity"].str();
}

std::string finding_place(const doc::Value& finding) {
  return finding["file"].str().empty() ? "" : fmt::format("{}:{}", finding["file"].str(), finding["line"].as_int());
}

std::string finding_words(const doc::Value& finding) {
  std::string words = (finding.has("object") ? object_title(finding["object"]) + ": " : "") + finding["message"].str();
  if (finding.has("waiverReason")) return words + "\nwaived: " + finding["waiverReason"].str();
  return finding["fix"].str().empty() ? words : words + "\nfix: " + finding["fix"].str();
}

std::string painted(std::string_view text, std::string_view code, bool color) {
  const std::string shown = report::printable(text);
  return color && !code.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", code, shown) : shown;
}

}  // namespace

std::string write_text(const doc::Value& document, bool color) {
  std::string text;
  for (const Section& section : sections_of(document)) {
    text += painted(section.title, "1", color) + '\n';
    for (const std::string_view line : split_lines(section.lines)) {
      const std::string_view if_added = line.starts_with('+') ? "32" : "";
      text += "  " + painted(line, line.starts_with('-') ? "31" : if_added, color) + '\n';
    }
    text += '\n';
  }
  for (const doc::Value& finding : document["findings"].items()) {
    const std::string place = finding_place(finding);
    text += painted(finding_level(finding), finding["severity"] == "error" ? "1;31" : "1;33", color);
    text += report::printable(fmt::format(" [{}]{}\n  {}\n\n", finding["rules"].at(0).str(),
                                          place.empty() ? "" : ' ' + place,
                                          replace_all(finding_words(finding), "\n", "\n  ")));
  }
  return text + cluster_summary(document) + report::printable(summary_line(document)) + '\n';
}

std::string write_markdown(const doc::Value& document) {
  std::string text = fmt::format("## crosscheck diff\n\n{}{}\n", cluster_summary(document),
                                 report::escape_markdown(summary_line(document)));
  std::size_t left_out = 0;
  const auto add = [&](const std::string& piece) {
    if (text.size() + piece.size() <= kMaxCommentBytes) {
      text += piece;
    } else {
      ++left_out;
    }
  };
  if (!document["findings"].empty()) text += "\n| Level | Place | Finding | Rule |\n|---|---|---|---|\n";
  for (const doc::Value& finding : document["findings"].items()) {
    add(fmt::format("| **{}** | {} | {} | {} |\n", finding_level(finding),
                    report::escape_markdown(finding_place(finding)), report::escape_markdown(finding_words(finding)),
                    finding["rules"].at(0).str()));
  }
  for (const Section& section : sections_of(document))
    add(fmt::format("\n### {}\n\n{}", report::escape_markdown(section.title),
                    report::markdown_block("diff", section.lines)));
  if (left_out > 0)
    text += fmt::format("\nLeft out for length: {}. `--format json` has them all.\n",
                        count_of(left_out, "entry", "entries"));
  return text;
}

}  // namespace crosscheck::diff
