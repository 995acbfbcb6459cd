import { onTestFinished, TestRunner } from "vitest";

const tasks: (() => unknown)[] = [];

/** Runs the task when the current test ends or, outside a test, when the file does. */
export function cleanUp(task: () => unknown) {
  if (TestRunner.getCurrentTest()) onTestFinished(async () => void (await task()));
  else tasks.push(task);
}

export async function cleanUpFile() {
  for (const task of tasks.splice(0).reverse()) await task();
}
