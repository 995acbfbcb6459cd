import { type Command, type Finish, startCommand } from "./start-command.ts";

export type Timing = { seconds: number; peakBytes: number | undefined };

/** Times a command from its start to `finish`, and leaves none of its processes behind. */
export async function timeCommand(command: Command, finish: Finish, timeoutSeconds: number): Promise<Timing> {
  const running = await startCommand(command);
  try {
    await running.waitFor(finish, timeoutSeconds);
    return { seconds: running.elapsedSeconds(), peakBytes: running.takePeakBytes() };
  } finally {
    await running.stop();
  }
}
