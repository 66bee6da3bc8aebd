#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/shard.h"
#include "validate/outcome.h"
#include "workspace/workspace.h"

/// A shard's JSON report carries its evidence under `shard`, and `merge` judges the union as one run would have.
namespace crosscheck::validate::shards {

/// Which part of which run a record is.
struct Header {
  Shard shard;
  std::string program;  ///< Its version.
  /// By flag. Only digests are kept, since a value may be secret.
  std::map<std::string, std::string> options;
  /// Handed on to `Whole` as it is.
  doc::Value terms;
};

/// `shard 2 of 3`, counting from 1.
std::string name_of(Shard shard);

doc::Value make_record(const Header& header, const Evidence& evidence, const workspace::Workspace& workspace,
                       Sources& sources);

struct Whole {
  Evidence evidence;
  doc::Value terms;
};

/// Reads nothing but `reports`, and adds to `sources` the lines that the findings point at. Throws `Error` unless they
/// are each shard, once, of one run of this `program` version.
Whole join_reports(const std::vector<std::filesystem::path>& reports, std::string_view program, Sources& sources);

}  // namespace crosscheck::validate::shards
