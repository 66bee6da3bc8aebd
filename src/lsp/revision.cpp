#include "lsp/revision.h"

#include <utility>

#include "doc/load.h"
#include "report/masker.h"
#include "workspace/layout.h"
#include "workspace/workspace.h"

namespace crosscheck::lsp {
namespace {

// As `validate` finds it when run in the folder. Our own working directory may be all of a home, and means nothing.
workspace::Workspace workspace_of(const fs::path& folder, const analysis::Options& options, Sources& sources) {
  const FileSystem& files = sources.files();
  files.admit(folder);
  workspace::Config config = workspace::load_config(sources, folder, options.config_file);
  files.require(folder);
  const bool is_marked = (config.file != 0 && is_under(folder, config.root)) || files.git_top(folder);
  const fs::path root = is_marked ? workspace::repository_root(files, config, folder) : folder;
  return workspace::discover(root, std::move(config), sources);
}

}  // namespace

bool Lineage::is_worn() const {
  constexpr std::size_t kSpareBytes = std::size_t{1} << 20;
  const std::lock_guard lock(mutex_);
  return bytes_ > first_bytes_ + first_bytes_ / 2 + kSpareBytes;
}

std::shared_ptr<FileSystem> Lineage::files_over(std::shared_ptr<const FileStore> store) const {
  const std::lock_guard lock(mutex_);
  return files_->over(std::move(store));
}

void Lineage::note_check(const FileSystem& files) {
  // What a text takes besides its bytes, about.
  constexpr std::size_t kOverhead = 512;
  const std::lock_guard lock(mutex_);
  files_ = files.over(disk_store());
  // Ids are given in order, so a new one tells how many there are.
  for (const FileId newest = texts_.add({}, {}); counted_ < newest;)
    bytes_ += texts_.text(++counted_).size() + kOverhead;
  if (first_bytes_ == 0) first_bytes_ = bytes_;
}

Revision::Revision(fs::path folder, std::shared_ptr<Lineage> lineage, std::shared_ptr<const FileStore> store,
                   analysis::Options options)
    : folder_(std::move(folder)),
      lineage_(std::move(lineage)),
      sources_(std::make_unique<Sources>(lineage_->files_over(std::move(store)), lineage_->texts_, "", fs::path())),
      options_(std::move(options)) {}

const Revision::Opened& Revision::opened() const {
  return opened_.get([&]() -> Opened {
    try {
      return {std::make_unique<analysis::Analysis>(workspace_of(folder_, options_, *sources_), folder_, options_)};
    } catch (const Error& error) {
      return {nullptr, error};
    }
  });
}

const analysis::Analysis* Revision::analysis() const { return opened().analysis.get(); }

const report::Findings* Revision::check(const validate::Editing& editing, const fs::path& baseline) {
  if (findings_ || editing.stop.stop_requested()) return findings();
  const Visit visit(*this);
  try {
    if (const std::optional<Error>& fault = opened().fault) throw Error(*fault);
    report::Terms terms;
    if (!baseline.empty()) terms.baseline.emplace(doc::load_document(*sources_, baseline), baseline);
    if (auto report = validate::validate_again(*analysis(), lineage_->memory_, editing, std::move(terms)))
      findings_ = std::move(report->findings);
  } catch (const Error& error) {
    report::Finding fault = report::finding_from(error);
    report::Masker(*sources_).mask(fault);
    findings_ = {std::move(fault)};
  }
  lineage_->note_check(sources_->files());
  return findings();
}

}  // namespace crosscheck::lsp
