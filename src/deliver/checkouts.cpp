#include "deliver/checkouts.h"

#include <fmt/core.h>

#include "base/git.h"
#include "base/git_tree.h"
#include "base/git_url.h"
#include "doc/json.h"
#include "doc/object.h"

namespace crosscheck::deliver {
namespace {

constexpr std::size_t kShownDigits = 12;

// `main@sha1:HASH`, `sha1:HASH`, or the older `main/HASH`.
std::string commit_in(const std::string& revision) { return revision.substr(revision.find_last_of(":/") + 1); }

// What the access would have found in the commit, and did not.
std::optional<fs::path> missed_by(const Access& access, const FileSystem& committed, const FileSystem& files) {
  const fs::path path = normal_path(access.path);
  if (committed.exists(path) && committed.kind(path) != files.kind(path)) return path;
  if (access.kind != Access::Kind::kList || !committed.is_folder(path)) return std::nullopt;
  for (const FolderEntry& entry : committed.list(path)) {
    if (entry.kind != files.kind(path / entry.name)) return path / entry.name;
  }
  return std::nullopt;
}

// Flux leaves links out, so the build has not read what is one here.
bool is_link_on_one_side(const Access& access, const FileSystem& committed, const FileSystem& files) {
  return committed.link_target(access.path).has_value() != files.link_target(access.path).has_value();
}

}  // namespace

const std::string& revision_of(const doc::Value& source) { return source["status"]["artifact"]["revision"].str(); }

Checkouts::Checkouts(const Delivery& delivery, const std::vector<std::string>& arguments) {
  std::set<std::string> sources;
  for (const Kustomization& entry : delivery.kustomizations) sources.insert(entry.spec.source->name);
  files_.confine();
  for (const std::string& argument : arguments) {
    const std::size_t equals = FileSystem().exists(argument) ? std::string::npos : argument.find('=');
    const std::string source = equals == std::string::npos ? "" : argument.substr(0, equals);
    const std::string folder = argument.substr(equals + 1);
    files_.add_checkout(folder);
    if (!files_.is_folder(folder)) throw Error(fmt::format("the checkout {} is not a folder", folder));
    if (!source.empty() && !sources.contains(source))
      throw Error(fmt::format("no Kustomization has the source `{}`", source));
    checkouts_[source] = read_checkout(files_.real_path(folder));
  }
  std::erase_if(sources, [&](const std::string& source) { return checkouts_.contains(source); });
  if (checkouts_.contains("") && sources.size() > 1)
    throw Error("there are several sources, so say which the checkout is of", {}, "write --checkout SOURCE=FOLDER");
}

Checkouts::Checkout Checkouts::read_checkout(const fs::path& folder) const {
  if (files_.git_top(folder) != folder) return {.folder = folder, .unreadable = "it is not the top of a git checkout"};
  Checkout checkout{.folder = folder};
  try {
    const auto tree = std::make_shared<const GitTree>(folder, "HEAD", is_yaml_path);
    checkout.commit = tree->commit();
    checkout.committed = files_.over(tree);
    for (const std::string& url : git_remote_urls(folder)) checkout.repositories.insert(repository_identity(url));
  } catch (const Error& error) {
    checkout.unreadable = fmt::format("git cannot read it: {}", error.what());
  }
  return checkout;
}

const Checkouts::Checkout* Checkouts::checkout_for(const doc::Value& spec) const {
  auto checkout = checkouts_.find(spec["sourceRef"]["name"].str());
  if (checkout == checkouts_.end()) checkout = checkouts_.find("");
  return checkout == checkouts_.end() ? nullptr : &checkout->second;
}

const Checkouts::Built& Checkouts::built(const Checkout& checkout, const doc::Value& spec, const doc::Value& source) {
  const std::string& ignore = source["spec"]["ignore"].str();
  const std::lock_guard lock(mutex_);
  const auto [known, is_new] = builds_.try_emplace(doc::to_json(spec, {.sort_keys = true}) + ignore);
  if (is_new) {
    std::optional<Recording> recording(std::in_place);
    known->second.build = flux::build_path(flux::SourceTree::of_checkout(sources_, checkout.folder, ignore), spec);
    recording.reset();
    if (checkout.committed) known->second.edit = find_edit(checkout, *known->second.build.footprint);
  }
  return known->second;
}

const flux::Build* Checkouts::build(const doc::Value& spec, const doc::Value& source) {
  const Checkout* checkout = checkout_for(spec);
  return checkout == nullptr ? nullptr : &built(*checkout, spec, source).build;
}

flux::Unit Checkouts::finish(const flux::Build& build, const doc::Value& spec,
                             const flux::VariableSupply& variables) const {
  flux::Unit unit{.object = doc::Value::map({{"spec", spec}}), .objects = build.objects};
  flux::apply_post_build(sources_, variables, unit);
  return unit;
}

// `git status` would run the filters that the repository configures, and pass over ignored files.
std::string Checkouts::find_edit(const Checkout& checkout, const Footprint& footprint) const {
  const FileSystem& committed = *checkout.committed;
  const auto name_of = [&](const fs::path& path) { return path.lexically_relative(checkout.folder).string(); };
  for (const Access& access : footprint.accesses) {
    if (const std::optional<fs::path> missed = missed_by(access, committed, files_))
      return fmt::format("{} is committed, but missing", name_of(*missed));
    const fs::path file = normal_path(access.path);
    if (!is_under(file, checkout.folder)) continue;
    if (is_link_on_one_side(access, committed, files_) ||
        (access.kind == Access::Kind::kRead && committed.answer(access) != files_.answer(access)))
      return fmt::format("{} is not as it was committed", name_of(file));
  }
  for (const std::shared_ptr<const Footprint>& part : footprint.parts) {
    if (std::string edit = find_edit(checkout, *part); !edit.empty()) return edit;
  }
  return {};
}

Checkouts::Difference Checkouts::compare(const doc::Value& spec, const doc::Value& source) {
  const Checkout& checkout = *checkout_for(spec);
  if (source.is_null()) return {"the source could not be read"};
  const std::string label = fmt::format("the {} `{}`", doc::kind_of(source), doc::name_of(source));
  if (doc::kind_of(source) != "GitRepository") return {fmt::format("{} cannot be compared with a checkout", label)};
  if (!checkout.unreadable.empty())
    return {fmt::format("the checkout cannot be compared, since {}", checkout.unreadable)};
  const std::string repository = repository_identity(source["spec"]["url"].str());
  if (!checkout.repositories.contains(repository))
    return {fmt::format("{} is of {}, which is no remote of the checkout", label, repository)};

  const std::string commit = commit_in(revision_of(source));
  if (commit.empty()) return {fmt::format("{} has fetched nothing yet", label), true};
  if (commit != checkout.commit) {
    return {fmt::format("{} is at {}, and the checkout at {}", label, commit.substr(0, kShownDigits),
                        checkout.commit.substr(0, kShownDigits)),
            true};
  }
  for (const char* field : {"include", "sparseCheckout"}) {
    if (!source["spec"][field].empty())
      return {fmt::format("{} has `{}`, which changes the files that Flux gets", label, field), true};
  }
  return {built(checkout, spec, source).edit, true};
}

}  // namespace crosscheck::deliver
