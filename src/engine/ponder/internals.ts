import type * as schema from "ponder-internals/build/schema.js";
import type * as database from "ponder-internals/database/index.js";
import type * as onchain from "ponder-internals/drizzle/onchain.js";
import type * as errors from "ponder-internals/internal/errors.js";
import type * as metrics from "ponder-internals/internal/metrics.js";
import type * as options from "ponder-internals/internal/options.js";
import type * as shutdown from "ponder-internals/internal/shutdown.js";
import type * as multichain from "ponder-internals/runtime/multichain.js";
import type * as checkpoint from "ponder-internals/utils/checkpoint.js";

export type { Database as PonderDatabase } from "ponder-internals/database/index.js";
export type { Common } from "ponder-internals/internal/common.js";
export type * from "ponder-internals/internal/types.js";
export type { Rpc } from "ponder-internals/rpc/index.js";

export type Internals = Pick<typeof schema, "buildSchema"> &
  Pick<typeof database, "createDatabase"> &
  Pick<typeof onchain, "onchainTable"> &
  Pick<typeof errors, "NonRetryableUserError"> &
  Pick<typeof metrics, "MetricsService"> &
  Pick<typeof options, "buildOptions"> &
  Pick<typeof shutdown, "createShutdown"> &
  Pick<typeof multichain, "runMultichain"> &
  Pick<typeof checkpoint, "encodeCheckpoint" | "MAX_CHECKPOINT">;
