#include "cli/commands.h"

namespace fluxgrad {

int bench_command(const BenchArgs& /*args*/) { throw UsageError("bench is not built yet"); }

}  // namespace fluxgrad
