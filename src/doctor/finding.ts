import { messageOf, UserError } from "../shared/errors.ts";
import { quote } from "../shared/redact.ts";

/** `fail` would stop `start`. The message is safe to show, and says what to change unless all is well. */
export type Finding = { level: "ok" | "warn" | "fail"; subject: string; message: string };

type Verdicts = Record<Finding["level"], (message: string) => Finding>;

export const about = (subject: string): Verdicts => ({
  ok: (message) => ({ level: "ok", subject, message }),
  warn: (message) => ({ level: "warn", subject, message }),
  fail: (message) => ({ level: "fail", subject, message }),
});

/** A UserError is the product's own wording. Any other may quote a stranger. */
export const failureOf = (subject: string, error: unknown): Finding =>
  about(subject).fail(error instanceof UserError ? error.message : quote(messageOf(error)));

/** The work's result, or `late` once the clock reaches `deadline`. The work itself is not stopped. */
export function byDeadline<T>(deadline: number, work: Promise<T>, late: T): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, Math.max(0, deadline - Date.now()), late);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
