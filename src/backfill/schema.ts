export const CACHE_SCHEMA = "tidemark_cache";

export const CACHE_DEFINITION: string[] = [
  `CREATE SCHEMA IF NOT EXISTS ${CACHE_SCHEMA}`,
  `CREATE TABLE IF NOT EXISTS ${CACHE_SCHEMA}.genesis (chain_id bigint PRIMARY KEY, block_hash text NOT NULL)`,
  `CREATE TABLE IF NOT EXISTS ${CACHE_SCHEMA}.anchor (
     chain_id bigint PRIMARY KEY, block_number bigint NOT NULL, block_hash text NOT NULL)`,
  `CREATE TABLE IF NOT EXISTS ${CACHE_SCHEMA}.selection (id text PRIMARY KEY, definition jsonb NOT NULL)`,
  `CREATE TABLE IF NOT EXISTS ${CACHE_SCHEMA}.segment (
     chain_id bigint, selection_id text, to_block bigint, from_block bigint,
     format smallint NOT NULL, record bytea NOT NULL,
     PRIMARY KEY (chain_id, selection_id, to_block, from_block))`,
  `CREATE TABLE IF NOT EXISTS ${CACHE_SCHEMA}.repair (
     id bigint PRIMARY KEY, chain_id bigint NOT NULL, from_block bigint NOT NULL)`,
];
