import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, serverOf } from "../../../scenarios/sweep/redis.ts";
import { freePort, succeeds, until } from "../../machine.ts";

export const ignore = !succeeds("redis-server", "--version");

/** A server of the test's own, on a free port of the loopback interface. */
export async function redisIn(dir: string, ...options: string[]) {
  const port = freePort();
  const flags = ["--bind", "127.0.0.1", "--port", `${port}`, "--save", "", ...options];
  const server = spawn("redis-server", [...flags, "--requirepass", "hush/hush"], { cwd: dir });
  const closed = once(server, "close");
  let said = "";
  server.stdout.on("data", (text) => said += text);
  await until(() => said.includes("Ready to accept"));
  const url = `redis://:hush%2Fhush@127.0.0.1:${port}`;
  const stop = async () => {
    server.kill("SIGKILL");
    await closed;
  };
  return {
    url,
    stop,
    freeze: () => Deno.kill(server.pid!, "SIGSTOP"),
    async call(command: string, ...args: string[]) {
      const client = await connect(serverOf(url), false);
      return client.call(command, ...args).finally(() => client.disconnect());
    },
    [Symbol.asyncDispose]: stop,
  };
}
