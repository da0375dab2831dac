#pragma once

#include "report/report.h"

namespace acctune::report {

/// A report with every part, and `text` wherever a user's text can stand.
inline Report sample(const std::string& text = "src/jacobi.c") {
  using namespace std::chrono_literals;
  const Roofline roofline{.bytes = 2e8,
                          .operations = 5e7,
                          .bound = "memory",
                          .floor = 80us,
                          .bytes_per_second = 2.5e12,
                          .operations_per_second = 2e13,
                          .before_share = 80.0 / 1200,
                          .after_share = 80.0 / 96};
  return {.device = text,
          .command = text,
          .verified = true,
          .compared = {text},
          .program = {500ms, 200ms, 250ms},
          .transferred_before = Bytes(1'500'000),
          .placement = text,
          .transfer_sites = {{text, 3, text, true, {10, Bytes(1'500'000), 2ms}}},
          .advice = {{text, 2, text, text, 2ms, false, text, text}},
          .regions = {{.file = text,
                       .line = 16,
                       .name = text,
                       .shape = text,
                       .launches = 1000,
                       .before = 1200us,
                       .after = 96us,
                       .directives = 120us,
                       .trials = 40,
                       .after_schedule = text,
                       .notes = {text},
                       .reasons = {text},
                       .diff = "@@ -1 +1 @@\n-" + text + "\n+" + text + '\n',
                       .code = text,
                       .history = {1200us, 0us, 2000us, 96us, 300us},
                       .search_end = text,
                       .roofline = roofline}},
          .notes = {text},
          .patch = text,
          .samples = {{480ms, 500ms, 550ms}, {200ms, 190ms, 240ms}},
          .spent_before = {400ms, 50ms, 300ms, 200ms},
          .spent_after = {200ms, 0ms, 300ms, 200ms},
          .setup = {{"Command", text}},
          .other_compiler = text,
          .other_builds = {{text, 1s, true, text}}};
}

}  // namespace acctune::report
