# The demo copies this file into a temporary folder, writes the ABIs beside it and sets the variables.
chains:
  anvil:
    id: 31337
    rpc: ${RPC_URL}
    pollIntervalMs: 250
sources:
  token:
    module: erc20
    chain: anvil
    address: ${TOKEN}
  factory:
    abi: ./Factory.json
    chain: anvil
    address: ${FACTORY}
  pool:
    abi: ./Pool.json
    chain: anvil
    factory:
      address: ${FACTORY}
      abi: ./Factory.json
      event: PoolCreated
      parameter: pool
