// Times the evaluation and the formatting of one KCL file inside a running process, for compare.py.
// Usage: kcl_benchmark FILE SETTINGS

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>

#include "doc/json.h"
#include "kcl/engine.h"
#include "kcl/format/format.h"
#include "kcl/settings.h"

namespace crosscheck {
namespace {

template <typename Work>
double median_seconds(const Work& work) {
  constexpr std::size_t kRounds = 501;
  std::vector<double> times;
  times.reserve(kRounds);
  for (std::size_t round = 0; round < kRounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  return times[kRounds / 2];
}

doc::Value measure(const char* path, const char* settings) {
  constexpr kcl::Version kVersion = kcl::Version::k0_12_3;
  Sources sources;
  const kcl::Engine engine(sources);
  const kcl::CompileResult compiled = engine.compile({.version = kVersion, .inputs = {path}});
  if (!compiled.module) throw Error(compiled.findings.at(0).message);
  kcl::RunOptions options = kcl::load_settings(sources, {settings}).run;
  options.format = kcl::OutputFormat::kYaml;
  const FileId file = sources.load(path);
  const auto evaluate = [&] { return compiled.module->run(options).text; };
  const auto format = [&] { return kcl::format_source(file, sources.text(file), kVersion); };
  return doc::Value::map({{"result", evaluate()},
                          {"formatted", format()},
                          {"evaluate", median_seconds(evaluate)},
                          {"format", median_seconds(format)}});
}

}  // namespace
}  // namespace crosscheck

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw crosscheck::Error("usage: kcl_benchmark FILE SETTINGS");
    std::puts(crosscheck::doc::to_json(crosscheck::measure(argv[1], argv[2])).c_str());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
