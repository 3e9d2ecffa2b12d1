/** The service worker, which keeps the page's files so that it opens with no connection. */

/** The build fills these in: what every visit needs, and a name that changes with any of it. */
declare const FILES: string[];
declare const RELEASE: string;

interface Lasting extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

const scope = globalThis as unknown as {
  addEventListener(type: string, listener: (event: Lasting) => void): void;
  clients: { claim(): Promise<void> };
};

/** Several copies of the page may share one site, each in a folder of its own. */
const PREFIX = `toadscript ${new URL(".", location.href).href} `;
const CACHE = PREFIX + RELEASE;
/** How many milliseconds a poor connection may keep the page waiting. */
const PATIENCE = 3000;

async function dropOthers(): Promise<void> {
  const old = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await scope.clients.claim();
}

/** The page itself comes from the network if it can, so that a reload brings a new release. */
async function page(request: Request): Promise<Response> {
  const kept = await (await caches.open(CACHE)).match("./", { ignoreVary: true });
  if (!kept) return fetch(request);
  const late = new Promise<Response>((give) => setTimeout(() => give(kept), PATIENCE));
  return Promise.race([
    fetch(request).then(
      (it) => (it.status < 500 ? it : kept),
      () => kept,
    ),
    late,
  ]);
}

/** A file's name changes with its content, so one that is kept is never out of date. */
async function asset(request: Request): Promise<Response> {
  const kept = await caches.match(request, { ignoreVary: true });
  if (kept) return kept;
  const response = await fetch(request);
  if (response.ok) await (await caches.open(CACHE)).put(request, response.clone());
  return response;
}

// A new release waits for the old one's tabs to close, since they may still need its files.
scope.addEventListener("install", (event) =>
  event.waitUntil(caches.open(CACHE).then((it) => it.addAll(FILES))),
);
scope.addEventListener("activate", (event) => event.waitUntil(dropOthers()));
scope.addEventListener("fetch", (event) => {
  const path = event.request.url
    .slice(new URL(".", location.href).href.length)
    .replace(/[?#].*/, "");
  if (event.request.mode === "navigate" && ["", "index.html"].includes(path))
    event.respondWith(page(event.request));
  else if (/^assets\/|^icon\.svg$/.test(path)) event.respondWith(asset(event.request));
});
