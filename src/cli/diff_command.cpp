#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/session_options.h"
#include "cli/terminal.h"
#include "doc/json.h"
#include "validate/diff/diff.h"
#include "validate/diff/write.h"

namespace crosscheck::cli {
namespace {

class DiffCommand : public Command {
 public:
  void declare(Options& options) override {
    options.add("--base", &base_, "The git revision to compare the working tree with").required = true;
    options.add("-f,--file", &files_, "More XRs to render: a file, a folder or -; repeatable");
    options.add("--cluster", &cluster_, "Render the XRs of the current kubeconfig context too");
    options.add("--context", &contexts_, "Render the XRs of this context too; repeatable");
    options.add("--kubeconfig", &kubeconfig_, "The kubeconfig (default: KUBECONFIG, then ~/.kube/config)");
    options.add("--format", &format_, "The form of the output (default: text)").choices = {"text", "json", "markdown"};
    options.add("--fail-on", &fail_on_, "The least that fails the run (default: change)").choices = {
        "change", "error", "destructive", "never"};
    options.add("--allow-unchecked", &allow_unchecked_, "Do not fail because something could not be compared");
    session_.declare(options);
  }

  int run(Sources& sources) override {
    const workspace::Request request = session_.request();
    const workspace::Workspace head = session_.open_workspace(sources);
    const validate::diff::BaseTree tree(head.root, base_);
    const workspace::Workspace base = open_base(tree, head, sources);
    const validate::Options options = session_.for_workspace(head);
    const validate::Session head_session(head, request.path, options, sources);
    const validate::Session base_session(base, tree.to_base(request.path), options, sources);
    const validate::diff::Result result = validate::diff::compare_revisions(
        base_session, head_session, tree, request, existing_xrs({&base, &head}, options.offline, sources));
    const bool ok = passes(result);
    const doc::Value document = validate::diff::to_document(result, ok, tree, sources);
    if (format_ == "json") {
      print(doc::to_json(document, {.indent = 2}) + '\n');
    } else {
      print(format_ == "text" ? validate::diff::write_text(document, use_color())
                              : validate::diff::write_markdown(document));
    }
    return ok ? kExitClean : kExitFindings;
  }

 private:
  workspace::Workspace open_base(const validate::diff::BaseTree& tree, const workspace::Workspace& head,
                                 Sources& sources) const {
    try {
      return validate::diff::open_base(tree, head, head.config.file == 0 ? "" : sources.name(head.config.file),
                                       sources);
    } catch (const Error& error) {
      throw Error(
          tree.relabel(fmt::format("{}: {}", error.origin ? sources.describe(error.origin) : base_, error.what())));
    }
  }

  std::vector<validate::diff::ExistingXr> existing_xrs(std::initializer_list<const workspace::Workspace*> sides,
                                                       bool offline, Sources& sources) const {
    std::vector<validate::diff::ExistingXr> xrs = validate::diff::read_existing_xrs(files_, sources);
    std::vector<std::string> contexts = contexts_;
    if (contexts.empty() && (cluster_ || !kubeconfig_.empty())) contexts.emplace_back();
    std::vector<const schema::Xrd*> xrds;
    for (const workspace::Workspace* side : sides) {
      for (const workspace::XrdDocument& xrd : side->xrds) xrds.push_back(&xrd.xrd);
    }
    for (const std::string& context : contexts) {
      const net::kube::Client client(net::kube::Kubeconfig::load({.file = kubeconfig_}).connection(context),
                                     {.offline = offline});
      for (validate::diff::ExistingXr& xr : validate::diff::list_existing_xrs(client, xrds))
        xrs.push_back(std::move(xr));
    }
    return xrs;
  }

  bool passes(const validate::diff::Result& result) const {
    const auto finds = [&](auto test) { return std::any_of(result.findings.begin(), result.findings.end(), test); };
    if (fail_on_ == "never") return true;
    if (finds(validate::diff::is_destructive) || (!allow_unchecked_ && finds(validate::diff::is_unchecked)))
      return false;
    if (fail_on_ == "destructive") return true;
    return !report::has_failure(result.findings) &&
           (fail_on_ == "error" ||
            std::all_of(result.xrs.begin(), result.xrs.end(), [](const auto& xr) { return xr.resources.empty(); }));
  }

  SessionOptions session_;
  std::string base_;
  std::vector<std::string> files_;
  bool cluster_ = false;
  std::vector<std::string> contexts_;
  std::string kubeconfig_;
  std::string format_ = "text";
  std::string fail_on_ = "change";
  bool allow_unchecked_ = false;
};

}  // namespace

std::unique_ptr<Command> make_diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace crosscheck::cli
