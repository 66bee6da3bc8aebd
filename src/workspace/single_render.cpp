#include "workspace/single_render.h"

#include "kcl/named_version.h"
#include "workspace/layout.h"

namespace crosscheck::workspace {

compose::RenderResult render_single(const compose::RenderInput& input, compose::RendererOptions options,
                                    const Config& config, Sources& sources) {
  options.dependency_folders = config.sources;
  if (!options.kcl_version) options.kcl_version = kcl::named_version(config.kcl_version);
  // The repository is walked only if a step's code is not inline. One render calls this from one thread.
  std::optional<std::vector<compose::LocalModule>> modules;
  options.local_source = [&, root = options.root](std::string_view source) {
    if (!modules) modules = read_modules(list_repository(root, config).module_folders, sources);
    return compose::match_local_module(source, *modules, config.sources);
  };
  const kcl::Engine engine(sources);
  compose::RenderResult result = compose::Renderer(engine, std::move(options)).render(input);
  report::apply_waivers(config.waivers, result.findings, sources);
  return result;
}

}  // namespace crosscheck::workspace
