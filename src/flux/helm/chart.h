#pragma once

#include <map>
#include <string>
#include <vector>

#include "flux/source_tree.h"
#include "flux/tools.h"

namespace crosscheck::flux {

struct ChartAddress {
  /// Of an HTTP repository, or `oci://` and all of the chart's name.
  std::string url;
  /// For an HTTP repository.
  std::string name;
  /// A range of versions, unless there is a tag or a digest.
  std::string versions;
  std::string tag;
  std::string digest;
  /// Only the tags that fit this regular expression count.
  std::string tag_filter;

  /// As a HelmRepository or a chart's dependency names it.
  static ChartAddress in_repository(std::string url, const std::string& name, const std::string& versions);
};

/// Where charts come from that are not in the repository. Safe to share between threads.
class ChartStore {
 public:
  virtual ~ChartStore() = default;

  /// The chart's archive. Throws `CannotBuildHere` if it cannot be had, and `Error` if its repository lacks it.
  virtual std::string fetch(const ChartAddress& address) const = 0;
  /// Throws `Error`.
  virtual Files unpack(std::string_view archive) const = 0;
};

/// A chart and its dependencies, with no archive left in it and nothing that leads helm elsewhere.
struct Chart {
  Files files;
  /// The places of those that are in the checkout.
  std::map<std::string, fs::path> places;
  /// The values schemas that refer to other files or hosts, and so were taken out.
  std::vector<std::string> dropped_schemas;

  bool mentions(std::string_view text) const;
};

/// These throw `Error`, and `CannotBuildHere`.
Chart read_chart(const SourceTree& source, const std::string& path, const ChartStore& store);
Chart fetch_chart(const ChartAddress& address, const ChartStore& store);

}  // namespace crosscheck::flux
