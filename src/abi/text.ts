import { isUtf8 } from "node:buffer";

const escapeByte = (byte: number): string => `\uFFFD${byte.toString(16).padStart(2, "0")}`;

/**
 * A Solidity string is any bytes, and Postgres text is UTF-8 without NUL. Bytes that do not fit
 * become U+FFFD and two hex digits. U+FFFD itself is escaped too, so no two strings merge.
 */
export function bytesToText(bytes: Buffer): string {
  if (isUtf8(bytes)) {
    return bytes
      .toString()
      .replace(/[\0\uFFFD]/g, (char) => Array.from(Buffer.from(char), escapeByte).join(""));
  }
  return Array.from(bytes, (byte) =>
    byte > 0 && byte < 128 ? String.fromCharCode(byte) : escapeByte(byte),
  ).join("");
}
