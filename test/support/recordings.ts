import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import type { Hex } from "viem";
import type { RawBlock } from "./mock-chain.ts";
import { describeWith } from "./needs.ts";
import { REPOSITORY } from "./tidemark.ts";

const folder = join(process.env.TIDEMARK_RECORDED_DATA ?? join(REPOSITORY, "../shared/data"), "evm");

export const describeWithRecordings = describeWith(
  existsSync(folder),
  "set TIDEMARK_RECORDED_DATA to the folder of recorded blocks",
);

export const recordedFiles = existsSync(folder) ? readdirSync(folder) : [];

export const readRecordedText = (name: string) => gunzipSync(readFileSync(join(folder, name))).toString();

export const readRecording = (name: string): { chainId: number; blocks: RawBlock[]; seenOrder: Hex[] } =>
  JSON.parse(readRecordedText(name));
