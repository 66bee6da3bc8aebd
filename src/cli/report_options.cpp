#include "cli/report_options.h"

#include <algorithm>

#include "base/files.h"
#include "cli/terminal.h"
#include "doc/json.h"
#include "doc/load.h"
#include "report/baseline.h"
#include "report/write.h"

namespace crosscheck::cli {
namespace {

struct ReportOutput {
  report::Format format;
  std::string file;  ///< Empty for standard output.
};

// Exactly one output goes to standard output: the text form, unless another is named without a file.
std::vector<ReportOutput> parse_outputs(const std::vector<std::string>& requests) {
  std::vector<ReportOutput> outputs;
  std::size_t printed = 0;
  for (const std::string& request : requests) {
    const std::size_t equals = request.find('=');
    outputs.push_back({report::parse_format(request.substr(0, equals)),
                       equals == std::string::npos ? "" : request.substr(equals + 1)});
    printed += outputs.back().file.empty() ? 1 : 0;
  }
  if (printed > 1)
    throw Error("only one --format can go to standard output", {}, "give the others a file: --format sarif=FILE");
  if (printed == 0) outputs.push_back({report::Format::kText, ""});
  // Files first, so that `| head` does not cost them.
  std::stable_partition(outputs.begin(), outputs.end(),
                        [](const ReportOutput& output) { return !output.file.empty(); });
  return outputs;
}

report::Severity severity_named(std::string_view name) {
  if (name == "note") return report::Severity::kNote;
  return name == "warning" ? report::Severity::kWarning : report::Severity::kError;
}

}  // namespace

void ReportOptions::declare(Options& options) {
  options
      .add("--format", &formats_, "text, json, sarif, junit, github or markdown; FORMAT=FILE writes a file; repeatable")
      .suggestions = {"text", "json", "sarif", "junit", "github", "markdown"};
  options.add("--fail-on", &fail_on_, "The lowest severity that fails the run (default: error)").choices = {
      "error", "warning", "note"};
  options.add("--allow-unchecked", &allow_unchecked_, "Do not fail because something could not be checked");
  options.add("--baseline", &baseline_, "Fail only on findings that this file does not know");
  options.add("--write-baseline", &write_baseline_, "Record the current findings in this file");
  options.add("-v,--verbose", &verbose_, "Show every finding in full");
}

void ReportOptions::apply_baseline(report::Findings& findings, Sources& sources) const {
  if (!write_baseline_.empty()) {
    const std::string baseline = report::make_baseline(findings, sources, write_baseline_);
    write_file_atomically(write_baseline_, baseline);
    report::apply_baseline(doc::parse_json(baseline), write_baseline_, findings, sources);
  } else if (!baseline_.empty()) {
    report::apply_baseline(doc::load_document(sources, baseline_), baseline_, findings, sources);
  } else if (!adopted_baseline_.is_null()) {
    report::apply_baseline(adopted_baseline_["content"], adopted_baseline_["path"].str(), findings, sources,
                           adopted_baseline_["directory"].str());
  }
}

doc::Value ReportOptions::terms(Sources& sources) const {
  doc::Value terms = doc::Value::map({{"failOn", fail_on_}, {"allowUnchecked", allow_unchecked_}});
  if (baseline_.empty()) return terms;
  terms.set("baseline", doc::Value::map({{"path", fs::absolute(baseline_).string()},
                                         {"directory", fs::current_path().string()},
                                         {"content", doc::load_document(sources, baseline_)}}));
  return terms;
}

void ReportOptions::adopt(const doc::Value& terms) {
  if (fail_on_.empty()) fail_on_ = terms["failOn"].str();
  allow_unchecked_ |= terms["allowUnchecked"].as_bool();
  adopted_baseline_ = terms["baseline"];
}

int ReportOptions::finish(report::Report report, const Sources& sources, const std::string* text) const {
  conclude(report, sources);
  return write(report, sources, text);
}

int ReportOptions::finish_part(report::Report report, report::Criterion rest, const Sources& sources) const {
  conclude(report, sources);
  report.criteria.push_back(std::move(rest));
  return write(report, sources, nullptr);
}

void ReportOptions::conclude(report::Report& report, const Sources& sources) const {
  report.findings = report::merge_findings(std::move(report.findings), sources);
  report.ok = report::passes(report, {.fail_on = severity_named(fail_on_), .allow_unchecked = allow_unchecked_});
}

int ReportOptions::write(const report::Report& report, const Sources& sources, const std::string* text) const {
  for (const ReportOutput& output : parse_outputs(formats_)) {
    const report::TextStyle style{.color = output.file.empty() && use_color(), .verbose = verbose_};
    const bool is_given = text != nullptr && output.format == report::Format::kText;
    const std::string written = is_given ? *text : report::write_report(report, output.format, sources, style);
    if (output.file.empty()) {
      print(written);
    } else {
      write_file_atomically(output.file, written);
    }
  }
  return report.ok ? kExitClean : kExitFindings;
}

}  // namespace crosscheck::cli
