// acctune-fortran: translates one source for acctune. It is a program of its own, so that only Fortran waits for Flang.
#include <fmt/core.h>

#include "directive/fortran_statements.h"
#include "frontend/fortran/translate.h"
#include "support/files.h"

int main(int count, char** arguments) {
  using namespace acctune;
  using namespace acctune::frontend::fortran;
  try {
    const Request request = request_from(std::vector<std::string>(arguments + 1, arguments + count));
    if (request.reply.empty()) throw UserError("this is a part of acctune", "use 'acctune fc'");
    try {
      directive::FortranSource source =
          directive::read_fortran(read_file(request.text), request.source, request.layout, request.include_folders);
      directive::turn_attach_calls_into_directives(source);
      write_file(request.reply, encode(translate(source, request.options)));
    } catch (const UserError& error) {
      write_file(request.reply, encode(error));
    }
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
