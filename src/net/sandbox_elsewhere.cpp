// In place of sandbox.cpp where there are no Linux namespaces. Nothing is ever run unconfined.
#ifndef __linux__

#include "base/error.h"
#include "net/sandbox.h"

namespace crosscheck::net {
namespace {

Error sandbox_needs_linux() {
  return Error("there is no sandbox here: it needs Linux", {},
               "check on Linux, or run the function yourself and pass --function");
}

}  // namespace

void require_system_with_sandbox() { throw sandbox_needs_linux(); }

ProcessResult run_confined(const Confined& /*tool*/, std::chrono::milliseconds /*timeout*/) {
  throw sandbox_needs_linux();
}

Sandbox::Sandbox(const Confined& /*program*/) { throw sandbox_needs_linux(); }

Sandbox::~Sandbox() = default;

Socket Sandbox::connect(std::uint16_t /*port*/, Deadline /*deadline*/) const { throw sandbox_needs_linux(); }

std::string Sandbox::ending() const { return {}; }

}  // namespace crosscheck::net

#endif
