import { join } from "node:path";
import { expect, test } from "vitest";
import { catalogueOf, decodeCatalogue, encodeCatalogue } from "../../src/modules/catalogue.ts";
import { loadProject } from "../../src/modules/project.ts";
import { createFolder } from "../support/folder.ts";
import { addressOf } from "../support/mock-chain.ts";
import { declarationOf, token } from "./fixture.ts";

// As the first release stores it. Replicas of every later one must read it, so never update this text.
const FORMAT_1 = `{"format":1,
  "chains":[{"name":"main","id":999,"reorgWindow":10,"finality":"latest","repairs":[]}],
  "http":{"cors":[],"statementTimeoutMs":5000},
  "sources":[{"name":"vault","chainId":999,"startBlock":5,"endBlock":null,"fingerprint":"0a1b2c3d","tables":["vault_paid","vault_total"]}],
  "tables":[
    {"name":"vault_paid","columns":{"paidBy":"hex"},"indexed":["timestamp","txHash","address","paidBy"],"kind":"vault.paid"},
    {"name":"vault_total","columns":{"amount":"bigint"},"indexed":[],"key":{"holder":"hex"}}]}`;

test("a catalogue comes back as it was stored, and holds no URL", () => {
  const abi = ["event Paid(address indexed by, uint8 kind, string memo, bool isLate, uint256[] parts)"];
  const sources = { token, vault: { abi, address: addressOf("vault"), startBlock: 5, endBlock: 90 } };
  const folder = createFolder({ "indexer.yaml": declarationOf("http://127.0.0.1:1/secret", sources) });
  const catalogue = catalogueOf(loadProject(join(folder, "indexer.yaml"), {}));
  const stored = encodeCatalogue(catalogue);
  expect(decodeCatalogue(stored)).toEqual(catalogue);
  expect(stored).not.toContain("secret");
});

test("a catalogue of format 1 opens", () => {
  const { chains, sources, tables, http } = decodeCatalogue(FORMAT_1);
  expect(chains).toMatchObject([{ name: "main", id: 999, reorgWindow: 10, finality: "latest" }]);
  expect(http.statementTimeoutMs).toBe(5000);
  expect(sources).toMatchObject([{ name: "vault", startBlock: 5, endBlock: Infinity, tables }]);
  expect(tables).toMatchObject([
    { role: "history", kind: "vault.paid", field: "vaultPaid" },
    { role: "state", key: [{ name: "chain_id" }, { name: "holder" }] },
  ]);
  expect(tables[0].columns.at(-1)).toEqual({ field: "paidBy", name: "paid_by", kind: "hex" });
});

test("a catalogue of a later format is refused", () => {
  expect(() => decodeCatalogue(FORMAT_1.replace('"format":1', '"format":2'))).toThrow("newer Tidemark");
});
