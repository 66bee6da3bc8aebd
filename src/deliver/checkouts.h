#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/file_system.h"
#include "delivery/delivery.h"
#include "flux/build.h"
#include "flux/post_build.h"

namespace crosscheck::deliver {

/// `status.artifact.revision` of a Flux source.
const std::string& revision_of(const doc::Value& source);

/// The folders given with `--checkout`. Safe to share between threads.
class Checkouts {
 public:
  /// Each argument is `FOLDER` or `SOURCE=FOLDER`. Throws `Error`.
  Checkouts(const Delivery& delivery, const std::vector<std::string>& arguments);

  /// The build of a Flux Kustomization's `spec`, or null without a checkout of its source. `source` is the live one,
  /// or null.
  const flux::Build* build(const doc::Value& spec, const doc::Value& source);

  /// That build as Flux applies it, with these variables. The places of its findings mean nothing outside.
  flux::Unit finish(const flux::Build& build, const doc::Value& spec, const flux::VariableSupply& variables) const;

  struct Difference {
    /// Why Flux may build something else than `build` did. Empty if it has the same files.
    std::string reason;
    /// Flux may get these files later.
    bool is_same_repository = false;
  };

  /// Compares the checkout behind a build with the live source, which is null if it could not be read.
  Difference compare(const doc::Value& spec, const doc::Value& source);

 private:
  struct Checkout {
    fs::path folder;
    /// If not empty, why git tells nothing of it.
    std::string unreadable;
    std::string commit;
    std::set<std::string> repositories;
    /// The files of that commit, in the place of the folder's.
    std::shared_ptr<const FileSystem> committed;
  };

  struct Built {
    flux::Build build;
    /// The first way in which it may not be the commit's build.
    std::string edit;
  };

  Checkout read_checkout(const fs::path& folder) const;
  std::string find_edit(const Checkout& checkout, const Footprint& footprint) const;
  const Checkout* checkout_for(const doc::Value& spec) const;
  const Built& built(const Checkout& checkout, const doc::Value& spec, const doc::Value& source);

  Sources sources_;
  FileSystem& files_ = sources_.files();
  /// By the source's name. The empty name serves the source that has none of its own.
  std::map<std::string, Checkout> checkouts_;
  std::mutex mutex_;
  std::map<std::string, Built> builds_;  ///< Clusters mostly share them.
};

}  // namespace crosscheck::deliver
