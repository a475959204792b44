import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { testWithServer } from "./test-server.js";

testWithServer("the examples in docs/api.md run", (server) => {
  const markdown = readFileSync(new URL("../docs/api.md", import.meta.url), "utf8");
  const script = [...markdown.matchAll(/```sh\n([^]*?)```/g)].map(([, example]) => example).join("");
  const link = new URL(server.gmLink);
  const env = { ...process.env, URL: link.origin, KEY: link.searchParams.get("key"), no_proxy: "*" };
  const output = execFileSync("bash", ["-eo", "pipefail", "-c", script], {
    cwd: server.directory,
    env,
    encoding: "utf8",
  });
  assert.match(output, /data: {"revision":11,/);
});

testWithServer("openapi-typescript generates types that typed-client/usage.ts compiles against", async (server) => {
  const clientDirectory = join(import.meta.dirname, "typed-client");
  const [documentPath, schemaPath, usagePath] = ["openapi.json", "schema.ts", "usage.ts"].map((name) =>
    join(server.directory, name),
  );
  const runTool = (cwd, ...args) => {
    const { status, stdout, stderr } = spawnSync("npm", ["exec", "--no", "--", ...args], { cwd, encoding: "utf8" });
    assert.equal(status, 0, stdout + stderr);
  };
  writeFileSync(documentPath, await (await fetch(new URL("/openapi.json", server.gmLink))).text());
  copyFileSync(join(clientDirectory, "usage.ts"), usagePath);
  runTool(clientDirectory, "openapi-typescript", documentPath, "--output", schemaPath);
  runTool(import.meta.dirname, "tsc", "--ignoreConfig", "--noEmit", "--strict", usagePath);
});
