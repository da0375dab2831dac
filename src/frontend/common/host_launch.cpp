#include "frontend/common/host_launch.h"

#include <fmt/format.h>

namespace acctune::frontend {

using directive::ClauseKind;

HostItem named_item(const directive::Directive& directive, const directive::Clause& clause,
                    const directive::Variable& variable, std::string action) {
  HostItem item{.action = std::move(action), .name = variable.whole.text, .source = &variable};
  if (clause.zero) item.flags.emplace_back("ZERO");
  if (directive.has(ClauseKind::Finalize)) item.flags.emplace_back("FINALIZE");
  if (directive.has(ClauseKind::IfPresent)) item.flags.emplace_back("IF_PRESENT");
  return item;
}

HostItem implicit_item(std::string action, std::string name, std::string address, std::string bytes) {
  return {.action = std::move(action),
          .flags = {"IMPLICIT"},
          .name = std::move(name),
          .base = std::move(address),
          .element_bytes = std::move(bytes)};
}

std::string action_of(ClauseKind clause) {
  switch (clause) {
    case ClauseKind::Copy: return "COPY";
    case ClauseKind::Copyin: return "COPYIN";
    case ClauseKind::Copyout: return "COPYOUT";
    case ClauseKind::Create:
    case ClauseKind::DeviceResident: return "CREATE";
    case ClauseKind::Present: return "PRESENT";
    case ClauseKind::NoCreate: return "NO_CREATE";
    case ClauseKind::Delete: return "DELETE";
    case ClauseKind::Attach: return "ATTACH";
    case ClauseKind::Detach: return "DETACH";
    case ClauseKind::Self: return "UPDATE_SELF";
    case ClauseKind::Device: return "UPDATE_DEVICE";
    default: return {};
  }
}

bool says_where_data_is(ClauseKind clause) {
  using enum ClauseKind;
  return (clause >= Copy && clause <= Deviceptr) || clause == DeviceResident || clause == Link || clause == UseDevice;
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const bool is_plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\' && letter != '?';
    literal += is_plain ? std::string(1, letter) : fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
  }
  return literal + '"';
}

}  // namespace acctune::frontend
