#include "cli/commands.h"

namespace fluxgrad {

int explain_command(const ExplainArgs& /*args*/) { throw UsageError("explain is not built yet"); }

}  // namespace fluxgrad
