name: tidemark-bench
address_format: lowercase
# Every block here is final, so Envio is spared its reorg bookkeeping.
rollback_on_reorg: false
storage:
  postgres:
    column_name_format: snake_case
chains:
  - id: ${ENVIO_BENCH_CHAIN_ID}
    start_block: ${ENVIO_BENCH_START_BLOCK}
    end_block: ${ENVIO_BENCH_END_BLOCK}
    rpc:
      url: ${ENVIO_BENCH_RPC}
      # Without this, Envio would read a chain id that it knows from HyperSync.
      for: sync
    contracts:
      - name: Token
        address: "${ENVIO_BENCH_TOKEN}"
        events:
          - event: Transfer(address indexed from, address indexed to, uint256 value)
          - event: Approval(address indexed owner, address indexed spender, uint256 value)
