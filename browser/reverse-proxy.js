// nginx on the loopback address, as an HTTPS reverse proxy with a self-signed certificate.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { findExecutable, stopProcess } from "./test-server.js";

const STARTUP_TIMEOUT = 10_000;

async function findFreePort() {
  await using listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  return /** @type {import("node:net").AddressInfo} */ (listener.address()).port;
}

/** @param {number} port */
async function waitForListener(port) {
  for (const deadline = Date.now() + STARTUP_TIMEOUT; Date.now() < deadline; await sleep(50)) {
    const socket = connect(port, "127.0.0.1");
    const isConnected = await once(socket, "connect").then(Boolean, () => false);
    socket.destroy();
    if (isConnected) return;
  }
  throw new Error(`nginx did not listen on port ${port} within ${STARTUP_TIMEOUT} ms`);
}

/**
 * Starts nginx in front of `upstreamOrigin`.
 * @param {string} directory The directory for its certificate, configuration and temporary files.
 * @param {string} upstreamOrigin
 * @param {string} directives Additional directives for the `location` block.
 */
export async function startReverseProxy(directory, upstreamOrigin, directives) {
  const port = await findFreePort();
  const certificateArgs = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost";
  const outputArgs = ["-keyout", "key.pem", "-out", "certificate.pem"];
  execFileSync("openssl", [...certificateArgs.split(" "), ...outputArgs], { cwd: directory, stdio: "pipe" });
  const temporaryPaths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path .;`);
  writeFileSync(
    join(directory, "nginx.conf"),
    `daemon off;
    master_process off;
    pid nginx.pid;
    events {}
    http {
      access_log off;
      ${temporaryPaths.join(" ")}
      server {
        listen 127.0.0.1:${port} ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        location / {
          proxy_pass ${upstreamOrigin};
          ${directives}
        }
      }
    }`,
  );
  const args = ["-p", directory, "-c", "nginx.conf", "-e", "stderr"];
  const child = spawn(findExecutable("nginx"), args, { stdio: ["ignore", "ignore", "inherit"] });
  await waitForListener(port).catch((error) => {
    child.kill();
    throw error;
  });
  return { origin: `https://localhost:${port}`, [Symbol.asyncDispose]: () => stopProcess(child) };
}
