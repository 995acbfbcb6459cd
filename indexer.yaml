# yaml-language-server: $schema=./indexer.schema.json
chains:
  ethereum:
    id: 1
    rpc: ${RPC_URL}
sources:
  usdc:
    module: erc20
    chain: ethereum
    address: "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"
    startBlock: 6_082_465
