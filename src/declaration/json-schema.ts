import { z } from "zod";
import { declarationSchema } from "./load.ts";
import { type DeclaredModule, sourceSettings } from "./source.ts";

/** The JSON Schema that editors use to complete and check a declaration. */
export function declarationJsonSchema(modules: DeclaredModule[]): object {
  const schema = declarationSchema(z.union(modules.map(sourceSettings))).meta({
    title: "Tidemark declaration",
  });
  return z.toJSONSchema(schema, { io: "input", target: "draft-7" });
}
