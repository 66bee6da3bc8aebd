#include "compose/remote/function_images.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/semver.h"
#include "doc/json.h"
#include "net/image_layers.h"
#include "net/oci.h"
#include "packages/store.h"
#include "schema/sources/version_range.h"

namespace crosscheck::compose {
namespace {

bool never_moves(const net::OciReference& reference) {
  return !reference.digest.empty() || Semver::parse_whole(reference.tag);
}

void unpack_function(net::OciClient& registry, const net::OciReference& reference, const net::OciManifest& manifest,
                     const fs::path& folder) {
  const std::string settings = registry.blob(reference, manifest.config);
  const doc::Value image = doc::parse_json(settings);
  if (image["os"] != "linux" || image["architecture"] != net::kOciArchitecture) {
    throw Error(
        fmt::format("it is built for {}/{}, and not for this machine", image["os"].str(), image["architecture"].str()));
  }
  if (image["config"]["Entrypoint"].empty()) throw Error("it has no entrypoint");
  net::ImageUnpacker unpacker(folder / "root");
  for (const net::OciDescriptor& layer : manifest.layers) unpacker.add_layer(registry.blob(reference, layer));
  for (const char* name : {"dev", "proc", "tmp"}) unpacker.add_mount_point(name);
  unpacker.finish();
  write_file_atomically(folder / "config.json", settings);
}

net::OciReference reference_of(const ImageName& name) {
  return net::OciReference::parse(name.package, "xpkg.upbound.io");
}

packages::PackageStore function_store() {
  return packages::PackageStore(fs::absolute(cache_directory()) / "functions");
}

net::OciOptions registry_options(bool offline) {
  return {.http = {.offline = offline}, .credential_files = net::docker_config_files()};
}

packages::Release resolve_in(net::OciClient& registry, const ImageName& name, bool offline) {
  if (const auto known = offline ? function_store().recall(name.text()) : std::nullopt) return known->release;
  net::OciReference reference = reference_of(name);
  if (!name.range.empty()) {
    const std::optional<std::string> tag = schema::highest_in_range(name.range, registry.tags(reference));
    if (!tag) throw Error(fmt::format("it has no version that fits {}", name.range));
    reference.tag = *tag;
  }
  return {reference.tag, registry.manifest(reference, net::kOciArchitecture).outer_digest};
}

packages::Release download_function(const packages::PackageStore& store, const ImageName& name, bool offline) {
  net::OciClient registry(registry_options(offline));
  packages::Release release = resolve_in(registry, name, offline);
  net::OciReference reference = reference_of(name);
  reference.digest = release.digest;
  store.keep(release.digest, [&](const fs::path& folder) {
    unpack_function(registry, reference, registry.manifest(reference, net::kOciArchitecture), folder);
  });
  return release;
}

packages::Release cached_release(const packages::PackageStore& store, const ImageName& name, bool offline,
                                 const std::function<void(std::string_view)>& on_notice) {
  // A whole version must have the locked digest under its own tag, or a lock could stand in any other release. Any
  // other name must at least have it in its own repository.
  ImageName asked = name;
  if (net::OciReference reference = reference_of(name); !name.digest.empty() && !never_moves(reference)) {
    reference.digest = name.digest;
    asked = {reference.text()};
  }
  const auto known = store.recall(asked.text());
  if (known && (name.digest.empty() || name.digest == known->release.digest) &&
      (offline || known->is_recent || never_moves(reference_of(asked))))
    return known->release;
  if (on_notice && !offline) on_notice("Downloading the function " + name.package);
  packages::Release release = download_function(store, asked, offline);
  store.remember(asked.text(), release);
  if (!name.digest.empty() && release.digest != name.digest) {
    throw Error(fmt::format("its content has not the digest that {} gives", packages::kLockFileName), {},
                "find out why, then run `crosscheck schema lock --update --allow-functions`");
  }
  return release;
}

}  // namespace

ImageName ImageName::of(const doc::Value& function, const packages::Releases& locked) {
  ImageName name{function["spec"]["package"].str(), function["versions"].str()};
  if (const auto held = locked.find(name.text()); held != locked.end()) name.digest = held->second.digest;
  return name;
}

packages::Release resolve_function_image(const ImageName& name, bool offline) {
  net::OciClient registry(registry_options(offline));
  return resolve_in(registry, name, offline);
}

net::Confined fetch_function_image(const ImageName& name, bool offline,
                                   const std::function<void(std::string_view)>& on_notice) {
  const packages::PackageStore store = function_store();
  const packages::Release release = cached_release(store, name, offline, on_notice);
  const std::optional<fs::path> folder = store.find(release.digest);
  if (!folder) throw Error("it was removed from the cache during the run");
  const doc::Value settings = doc::parse_json(read_file(*folder / "config.json"))["config"];
  net::Confined program{*folder / "root", settings["Entrypoint"].strings(), settings["Env"].strings()};
  // As `crossplane render` starts it.
  program.arguments.emplace_back("--insecure");
  if (!settings["WorkingDir"].str().empty()) program.directory = settings["WorkingDir"].str();
  return program;
}

}  // namespace crosscheck::compose
