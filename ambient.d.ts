// Stock Ponder provides these two. Its own types for them need tables that are known before start-up.
declare module "ponder:registry" {
  export const ponder: import("./src/stock/handlers.ts").Registry;
}

declare module "ponder:api" {
  export const db: { $client: { query(text: string, params?: unknown[]): Promise<{ rows: never[] }> } };
}

// Pinned to 1.5.0, which ships no types: 1.6 crashes Node 20 on import.
declare module "fs-native-extensions" {
  export function tryLock(fileDescriptor: number): boolean;
}
