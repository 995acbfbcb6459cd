import { expect, test } from "vitest";
import { describeWithPostgres } from "../support/postgres.ts";
import { setUpScene } from "./support/scene.ts";

describeWithPostgres("a start block after the deployment", () => {
  test("is refused with the right block, unless the source is partial", async () => {
    const scene = await setUpScene();
    const token = { module: "erc20", address: scene.market.token.address, startBlock: 20 };
    const refused = await scene.start(scene.project({}, { token }));
    expect(await refused.exited).toBe(1);
    expect(refused.output()).toMatch(/was deployed in block 1, .* Set it to 1,/);

    const factory = { abi: "./Factory.json", address: scene.market.factory.address, startBlock: "auto" };
    const tidemark = await scene.start(scene.project({}, { token: { ...token, partial: true }, factory }));
    await tidemark.ready();
    const { chains } = await tidemark.json("/v1/health");
    expect(chains.anvil.start_blocks).toEqual({ token: "partial", factory: "proved" });
    expect((await tidemark.rows("erc20_transfer"))[0].blockNumber).toBeGreaterThanOrEqual(20);
    expect(await tidemark.rows("factory_pool_created")).toMatchObject([
      { blockNumber: 8 },
      { blockNumber: 33 },
    ]);
  });
});
