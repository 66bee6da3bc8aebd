#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "drift/assessment.h"

namespace crosscheck::drift {

struct Style {
  bool color = false;
  /// Show resources with nothing to report too.
  bool verbose = false;
};

/// One output format. A report is written as the resources arrive, so its summary comes last.
class Format {
 public:
  virtual ~Format() = default;

  virtual std::string head() const { return {}; }
  /// Empty for a resource that this format leaves out. Called from several threads.
  virtual std::string resource(const Assessment& assessment) const = 0;
  /// What stands between two resources.
  virtual std::string_view separator() const { return {}; }
  virtual std::string tail(const Summary& summary) const = 0;
};

std::unique_ptr<Format> make_text_format(const Style& style);
std::unique_ptr<Format> make_json_format();
std::unique_ptr<Format> make_markdown_format(const Style& style);
std::unique_ptr<Format> make_html_format();

/// Counts resources and writes them in one format, holding on to none.
class Writer {
 public:
  Writer(std::unique_ptr<Format> format, std::function<void(std::string_view)> output);

  const Format& format() const { return *format_; }
  /// For problems, notes and trees.
  Summary& summary() { return summary_; }

  void add(const Assessment& assessment) { add(assessment, format_->resource(assessment)); }
  /// With the text that `format()` has already made of it.
  void add(const Assessment& assessment, std::string_view text);
  void finish();

 private:
  std::unique_ptr<Format> format_;
  std::function<void(std::string_view)> output_;
  Summary summary_;
  std::string pending_;
  bool wrote_resource_ = false;
};

}  // namespace crosscheck::drift
