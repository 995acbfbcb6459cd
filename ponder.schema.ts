import { stockProject } from "./src/stock/project.ts";

// The tables are known only once the declaration is read. Ponder's loader lets a module add exports this way.
for (const [{ field }, table] of stockProject().tables) exports[field] = table;
