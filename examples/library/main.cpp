// Runs a drift comparison and a render through the installed library. docs/library.md says how to build it.

#include <crosscheck/drift.h>
#include <crosscheck/render.h>
#include <crosscheck/version.h>

#include <exception>
#include <iostream>

namespace {

void show_drift() {
  const crosscheck::drift::Result result =
      crosscheck::drift::diff("{region: eu-west-1, size: 20}", "{region: eu-west-1, size: 50, id: db-1}");
  for (const crosscheck::drift::Entry& entry : result.entries) {
    std::cout << "drift: " << entry.path << " is " << entry.observed << ", not " << entry.desired << '\n';
  }
}

bool show_render(const char* xr, const char* composition, const char* xrd, const char* environment) {
  namespace render = crosscheck::render;
  const render::Result result = render::run({
      .xr = render::from_file(xr),
      .composition = render::from_file(composition),
      .xrd = render::from_file(xrd),
      .required_resources = {render::from_file(environment)},
      .offline = true,
  });
  for (const render::Resource& resource : result.resources) {
    std::cout << "rendered: " << resource.key << ", a " << resource.kind << '\n';
  }
  for (const crosscheck::Finding& finding : result.findings) {
    std::cout << finding.file << ':' << finding.line << ": " << finding.message << '\n';
  }
  return result.ok();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) {
    std::cerr << "Usage: example XR COMPOSITION XRD ENVIRONMENT\n";
    return 2;
  }
  try {
    std::cout << "crosscheck " << crosscheck::library_version() << '\n';
    show_drift();
    return show_render(argv[1], argv[2], argv[3], argv[4]) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
